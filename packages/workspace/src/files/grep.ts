import { readFileSync, statSync } from 'node:fs';
import { basename, join, relative as relativeTo } from 'node:path';
import { globMatcher } from '../disk/globs.ts';
import { isSensitiveName } from '../disk/names.ts';
import { readBytes } from '../disk/system.ts';
import { maskedAtEnds } from '../secrets/mask.ts';
import type { Boundary } from './boundary.ts';
import { listing, MOST_LISTED } from './listing.ts';
import { explained, refusal } from './refusal.ts';
import { ripgrepIn } from './search.ts';
import { asUtf8, isUtf16 } from './utf16.ts';

const LONGEST_LINE = 250;
const BEFORE_MATCH = 100;
const MATCH = ['--engine=auto', '--crlf', '--with-filename', '--no-heading', '--no-context-separator'];
const LINES = ['--line-number', '--column', '--byte-offset', `--max-columns=${LONGEST_LINE}`, '--max-columns-preview'];
const CUT = / \[\.\.\. [^\]]+\]$/;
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
  /** How many lines of the result to leave out first. */
  offset?: number;
}

export async function grep(boundary: Boundary, args: GrepArgs, signal: AbortSignal): Promise<string> {
  const location = boundary.locate(args.path ?? '.', 'read');
  const { source, relative } = location;
  const stats = explained(relative, () => statSync(source));
  if (!stats.isFile() && !stats.isDirectory()) throw refusal(`${relative} is not a file or a folder. Name one.`);
  const isVisible = await boundary.visibility();
  const filter = await filterFor(stats.isFile() ? '' : withinWorkspace(boundary, args.glob ?? ''), relative);
  const isShown = (path: string): boolean =>
    isVisible(path) && filter.isMatch(path) && (stats.isFile() || !isSensitiveName(basename(path)));
  const { offset = 0 } = args;
  const most = Math.min(args.limit || MOST_LISTED, 5 * MOST_LISTED);
  const found: { path: string; rest: string }[] = [];
  const options = [...optionsFor(args), ...(args.type ? [`--type=${args.type}`] : filter.options)];
  for await (const record of ripgrepIn(boundary, location, options, '\n', signal)) {
    if (stats.isFile() && !record.includes('\0') && record.includes('binary file matches'))
      return `${relative} is binary, and matches.`;
    const [name = '', rest] = record.split('\0');
    if (rest !== undefined && isShown(join(name)) && found.push({ path: join(name), rest }) > offset + most) break;
  }
  found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  const secrets = boundary.options.secrets?.() ?? [];
  const lines = found.slice(offset).map(({ path, rest }) => {
    if (args.filesOnly || args.count) return args.count ? `${path}:${rest}` : path;
    return describeLine(path, rest, () => boundary.locate(path, 'read').source, secrets);
  });
  return listing(lines, 'Narrow the pattern, path or glob.', most) || 'No matches.';
}

function optionsFor(args: GrepArgs): string[] {
  const { pattern, context = 0, before = context, after = context } = args;
  return [
    ...MATCH,
    // Pages must come in one order, which costs ripgrep its threads.
    ...(args.offset === undefined && !args.limit ? [] : ['--sort=path']),
    ...(args.ignoreCase ? ['--ignore-case'] : []),
    ...(args.literal ? ['--fixed-strings'] : []),
    ...(args.multiline ? ['--multiline', '--multiline-dotall'] : []),
    ...(args.filesOnly || args.count ? ['--count'] : [...LINES, `-B${before}`, `-A${after}`]),
    `--regexp=${pattern}`,
  ];
}

function withinWorkspace({ root, options }: Boundary, glob: string): string {
  return [root, options.original?.root ?? root].reduce((rest, top) => rest.replaceAll(`${top}/`, './'), glob);
}

/** Ripgrep's own `--glob` overrides `.gitignore`. A file type does not, and spares it the files of other names. */
async function filterFor(glob: string, base: string): Promise<{ options: string[]; isMatch(path: string): boolean }> {
  const globs = glob.split(/,(?![^{]*})| +(?=[!*])/).flatMap(
    (each) =>
      each
        .trim()
        .replace(/^(!?)\.?\//, '$1')
        .replace(/^([^!].*\/)$/, '$1**') || [],
  );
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
      globs.length === 0 ||
      ([path, relativeTo(base, path)].some((each) => isWanted(each)) &&
        ![path, relativeTo(base, path)].some((each) => isUnwanted(each))),
  };
}

/** Of a long line, the part around the match. */
function describeLine(path: string, record: string, file: () => string, secrets: string[]): string {
  const [, line, column, start, text = ''] = LINE.exec(record) ?? [];
  const place = column ? `${path}:${line}:` : `${path}-${line}-`;
  if (!CUT.test(text)) return place + text;
  const skipped = Number(column ?? 0) - 1 - BEFORE_MATCH;
  if (skipped <= 0) return `${place}${maskedAtEnds(text.replace(CUT, ''), secrets)} [the line goes on]`;
  const [part = ''] = textAt(file(), Number(start) + skipped).split('\n');
  return `${place}[from column ${skipped + 1}] ${maskedAtEnds(part.replace(/^\uFFFD+|\uFFFD+$/g, ''), secrets)}`;
}

/** Ripgrep counts in UTF-8, and after the byte order mark. */
function textAt(file: string, position: number): string {
  if (!isUtf16(readBytes(file, 0, 2))) return readBytes(file, position, LONGEST_LINE).toString();
  return asUtf8(readFileSync(file)).toString('utf8', position, position + LONGEST_LINE);
}
