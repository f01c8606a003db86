import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isAmong, parentsOf } from '../disk/encoding.ts';
import { fileAt, obstacleTo } from '../disk/entries.ts';
import { runSystemProgram } from '../disk/launcher.ts';
import { namesIn, statIfReachable, walk } from '../disk/walk.ts';
import type { PathList } from '../git/path-list.ts';
import { isBuildRecord, isCargoTarget, isOutput, isTimedBuild } from './kinds.ts';
import { byName, type Source, sourceOf } from './product-sources.ts';
import type { Slot } from './record.ts';

/** What a compiler leaves beside its source, when it is given no folder. */
const COMPILED = /\.([cm]?js|d\.[cm]?ts|css|o|obj|so|class|beam)$/;
/** A build keeps other projects' sources in these. */
const FOREIGN = /^(_deps|node_modules|site-packages|subprojects|\.git)$/;
const PLACEHOLDER = /^(\.|README|__pycache__$)/;
/** An overlay takes a character device with the number 0 for a deleted file. */
const MARK_AS_DELETED = ['xargs', '--null', '--replace={}', 'mknod', '{}', 'c', '0', '0'];

/**
 * Few builds remove the product of a source that has gone, so the checkout's `dist/a.js` would stand in for a
 * `src/a.ts` that the worktree lacks. Removes each product whose path is most like that of a `missing` file.
 */
export async function removeOrphans(slot: Slot, own: PathList, missing: string[]): Promise<void> {
  const { checkout, directory, record } = slot;
  // Cargo knows which files make a crate, and would not make again a dependency's file that was taken for an orphan.
  const isBuild = (path: string): boolean =>
    (isOutput(path) || isTimedBuild(checkout.root, path)) && !isCargoTarget(checkout.root, path);
  const buildOf = wholeFolders(slot, isBuild);
  const stemOf = (path: string): string => path.replace(/(\.d)?\.\w+$/, '');
  const stems = new Set(missing.map(stemOf));
  /** The folder whose files may be the sources of an ignored file or folder. */
  const scopeOf = (path: string): string | undefined => {
    const isBesideSource = COMPILED.test(path) && stems.has(stemOf(path));
    const output = buildOf(path) ?? (isBesideSource || isBuildRecord(path) ? path : undefined);
    return output && dirname(output);
  };
  const sources = byName(own.all(), missing);

  async function orphansIn(top: string, outputs: string[]): Promise<string[]> {
    const orphans: string[] = [];
    for (const output of outputs) {
      const scope = scopeOf(output);
      const isInScope = (path: string): boolean => scope === '.' || path.startsWith(`${scope}/`);
      if (scope === undefined || !missing.some(isInScope)) continue;
      // A file that is new in the worktree, as after a move, is the source of nothing in the checkout.
      const mayBeSource = ({ path }: Source): boolean => isInScope(path) && !!fileAt(checkout.root, path);
      for await (const [path, stats] of walk(top, [output], (name) => FOREIGN.test(name))) {
        const isProduct = (stats.isFile() || stats.isSymbolicLink()) && !own.has(path);
        if (isProduct && (isBuildRecord(path) || sourceOf(path, sources, mayBeSource)?.isMissing)) orphans.push(path);
      }
    }
    return orphans;
  }

  const held = await orphansIn(directory, [...record.copied, ...record.layers]);
  await leaveOut(slot, [...new Set([...held, ...(await orphansIn(checkout.root, record.layers))])]);
}

/**
 * Gives a way to find the wanted folder that an ignored path is, or lies in. Git names the entries of `dist` one by one
 * when it holds a `.gitkeep`, and that folder counts. One such as `src/lib`, with sources of its own, does not.
 */
export function wholeFolders(slot: Slot, isWanted: (path: string) => boolean): (path: string) => string | undefined {
  const { checkout, provided } = slot;
  const known = new Map<string, boolean>();
  const isWhole = (folder: string): boolean => {
    const isIgnored = (name: string): boolean => PLACEHOLDER.test(name) || provided.has(`${folder}/${name}`);
    if (!known.has(folder))
      known.set(folder, isWanted(folder) && namesIn(join(checkout.root, folder)).every(isIgnored));
    return known.get(folder) === true;
  };
  return (path) => (isWanted(path) ? path : parentsOf(path).find(isWhole));
}

/** Removes ignored files from a worktree, and keeps the checkout's from showing through its layers. */
export async function leaveOut({ directory, record }: Slot, paths: string[]): Promise<void> {
  for (const path of paths) if (fileAt(directory, path)) rmSync(join(directory, path));
  const layers = new Set(record.isRelocated ? [] : record.layers);
  const marks = paths
    .filter((path) => isAmong(path, layers) && !obstacleTo(directory, path) && !statIfReachable(join(directory, path)))
    .map((path) => join(directory, path));
  for (const mark of marks) mkdirSync(dirname(mark), { recursive: true });
  if (marks.length > 0) await runSystemProgram(MARK_AS_DELETED, marks.map((mark) => `${mark}\0`).join(''));
}
