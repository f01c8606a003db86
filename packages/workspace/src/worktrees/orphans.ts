import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { fileAt, obstacleTo } from '../disk/entries.ts';
import { runSystemProgram } from '../disk/launcher.ts';
import { statIfReachable, walk } from '../disk/walk.ts';
import type { PathList } from '../git/path-list.ts';
import { isCargoTarget, isOutput, isTimedBuild } from './kinds.ts';
import type { Slot } from './record.ts';

/** What a compiler leaves beside its source, when it is given no folder. */
const COMPILED = /\.([cm]?js|d\.[cm]?ts|css|o|obj|so|class|beam)$/;
/** A build keeps other projects' sources in these. */
const FOREIGN = /^(_deps|node_modules|site-packages|subprojects|\.git)$/;
/** An overlay takes a character device with the number 0 for a deleted file. */
const MARK_AS_DELETED = ['xargs', '--null', '--replace={}', 'mknod', '{}', 'c', '0', '0'];

interface Source {
  path: string;
  isMissing: boolean;
}

/** By their names, less the extension. Those that the worktree has come first. */
type Sources = Map<string, Source[]>;

/**
 * Few builds remove the product of a source that has gone, so the checkout's `dist/a.js` would stand in for a
 * `src/a.ts` that the worktree lacks. Removes each product whose path is most like that of a `missing` file.
 */
export async function removeOrphans(slot: Slot, own: PathList, missing: string[]): Promise<void> {
  const { checkout, directory, record } = slot;
  // Cargo knows which files make a crate, and would not make again a dependency's file that was taken for an orphan.
  const isBuild = (path: string): boolean =>
    (isOutput(path) || isTimedBuild(checkout.root, path)) && !isCargoTarget(checkout.root, path);
  const [copies, layers] = [record.copied.filter(isBuild), record.layers.filter(isBuild)];
  const folders = new Set(missing.map((path) => dirname(path)));
  const beside = record.copied.filter((path) => COMPILED.test(path) && folders.has(dirname(path)));
  const sources = byName(own.all(), missing);

  async function orphansIn(top: string, outputs: string[]): Promise<string[]> {
    const orphans: string[] = [];
    for (const output of outputs) {
      const scope = dirname(output) === '.' ? '' : `${dirname(output)}/`;
      if (!missing.some((path) => path.startsWith(scope))) continue;
      // A file that is new in the worktree, as after a move, is the source of nothing in the checkout.
      const mayBeSource = ({ path }: Source): boolean => path.startsWith(scope) && !!fileAt(checkout.root, path);
      for await (const [path, stats] of walk(top, [output], (name) => FOREIGN.test(name))) {
        const isProduct = (stats.isFile() || stats.isSymbolicLink()) && !own.has(path);
        if (isProduct && sourceOf(path, sources, mayBeSource)?.isMissing) orphans.push(path);
      }
    }
    return orphans;
  }

  for (const path of await orphansIn(directory, [...copies, ...layers, ...beside])) rmSync(join(directory, path));
  if (!record.isRelocated) await hide(directory, await orphansIn(checkout.root, layers));
}

/** Keeps files of the checkout from showing through the worktree's layers. */
async function hide(directory: string, paths: string[]): Promise<void> {
  const marks = paths
    .filter((path) => !obstacleTo(directory, path) && !statIfReachable(join(directory, path)))
    .map((path) => join(directory, path));
  for (const mark of marks) mkdirSync(dirname(mark), { recursive: true });
  if (marks.length > 0) await runSystemProgram(MARK_AS_DELETED, marks.map((mark) => `${mark}\0`).join(''));
}

function byName(present: string[], missing: string[]): Sources {
  const sources: Sources = new Map();
  for (const [at, path] of [...present, ...missing].entries()) {
    const { name } = parse(path);
    if (!sources.has(name)) sources.set(name, []);
    sources.get(name)?.push({ path, isMissing: at >= present.length });
  }
  return sources;
}

/** By the longest name, and then by how many of its last folders are the same. Not sought unless it may be missing. */
function sourceOf(product: string, sources: Sources, mayBeSource: (source: Source) => boolean): Source | undefined {
  const parts = basename(product).split('.');
  const namesakes = parts.slice(1).map((_, dropped) => sources.get(parts.slice(0, -1 - dropped).join('.')) ?? []);
  if (!namesakes.some((named) => named.at(-1)?.isMissing)) return undefined;
  const its = dirname(product).split('/');
  const inCommon = ({ path }: Source): number => {
    const folders = dirname(path).split('/');
    return folders.length - 1 - folders.findLastIndex((name, at) => name !== its.at(at - folders.length));
  };
  const candidates = namesakes.map((named) => named.filter(mayBeSource)).find((named) => named.length > 0);
  return candidates?.toSorted((a, b) => inCommon(b) - inCommon(a))[0];
}
