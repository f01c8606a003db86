import { basename, extname } from 'node:path';
import { AGENT_TIERS, type Agent, EFFORTS, isRecord } from '@cadre/protocol';
import * as z from 'zod';
import { canonicalTool, toolProblem } from '../config/tool-names.ts';
import { choice, count, flag, once, section, words } from '../files/fields.ts';
import type { Findings } from '../files/findings.ts';
import { parseYaml, readYaml } from '../files/yaml.ts';

export const DEFAULT_MAX_TURNS = 100;
export const ID_RULE = 'An id has up to 64 letters, digits, spaces and "-_.", and begins with a letter, digit or "_".';

export function isAgentId(id: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,63}$/u.test(id);
}

/** Ids are the same whatever their case, surrounding spaces or Unicode form. */
export function foldId(id: string): string {
  return id.trim().normalize().toLowerCase();
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export const agentSchema = once(() => {
  const tools = toolsSchema().optional();
  return section({
    name: words().optional(),
    tier: choice(AGENT_TIERS).default('specialist'),
    role: words().optional().describe('The one line that other agents see of it.'),
    soul: z.string().trim().optional().describe('Its voice.'),
    systemPrompt: z.string().trim().default(''),
    model: z.string().trim().optional().describe('provider/model. Inherited when left out.'),
    effort: choice(EFFORTS).optional(),
    tools: tools.describe('Left out means the default for its tier; [] means none.'),
    disallowedTools: tools,
    maxTurns: count(1).default(DEFAULT_MAX_TURNS).describe('Model calls per run.'),
    enabled: flag().default(true),
  });
});

export function parseAgent(file: string, text: string, origin: Agent['origin'], findings: Findings): Agent | undefined {
  const id = basename(file, extname(file)).trim().normalize();
  const yaml = parseYaml(text);
  if (yaml.problems.length === 0 && yaml.value == null) {
    findings.warn(file, 'The file is empty, so there is no such agent yet.');
    return undefined;
  }
  const fields = readYaml(file, yaml, agentSchema(), findings);
  if (!fields) return undefined;
  // A list whose entries are all commented out must not turn into every tool.
  const hasBlankTools = isRecord(yaml.value) && 'tools' in yaml.value && yaml.value.tools === undefined;
  if (hasBlankTools) {
    findings.warn(
      `${file}:${yaml.lineOf(['tools'])}`,
      'tools is empty, so it has none. Remove the key for the default set.',
    );
  }
  const name = fields.name ?? id;
  return {
    id,
    ...fields,
    name,
    role: oneLine(fields.role ?? name),
    soul: fields.soul || undefined,
    model: fields.model?.toLowerCase() === 'inherit' ? undefined : fields.model || undefined,
    tools: hasBlankTools ? [] : fields.tools,
    origin,
    file,
  };
}

function toolsSchema(): z.ZodType<string[]> {
  return z.union([z.array(words()), z.string()]).transform((written, context) => {
    const names = typeof written === 'string' ? written.split(/[\s,]+/).filter(Boolean) : written;
    for (const [index, name] of names.entries()) {
      const message = toolProblem(name);
      if (message) context.addIssue({ code: 'custom', path: [index], message });
    }
    return [...new Set(names.map(canonicalTool))];
  });
}
