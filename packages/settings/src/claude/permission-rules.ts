import { relative } from 'node:path';
import { expandTilde, isInside } from '../files/paths.ts';
import { parseEntry } from './tools.ts';

const EDITING = ['write_file', 'edit_file'];
const READING = ['read_file', 'grep', 'glob'];

export interface Anchors {
  userHome: string;
  project?: string;
}

/** One of Claude Code's permission rules in Cadre's syntax. Gives nothing if it has no counterpart. */
export function translateRule(rule: string, anchors: Anchors): string[] {
  const { tool, pattern } = parseEntry(rule);
  if (!tool) return [];
  const tools = EDITING.includes(tool) ? EDITING : [tool];
  if (!pattern) return tools;
  if (tool === 'run_command') return [`${tool}(${pattern.replace(/:\*$/, '*')})`];
  if (tool === 'web_fetch') return [`${tool}(${pattern.replace(/^domain:\s*/, '')})`];
  if (tool === 'run_specialist') return pattern.split(',').map((id) => `${tool}(${id.trim()})`);
  const glob = [...EDITING, ...READING].includes(tool) && projectGlob(pattern, anchors);
  if (!glob) return [];
  return (READING.includes(tool) ? ['read_file'] : tools).map((name) => `${name}(${glob})`);
}

/** Paths are made relative to the project, so that they hold in a worktree too. `//` begins an absolute one. */
function projectGlob(pattern: string, { userHome, project }: Anchors): string | undefined {
  if (!/^(~\/|\/\/)/.test(pattern)) return pattern.replace(/^\.\/(?=.)/, '');
  if (!project) return undefined;
  const absolute = expandTilde(pattern.replace(/^\/\//, '/'), userHome);
  if (isInside(project, absolute)) return `/${relative(project, absolute) || '**'}`;
  const [, folder = '', rest = '**'] = /^(.*?)(?:\/(\*\*.*))?$/s.exec(absolute) ?? [];
  return isInside(folder || '/', project) ? rest : undefined;
}
