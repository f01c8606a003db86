import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { entryAt } from '../disk/entries.ts';
import { isProtected, isSensitiveName } from '../disk/names.ts';
import { isInstalled } from '../disk/survey.ts';
import { readIfPresent } from '../disk/system.ts';
import { namesIn, statIfReachable, walk } from '../disk/walk.ts';

/** How much of a folder is worth copying. */
interface Limit {
  entries: number;
  bytes: number;
}

const MB = 2 ** 20;
const SMALL: Limit = { entries: 500, bytes: 8 * MB };
/** A layer cannot be removed as a whole, which is what builds do to their output. */
const OUTPUT: Limit = { entries: 20_000, bytes: 256 * MB };
/** Where there are no layers, anything larger is taken for data that no test needs. */
const BULKY: Limit = { entries: 100_000, bytes: 1024 * MB };

const COMPILED_NAME = /^(dist([-_.].+)?|build|built|compiled|out|out-tsc|target|lib|esm?|cjs|umd|bin|obj)$/;
const OTHER_OUTPUT_NAME = /^(output|coverage|gen|generated|__generated__|tmp|\.next|\.nuxt|\.svelte-kit)$/;
const TIMED_BUILD_NAME =
  /^([._]?build(dir|[-_.](?!log).+)?|.+[-_]build(-.+)?|out|output|obj|bin|lib|target|dist|dist-newstyle)$/i;
const MARKS_OF_BUILD_TREE = ['CMakeCache.txt', 'build.ninja', 'config.status'];
/** Of the folders such as `debug` and `release` that one may hold. */
const MOST_CONFIGURATIONS = 20;
const CACHE_NAME =
  /^(__pycache__|\.\w*[_-]?cache|\.vite(-temp|st)?|\.turbo|\.gradle|\.tox|\.nox|\.hypothesis|\.nyc_output|\.coverage|\.DS_Store)$|\.(pyc|tsbuildinfo|egg-info)$/;

export function isOutput(path: string): boolean {
  return [COMPILED_NAME, OTHER_OUTPUT_NAME].some((names) => names.test(basename(path)));
}

/** Whether it is a folder of output that a build can make from nothing. Cargo's holds nothing stale, and a build tree must be set up first. */
export function isRebuiltWhole(top: string, path: string): boolean {
  const isFolder = (): boolean => entryAt(top, path)?.isDirectory() === true;
  return (
    COMPILED_NAME.test(basename(path)) && isFolder() && !isCargoTarget(top, path) && !holdsBuildTree(join(top, path))
  );
}

/** While it is there, TypeScript does not write again a file that has been removed. */
export function isBuildRecord(path: string): boolean {
  return path.endsWith('.tsbuildinfo');
}

export function isCacheName(name: string): boolean {
  return CACHE_NAME.test(name);
}

/** Whether tools make it again by themselves, so that nobody misses it. */
export function isDisposable(top: string, path: string): boolean {
  const name = basename(path);
  const folder = join(top, path);
  if (isCacheName(name) || ['target', 'coverage'].includes(name)) return true;
  return (
    statIfReachable(folder)?.isFile() === false &&
    (isInstalled(folder) || (TIMED_BUILD_NAME.test(name) ? holdsBuildTree(folder) : isBuildTree(folder)))
  );
}

/** Whether it is a folder that checks fill as they run, and that tools make again. */
export function isMadeByTools(top: string, path: string): boolean {
  const isFolder = entryAt(top, path)?.isDirectory() === true;
  return (
    isFolder && (isDisposable(top, path) || ['dist', 'build', '.next', '.nuxt', '.svelte-kit'].includes(basename(path)))
  );
}

/** Whether a build may take it for the up-to-date product of a source file, going by their times. */
export function mayBeBuilt(top: string, path: string): boolean {
  const name = basename(path);
  const isEnvironment = name === 'node_modules' || existsSync(join(top, path, 'pyvenv.cfg'));
  return !isEnvironment && !isCacheName(name) && !isSensitiveName(name) && !isProtected(path) && !name.endsWith('.log');
}

export function isCargoTarget(top: string, path: string): boolean {
  return (
    readIfPresent(join(top, path, 'CACHEDIR.TAG')).includes('cargo') || existsSync(join(top, path, '.rustc_info.json'))
  );
}

/** Whether this folder is the output of a tool that goes by time. A large folder of any other kind may be data that never rests. */
export function isTimedBuild(top: string, path: string): boolean {
  if (!mayBeBuilt(top, path)) return false;
  return TIMED_BUILD_NAME.test(basename(path)) || isCargoTarget(top, path) || holdsBuildTree(join(top, path));
}

export function isBuildTree(folder: string): boolean {
  return MARKS_OF_BUILD_TREE.some((name) => existsSync(join(folder, name)));
}

function holdsBuildTree(folder: string): boolean {
  return ['.', ...namesIn(folder).slice(0, MOST_CONFIGURATIONS)].some((name) => isBuildTree(join(folder, name)));
}

/** How a worktree gets one of the checkout's ignored files or folders. */
export async function treatmentOf(top: string, path: string): Promise<'copied' | 'layers' | 'lent' | undefined> {
  const [name, stats] = [basename(path), statIfReachable(join(top, path))];
  // Python would take one for the compiled form of an edit of the same size, made in the same second.
  if (!stats || name === '__pycache__' || name.endsWith('.pyc')) return undefined;
  if (!stats.isDirectory()) return stats.size > OUTPUT.bytes ? 'lent' : 'copied';
  const isLarge = isInstalled(join(top, path)) || (await exceeds(top, path, isOutput(path) ? OUTPUT : SMALL));
  return isLarge ? 'layers' : 'copied';
}

export async function isBulky(top: string, path: string): Promise<boolean> {
  return !isInstalled(join(top, path)) && exceeds(top, path, BULKY);
}

async function exceeds(top: string, path: string, limit: Limit): Promise<boolean> {
  let { entries, bytes } = limit;
  for await (const [, { size }] of walk(top, [path])) {
    bytes -= size;
    if (--entries < 0 || bytes < 0) return true;
  }
  return false;
}
