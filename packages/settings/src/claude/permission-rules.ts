import { relative } from 'node:path';
import picomatch from 'picomatch';
import { expandTilde, isInside } from '../files/paths.ts';
import { parseEntry } from './tools.ts';

const EDITING = ['write_file', 'edit_file'];
const READING = ['read_file', 'grep', 'glob'];
const OUTSIDE = /^(~\/|\/\/)/;

export interface Anchors {
  userHome: string;
  project?: string;
  /** The folder above the project for which the rule was written. */
  above?: string;
}

/** One of Claude Code's permission rules in Cadre's syntax. Gives nothing if it has no counterpart. */
export function translateRule(rule: string, anchors: Anchors, bindsCommands = false): string[] {
  const { tool, pattern } = parseEntry(rule);
  if (!tool) return [];
  const tools = EDITING.includes(tool) ? EDITING : [tool];
  if (!pattern) return tools;
  if (tool === 'run_command') return [`${tool}(${pattern.replace(/:\*$/, '*')})`];
  if (tool === 'web_fetch') return [`${tool}(${pattern.replace(/^domain:\s*/, '')})`];
  if (tool === 'run_specialist') return pattern.split(',').map((id) => `${tool}(${id.trim()})`);
  if (![...EDITING, ...READING].includes(tool)) return [];
  const inProject = projectGlob(pattern, anchors);
  // No file tool reaches outside the project, but a command does.
  const outside =
    bindsCommands &&
    OUTSIDE.test(pattern) &&
    !(anchors.project && isInside(anchors.project, absoluteOf(pattern, anchors)));
  const globs =
    anchors.above && inProject && !OUTSIDE.test(pattern)
      ? fromAbove(inProject, relative(anchors.above, anchors.project ?? '').split('/'))
      : [...(inProject ? [inProject] : []), ...(outside ? [pattern] : [])];
  return (READING.includes(tool) ? ['read_file'] : tools).flatMap((name) => globs.map((glob) => `${name}(${glob})`));
}

/** Paths are made relative to the project, so that they hold in a worktree too. `//` begins an absolute one. */
function projectGlob(pattern: string, anchors: Anchors): string | undefined {
  const { project } = anchors;
  if (!OUTSIDE.test(pattern)) return pattern.replace(/^\.\/(?=.)/, '');
  if (!project) return undefined;
  const absolute = absoluteOf(pattern, anchors);
  if (isInside(project, absolute)) return `/${relative(project, absolute) || '**'}`;
  const [, folder = '', rest = '**'] = /^(.*?)(?:\/(\*\*.*))?$/s.exec(absolute) ?? [];
  return isInside(folder || '/', project) ? rest : undefined;
}

/** For the project that lies down this `way`: the glob as commands need it, and what it covers for file tools. */
function fromAbove(glob: string, way: string[]): string[] {
  const placed = glob.replace(/\/$/, '').includes('/') ? glob.replace(/^\//, '') : `**/${glob}`;
  const inside = remainders(placed.split('/'), way).map((parts) => `/${parts.join('/') || '**'}`);
  return ['../'.repeat(way.length) + placed, ...new Set(inside)];
}

/** What can be left of a glob's `parts` once it has matched the folders of `way`. */
function remainders(parts: string[], way: string[]): string[][] {
  const [[part, ...later], [folder, ...deeper]] = [parts, way];
  if (part === undefined || folder === undefined) return [parts];
  if (part === '**') return [...remainders(later, way), ...remainders(parts, deeper)];
  return part && picomatch.isMatch(folder, part, { dot: true, nocase: true }) ? remainders(later, deeper) : [];
}

function absoluteOf(pattern: string, { userHome }: Anchors): string {
  return expandTilde(pattern.replace(/^\/\//, '/'), userHome);
}
