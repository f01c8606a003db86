import { type Agent, EFFORTS } from '@cadre/protocol';
import { DEFAULT_MAX_TURNS, foldId, ID_RULE, isAgentId, oneLine } from '../agents/agent-file.ts';
import { quote } from '../files/nearest.ts';
import type { Sources } from '../files/sources.ts';
import { Frontmatter } from './frontmatter.ts';
import { markdownFiles } from './markdown-files.ts';
import { translateTools } from './restrictions.ts';
import { type Shelf, textOn } from './shelves.ts';

const MAX_ROLE_CHARS = 500;
const APPLIED = ['name', 'description', 'tools', 'allowedTools', 'disallowedTools', 'model', 'effort', 'maxTurns'];

/** Claude Code's subagents in and below a folder, as specialists. */
export function readSubagents(shelf: Shelf, sources: Sources): Agent[] {
  const agents = new Map<string, Agent>();
  for (const file of markdownFiles(shelf.path, sources)) {
    const warn = (message: string): void => sources.findings.warn(file, message);
    const text = textOn(shelf, file, sources);
    const agent = text === undefined ? undefined : parseSubagent(file, text, warn);
    if (!agent) continue;
    const twin = agents.get(foldId(agent.id));
    if (twin) warn(`It is not used, because ${twin.file} has the same name.`);
    else agents.set(foldId(agent.id), agent);
  }
  return [...agents.values()];
}

function parseSubagent(file: string, text: string, warn: (message: string) => void): Agent | undefined {
  const front = new Frontmatter(text);
  const id = front.text('name')?.normalize();
  if (id === undefined || !isAgentId(id)) {
    if (front.isUnclosed) warn('It is not read as an agent: its frontmatter has no closing "---" line.');
    else if (id !== undefined) warn(`It is not read as an agent, because of its name ${quote(id)}. ${ID_RULE}`);
    else if (!/readme\.md$/i.test(file)) warn('It is not read as an agent: it has no frontmatter with a name.');
    return undefined;
  }
  const ignored = front.keysBeyond(
    ...APPLIED,
    'color',
    ...(front.text('permissionMode') === 'plan' ? ['permissionMode'] : []),
  );
  if (ignored.length > 0) warn(`Cadre does not apply its ${ignored.join(', ')}.`);

  const read = <Value>(key: string, parse: (written: string) => Value | undefined): Value | undefined => {
    const written = front.text(key);
    const value = written === undefined ? undefined : parse(written);
    if (written !== undefined && value === undefined)
      warn(`Its ${key} ${quote(written)} is not understood, and is ignored.`);
    return value;
  };
  return {
    id,
    name: id,
    tier: 'specialist',
    role: roleOf(front.text('description') ?? '') || id,
    systemPrompt: front.body,
    model: modelOf(front.text('model')),
    effort: read('effort', (written) => EFFORTS.find((effort) => effort === written.toLowerCase())),
    ...translateTools(front, warn),
    maxTurns:
      read('maxTurns', (written) => (/^[1-9]\d{0,8}$/.test(written) ? Number(written) : undefined)) ??
      DEFAULT_MAX_TURNS,
    enabled: true,
    origin: 'claude',
    file,
  };
}

/** Descriptions often go on with pages of examples, which every delegating agent would pay for. */
function roleOf(description: string): string {
  const line = oneLine(description.replace(/<example>.*/s, '').replaceAll('\\n', ' ')).replace(/ Examples?:$/, '');
  return line.length > MAX_ROLE_CHARS ? `${line.slice(0, MAX_ROLE_CHARS - 1).toWellFormed()}…` : line;
}

export function modelOf(written: string | undefined): string | undefined {
  const model = written?.includes('/') ? written : written?.toLowerCase();
  return model === 'inherit' ? undefined : model;
}
