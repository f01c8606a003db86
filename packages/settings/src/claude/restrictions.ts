import { type Agent, CLAUDE_TOOLS, isRecord, TOOL_GROUPS } from '@cadre/protocol';
import { regExpOf } from '../config/hooks.ts';
import { booleanOf } from '../files/fields.ts';
import { quote } from '../files/nearest.ts';
import type { Frontmatter } from './frontmatter.ts';
import { parseEntry, splitEntries } from './tools.ts';

type Warn = (message: string) => void;

/** A subagent's tools. Where Cadre cannot express a restriction exactly, the agent gets less, never more. */
export function translateTools(front: Frontmatter, warn: Warn): Pick<Agent, 'tools' | 'disallowedTools'> {
  const lists = front.values('tools', 'allowedTools').map((value) => allowed(value, warn));
  const refusals = front.values('disallowedTools').map((value) => disallowed(value, warn));
  const isPlanning = front.values('permissionMode').some((mode) => /\bplan\b/i.test(String(mode)));
  const refused = new Set([
    ...refusals.flatMap((tools) => tools ?? []),
    ...(isPlanning ? [...TOOL_GROUPS.write, ...TOOL_GROUPS.delegation] : []),
    ...front.values('hooks').flatMap((hooks) => guardedByHooks(hooks, warn)),
  ]);
  const [first, ...others] = refusals.includes(undefined) ? [[]] : lists.filter((list) => list !== undefined);
  const tools = first?.filter((tool) => !refused.has(tool) && others.every((list) => list.includes(tool)));
  return { tools: tools && [...new Set(tools)], disallowedTools: refused.size > 0 ? [...refused] : undefined };
}

/** Gives nothing for a list that allows every tool. */
function allowed(value: unknown, warn: Warn): string[] | undefined {
  const entries = splitEntries(value) ?? [];
  if (entries.length === 1 && /^(\*|all( tools)?|inherit)$/i.test(String(entries[0]))) return undefined;
  if (entries.length === 0 && !(Array.isArray(value) && value.length === 0)) {
    warn('Its tools are empty or not a list of names, so it has none.');
  }
  return entries.flatMap((entry) => {
    const { tool, pattern } = parseEntry(entry);
    if (tool && pattern === undefined) return tool;
    const gitCommand = tool === 'run_command' && /^git (status|diff|log)[ :]?\*$/.exec(pattern ?? '')?.[1];
    if (gitCommand) return `git_${gitCommand}`;
    warn(
      tool
        ? `${quote(entry)} is left out: Cadre cannot give one agent part of a tool.`
        : `Cadre has no tool like ${quote(entry)}.`,
    );
    return [];
  });
}

/** Gives nothing for a list that refuses every tool, or that cannot be understood. */
function disallowed(value: unknown, warn: Warn): string[] | undefined {
  const entries = splitEntries(value);
  if (!entries) warn('Its disallowedTools are not a list of names, so it has no tools.');
  if (!entries || entries.includes('*')) return undefined;
  return entries.flatMap((entry) => {
    const { tool, pattern } = parseEntry(entry);
    const isExact = tool !== undefined && pattern === undefined;
    // Prose such as "Write and Edit" refuses every tool that it mentions.
    const tools = isExact
      ? [tool]
      : entry
          .replace(/\(.*/s, '')
          .split(/[\s;|]+/)
          .flatMap((word) => parseEntry(word).tool ?? []);
    if (!isExact && tools.length > 0)
      warn(`${quote(entry)} takes away all of ${tools.join(', ')}: Cadre cannot refuse one agent part of a tool.`);
    return tools.includes('run_specialist') ? [...tools, ...TOOL_GROUPS.delegation] : tools;
  });
}

/** An agent's own hooks do not run, so a tool that one of them could have blocked is withheld. */
function guardedByHooks(hooks: unknown, warn: Warn): string[] {
  const groups: unknown[] = isRecord(hooks)
    ? [hooks.PreToolUse ?? []].flat()
    : String(hooks).includes('PreToolUse')
      ? [{}]
      : [];
  const matchers = groups.flatMap((written) => {
    const group = isRecord(written) ? written : {};
    const canBlock = [group.hooks].flat().some((handler) => !isRecord(handler) || booleanOf(handler.async) !== true);
    const matcher = typeof group.matcher === 'string' ? group.matcher : '';
    return canBlock ? (regExpOf(matcher.replace(/\s*[,|]\s*/g, '|')) ?? /^/) : [];
  });
  const guarded = Object.entries(CLAUDE_TOOLS).filter(([name]) => matchers.some((matcher) => matcher.test(name)));
  const guardsMcp = matchers.some((matcher) => matcher.source.includes('mcp') || matcher.test('mcp__'));
  const tools = [...new Set(guarded.map(([, tool]) => tool)), ...(guardsMcp ? ['mcp__*'] : [])];
  if (tools.length > 0)
    warn(`It may not use ${tools.join(', ')}, because its own PreToolUse hook does not run in Cadre.`);
  return tools;
}
