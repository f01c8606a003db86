import { statSync } from 'node:fs';
import { basename, join, relative as relativeTo } from 'node:path';
import { globMatcher } from '../disk/globs.ts';
import { isSensitiveName } from '../disk/names.ts';
import { readBytes } from '../disk/system.ts';
import type { Boundary } from './boundary.ts';
import { listing, MOST_LISTED } from './listing.ts';
import { explained, refusal } from './refusal.ts';
import { ripgrepIn } from './search.ts';

const LONGEST_LINE = 250;
const BEFORE_MATCH = 100;
const MATCH = ['--engine=auto', '--crlf', '--with-filename', '--no-heading', '--no-context-separator'];
const LINES = ['--line-number', '--column', '--byte-offset', `--max-columns=${LONGEST_LINE}`, '--max-columns-preview'];
/** A match has a column, and a line of context has none. */
const LINE = /^(\d+)(?::(\d+):|-)(\d+)[:-](.*?)\r?$/s;

export interface GrepArgs {
  pattern: string;
  path?: string;
  glob?: string;
  /** One of ripgrep's file types. */
  type?: string;
  ignoreCase?: boolean;
  literal?: boolean;
  multiline?: boolean;
  context?: number;
  before?: number;
  after?: number;
  filesOnly?: boolean;
  /** The files, each with its number of matching lines. */
  count?: boolean;
  limit?: number;
}

export async function grep(boundary: Boundary, args: GrepArgs, signal: AbortSignal): Promise<string> {
  const location = boundary.locate(args.path ?? '.', 'read');
  const { source, relative } = location;
  const stats = explained(relative, () => statSync(source));
  if (!stats.isFile() && !stats.isDirectory()) throw refusal(`${relative} is not a file or a folder. Name one.`);
  const isVisible = await boundary.visibility();
  const filter = await filterFor(stats.isFile() ? '' : (args.glob ?? ''), relative);
  const isShown = (path: string): boolean =>
    isVisible(path) && filter.isMatch(path) && (stats.isFile() || !isSensitiveName(basename(path)));
  const most = Math.min(args.limit || MOST_LISTED, 5 * MOST_LISTED);
  const found: { path: string; rest: string }[] = [];
  const options = [...optionsFor(args), ...(args.type ? [`--type=${args.type}`] : filter.options)];
  for await (const record of ripgrepIn(boundary, location, options, '\n', signal)) {
    const [name = '', rest] = record.split('\0');
    if (rest !== undefined && isShown(join(name)) && found.push({ path: join(name), rest }) > most) break;
  }
  found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  const lines = found.map(({ path, rest }) => {
    if (args.filesOnly || args.count) return args.count ? `${path}:${rest}` : path;
    return describeLine(path, rest, () => boundary.locate(path, 'read').source);
  });
  return listing(lines, 'Narrow the pattern, path or glob.', most) || 'No matches.';
}

function optionsFor(args: GrepArgs): string[] {
  const { pattern, context = 0, before = context, after = context } = args;
  return [
    ...MATCH,
    ...(args.ignoreCase ? ['--ignore-case'] : []),
    ...(args.literal ? ['--fixed-strings'] : []),
    ...(args.multiline ? ['--multiline', '--multiline-dotall'] : []),
    ...(args.filesOnly || args.count ? ['--count'] : [...LINES, `-B${before}`, `-A${after}`]),
    `--regexp=${pattern}`,
  ];
}

/** Ripgrep's own `--glob` overrides `.gitignore`. A file type does not, and spares it the files of other names. */
async function filterFor(glob: string, base: string): Promise<{ options: string[]; isMatch(path: string): boolean }> {
  const globs = glob.split(/,(?![^{]*})/).flatMap((each) => each.trim().replace(/^(!?)\.?\//, '$1') || []);
  const anywhere = (each: string): string[] =>
    each.replace(/\/$/, '').includes('/') ? [each] : [`**/${each.replace(/\/$/, '')}`];
  const wanted = globs.filter((each) => !each.startsWith('!'));
  const unwanted = globs.flatMap((each) => (each.startsWith('!') ? anywhere(each.slice(1)) : []));
  const [isWanted, isUnwanted] = await Promise.all([
    globMatcher(wanted.length > 0 ? wanted.flatMap(anywhere) : ['**']),
    globMatcher(unwanted.flatMap((each) => [each, `${each}/**`])),
  ]);
  const names = wanted.map((each) => basename(each));
  const isByName = names.length > 0 && names.every((name) => /^[\w.*-]*(\{[\w.,]+\})?$/.test(name) && name !== '**');
  return {
    options: isByName ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted'] : [],
    isMatch: (path) =>
      globs.length === 0 || ([path, relativeTo(base, path)].some((each) => isWanted(each)) && !isUnwanted(path)),
  };
}

/** Of a long line, the part around the match. */
function describeLine(path: string, record: string, file: () => string): string {
  const [, line, column, start, text = ''] = LINE.exec(record) ?? [];
  if (!column) return `${path}-${line}-${text}`;
  const skipped = Number(column) - 1 - BEFORE_MATCH;
  if (skipped <= 0 || !/ \[\.\.\. [^\]]+\]$/.test(text)) return `${path}:${line}:${text}`;
  const [part] = readBytes(file(), Number(start) + skipped, LONGEST_LINE)
    .toString()
    .split('\n');
  return `${path}:${line}:[from column ${skipped + 1}] ${part?.replace(/^\uFFFD+|\uFFFD+$/g, '')}`;
}
