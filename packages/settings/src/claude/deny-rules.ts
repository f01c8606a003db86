import { relative } from 'node:path';
import { expandTilde, isInside } from '../files/paths.ts';
import { parseEntry } from './tools.ts';

const EDITING = ['write_file', 'edit_file'];
const READING = ['read_file', 'grep', 'glob'];

export interface Anchors {
  userHome: string;
  project?: string;
}

/** One of Claude Code's `permissions.deny` rules in Cadre's syntax. Gives nothing if it has no counterpart. */
export function translateDenyRule(rule: string, anchors: Anchors): string[] {
  const { tool, pattern } = parseEntry(rule);
  if (!tool) return [];
  const tools = EDITING.includes(tool) ? EDITING : [tool];
  if (!pattern) return tools;
  if (tool === 'run_command') return commandPatterns(pattern).map((one) => `${tool}(${one})`);
  if (tool === 'web_fetch') return [`${tool}(${pattern.replace(/^domain:\s*/, '')})`];
  if (![...EDITING, ...READING].includes(tool)) return [];
  const names = READING.includes(tool) ? ['read_file'] : tools;
  return names.flatMap((name) => pathPatterns(pattern, anchors).map((glob) => `${name}(${glob})`));
}

/** There, `rm *` also matches a bare `rm` but not `rmdir`, and `git push:*` is the older way to write a prefix. */
function commandPatterns(pattern: string): string[] {
  return pattern.endsWith(' *') ? [pattern.slice(0, -2), pattern] : [pattern.replace(/:\*$/, '*')];
}

/** Paths follow gitignore: a bare name matches at any depth, and a folder covers what it holds. */
function pathPatterns(pattern: string, { userHome, project }: Anchors): string[] {
  const path = pattern.replace(/^\.\//, '').replace(/(?<=.)\/$/, '');
  let glob = path.includes('/') ? path.replace(/^\//, '') : `**/${path}`;
  if (path === '**' || path === '/') glob = '**';
  if (pattern.startsWith('~/')) glob = expandTilde(path, userHome);
  // Relative, so that it holds in a worktree too.
  if (project && glob.startsWith('/') && isInside(project, glob)) glob = relative(project, glob) || '**';
  if (glob.endsWith('/*')) return [`${glob}*`];
  return glob.endsWith('*') ? [glob] : [glob, `${glob}/**`];
}
