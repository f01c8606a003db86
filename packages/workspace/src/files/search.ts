import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { globMatcher } from '../disk/globs.ts';
import { isSensitiveName } from '../disk/names.ts';
import type { Boundary, Location } from './boundary.ts';
import { listing, MOST_LISTED } from './listing.ts';
import { records } from './records.ts';
import { explained, refusal } from './refusal.ts';

const WALK = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--null'];
const NOT_GIT = '--iglob=!.git';
const MATCH = ['--engine=auto', '--crlf', '-Hn', '--no-heading', '--max-columns=250', '--max-columns-preview'];

export interface GrepArgs {
  pattern: string;
  path?: string;
  glob?: string;
}

export async function grep(boundary: Boundary, args: GrepArgs, signal: AbortSignal): Promise<string> {
  const location = boundary.locate(args.path ?? '.', 'read');
  const { source, relative } = location;
  const cwd = topOf(boundary, location);
  const stats = explained(relative, () => statSync(source));
  if (!stats.isFile() && !stats.isDirectory()) throw refusal(`${relative} is not a file or a folder. Name one.`);
  const isVisible = await boundary.visibility();
  const filter = args.glob ? [`--glob=${args.glob.replace(/^\.\//, '')}`] : [];
  const options = [
    ...walkOptions(cwd),
    ...MATCH,
    ...filter,
    NOT_GIT,
    `--regexp=${args.pattern}`,
    '--',
    `./${relative}`,
  ];
  const matches: { path: string; line: string }[] = [];
  for await (const record of records(await ripgrep(), options, { cwd, separator: '\n', signal })) {
    const [name = '', line] = record.split('\0');
    const path = join(name);
    if (line === undefined || !isVisible(path) || (stats.isDirectory() && isSensitiveName(basename(path)))) continue;
    if (matches.push({ path, line: line.replace(/\r$/, '') }) > MOST_LISTED) break;
  }
  matches.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  const lines = matches.map(({ path, line }) => `${path}:${line}`);
  return listing(lines, 'Narrow the pattern, path or glob.') || 'No matches.';
}

/** Walks only from the pattern's fixed folders, so naming an ignored folder looks inside it. */
export async function glob(boundary: Boundary, pattern: string, signal: AbortSignal): Promise<string> {
  if (!pattern) throw refusal('The pattern is empty. Give one such as src/**/*.ts.');
  const [, fixed = '', rest] = /^([^*?[{(\\]*\/)?(.*)$/s.exec(pattern) ?? [];
  const base = boundary.locate(fixed, 'read');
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
  const cwd = topOf(boundary, base);
  const isVisible = await boundary.visibility();
  const options = [...walkOptions(cwd), NOT_GIT, '--files', '--', `./${base.relative}`];
  const paths: string[] = [];
  for await (const name of records(await ripgrep(), options, { cwd, separator: '\0', signal })) {
    const path = join(name);
    if (isWanted(path) && isVisible(path)) paths.push(path);
  }
  return paths;
}

/** The workspace, or the checkout for a folder that the two share. */
function topOf({ root, options }: Boundary, { absolute, source }: Location): string {
  return source === absolute ? root : (options.original?.root ?? root);
}

/** Outside a repository `.gitignore` counts too, but not one that lies above the workspace. */
function walkOptions(folder: string): string[] {
  if (existsSync(join(folder, '.git'))) return WALK;
  return folder === '/' ? [...WALK, '--no-require-git', '--no-ignore-parent'] : walkOptions(dirname(folder));
}

export async function ripgrep(): Promise<string> {
  return (await import('@vscode/ripgrep')).rgPath;
}
