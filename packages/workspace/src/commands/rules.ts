import { join } from 'node:path';
import { denyMatcher, escapeGlob, globMatcher, placedGlob } from '../disk/globs.ts';
import type { Denied } from './command.ts';

const SHELL_TOOLS = ['run_command', 'run_in_checkout'];
const HOST_TOOLS = ['web_fetch', 'reach_host'];
const SHOWING_TOOLS = ['read_file', 'grep', 'glob', 'git_diff'];
const WRITING_TOOLS = ['write_file', 'edit_file'];

/** These record or look something up, or run the project's own checks, which an agent can rewrite anyway. */
const ROUTINE_STEMS = [
  'git (?:add|commit|status)',
  'gh (?:pr|issue|run) (?:list|view|checks|diff)',
  '(?:npm|pnpm|yarn|bun) (?:test|run (?:test|lint|build|check|typecheck|format)(?::[\\w-]+)*)',
  '(?:npx )?(?:vitest|jest|tsc|eslint)',
  'cargo (?:test|build|check|clippy|fmt)',
  '(?:go|dotnet) (?:test|build)',
  'go vet|pytest|mypy|ruff (?:check|format)|ls',
];
const ROUTINE_COMMAND = new RegExp(`^(?:${ROUTINE_STEMS.join('|')})(?= |$)`);

/**
 * Whether rules (`tool` or `tool(pattern)`) approve a call. The subject is the shell line of `run_command`,
 * the host of `web_fetch`, or a file tool's relative path.
 */
export async function isAllowed(rules: string[], tool: string, subject?: string): Promise<boolean> {
  const patterns = patternsFor(rules, tool);
  if (patterns === 'all') return true;
  if (patterns.length === 0 || subject === undefined) return false;
  if (patterns.includes(escapeSubject(tool, subject))) return true;
  if (HOST_TOOLS.includes(tool)) return matchesHost(patterns, subject);
  if (!SHELL_TOOLS.includes(tool)) return (await globMatcher(patterns))(subject);
  const commands = (await import('./shell-line.ts')).plainCommands(subject) ?? [];
  return commands.length > 0 && commands.every((command) => matchesCommand(patterns, command));
}

/** Whether rules match any part of a call. */
export async function isDenied(rules: string[], tool: string, subject?: string): Promise<boolean> {
  const patterns = patternsFor(rules, tool);
  if (patterns === 'all') return true;
  if (patterns.length === 0 || subject === undefined) return false;
  if (HOST_TOOLS.includes(tool)) return matchesHost(patterns, subject);
  if (!SHELL_TOOLS.includes(tool)) return (await denyMatcher(patterns))(subject);
  const commands = (await import('./shell-line.ts')).possibleCommands(subject);
  return [subject, ...commands].some((command) => matchesCommand(patterns, command));
}

/** The paths that these rules keep from being read, whichever tool would show them. */
export function deniedPaths(rules: string[], tools = SHOWING_TOOLS): string[] {
  return rules.flatMap((rule) => {
    const patterns = tools.map((tool) => patternsFor([rule], tool));
    return patterns.flatMap((each) => (each === 'all' ? [] : each));
  });
}

/** The same rules for commands. `project` is relative to the repository's top. */
export function deniedToCommands(rules: string[], project: string, home: string): Denied {
  const anchored = (glob: string): string => {
    if (glob.startsWith('//')) return placedGlob(glob.slice(1));
    if (glob.startsWith('~/')) return placedGlob(join(escapeGlob(home), glob.slice(2)));
    return join(escapeGlob(project) || '.', placedGlob(glob));
  };
  const globsFor = (tools: string[]): string[] => [...new Set(deniedPaths(rules, tools).map(anchored))];
  return { read: globsFor(SHOWING_TOOLS), write: globsFor(WRITING_TOOLS) };
}

/** The rule that approves this subject and no other. */
export function exactRule(tool: string, subject?: string): string {
  return subject === undefined ? tool : `${tool}(${escapeSubject(tool, subject)})`;
}

/** The rule that "always" saves. Only a lone, routine command has its arguments left open. */
export async function lastingRule(tool: string, subject?: string): Promise<string> {
  if (subject === undefined || !SHELL_TOOLS.includes(tool)) return exactRule(tool, subject);
  const [command = '', another] = (await import('./shell-line.ts')).plainCommands(subject) ?? [];
  const stem = another === undefined && ROUTINE_COMMAND.exec(command)?.[0];
  return stem ? `${tool}(${stem} *)` : exactRule(tool, subject);
}

function escapeSubject(tool: string, subject: string): string {
  return SHELL_TOOLS.includes(tool) || HOST_TOOLS.includes(tool)
    ? subject.replace(/[\\*]/g, '\\$&')
    : escapeGlob(subject);
}

function patternsFor(rules: string[], tool: string): string[] | 'all' {
  const patterns: string[] = [];
  for (const rule of rules) {
    const [, name, pattern] = /^([^\s(]+)\s*(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
    if (!name || !coversTool(name, tool)) continue;
    if (pattern === undefined || pattern === '*') return 'all';
    if (pattern) patterns.push(pattern);
  }
  return patterns;
}

function coversTool(name: string, tool: string): boolean {
  const isServer = name.startsWith('mcp__') && name.split('__').length === 2;
  return matches(isServer ? `${name}__*` : name, tool);
}

/** A final ` *` or `:*` also stands for no arguments at all. */
function matchesCommand(patterns: string[], command: string): boolean {
  return patterns.some((pattern) => {
    const stem = /^(.+)[ :]\*$/s.exec(pattern)?.[1];
    return (stem ? [pattern, stem, `${stem} *`] : [pattern]).some((each) => matches(each, command));
  });
}

function matchesHost(patterns: string[], host: string): boolean {
  const full = host.toLowerCase().replace(/\.(?=(:\d+)?$)/, '');
  return patterns.some((pattern) =>
    [full, full.replace(/:\d+$/, '')].some((name) => matches(pattern.toLowerCase().replace(/^domain:/, ''), name)),
  );
}

/** `*` stands for any text, `\*` for a star and `\\` for a backslash. */
function matches(pattern: string, text: string): boolean {
  const pieces = [''];
  for (const [token, escaped] of pattern.matchAll(/\\([\\*])|./gs)) {
    if (token === '*') pieces.push('');
    else pieces[pieces.length - 1] += escaped ?? token;
  }
  const [first = '', ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined) return text === first;
  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}
