import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { globMatcher } from '../disk/globs.ts';
import type { Boundary, Location } from './boundary.ts';
import { listing } from './listing.ts';
import { records } from './records.ts';
import { refusal } from './refusal.ts';

const WALK = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--null'];

/** What ripgrep prints for a file or folder, less what git ignores. */
export async function* ripgrepIn(
  boundary: Boundary,
  base: Location,
  options: string[],
  separator: '\n' | '\0',
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const target = isAbsolute(base.relative) ? base.relative : `./${base.relative}`;
  // A folder that a worktree shares is its own part, and what that leaves of the checkout's.
  const checkout = base.source === base.absolute ? undefined : boundary.options.original?.root;
  for (const cwd of [existsSync(base.absolute) && boundary.root, checkout]) {
    if (!cwd) continue;
    const args = [...walkOptions(cwd), '--iglob=!.git', ...options, '--', target];
    for await (const record of records(await ripgrep(), args, { cwd, separator, signal })) {
      if (cwd !== checkout || !boundary.covers(join(record.split('\0')[0] ?? ''))) yield record;
    }
  }
}

/** Walks only from the pattern's fixed folders, so naming an ignored folder looks inside it. */
export async function glob(
  boundary: Boundary,
  pattern: string,
  folder: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  if (!pattern) throw refusal('The pattern is empty. Give one such as src/**/*.ts.');
  if (folder && !existsSync(boundary.locate(folder, 'read').source)) throw refusal(`${folder} does not exist.`);
  const [, fixed = '', rest] = /^([^*?[{|\\]*\/)?(.*)$/s.exec(pattern) ?? [];
  const base = boundary.locate(isAbsolute(fixed) ? fixed : join(folder ?? '', fixed), 'read');
  const isMatch = await globMatcher([pattern.includes('/') ? rest || '**' : `**/${pattern}`]);
  const prefix = base.relative === '.' ? 0 : base.relative.length + 1;
  const paths = await listFiles(boundary, base, (path) => isMatch(path.slice(prefix)), signal);
  return listing(paths.sort(), `There are ${paths.length}: narrow the pattern.`) || 'No files match.';
}

/** Paths that hold the text: matches in the file's own name first, then the shortest. */
export async function find(boundary: Boundary, text: string, limit: number): Promise<string[]> {
  const holdsText = (path: string): boolean => path.toLowerCase().includes(text.toLowerCase());
  const paths = await listFiles(boundary, boundary.locate('.', 'read'), holdsText);
  const rank = (path: string): number => path.length + (holdsText(basename(path)) ? 0 : 10_000);
  const ranked = paths.sort().map((path) => ({ path, rank: rank(path) }));
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, limit)
    .map(({ path }) => path);
}

async function listFiles(
  boundary: Boundary,
  base: Location,
  isWanted: (path: string) => boolean,
  signal?: AbortSignal,
): Promise<string[]> {
  if (!existsSync(base.source)) return [];
  const isVisible = await boundary.visibility();
  const paths: string[] = [];
  for await (const name of ripgrepIn(boundary, base, ['--files'], '\0', signal)) {
    const path = join(name);
    if (isWanted(path) && isVisible(path)) paths.push(path);
  }
  return paths;
}

/** Outside a repository `.gitignore` counts too, but not one that lies above the workspace. */
function walkOptions(folder: string): string[] {
  if (existsSync(join(folder, '.git'))) return WALK;
  return folder === '/' ? [...WALK, '--no-require-git', '--no-ignore-parent'] : walkOptions(dirname(folder));
}

export async function ripgrep(): Promise<string> {
  return (await import('@vscode/ripgrep')).rgPath;
}
