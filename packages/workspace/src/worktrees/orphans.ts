import { rmSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { walk } from '../disk/walk.ts';
import type { PathList } from '../git/path-list.ts';
import { isOutput } from './kinds.ts';
import type { Slot } from './record.ts';

interface Source {
  folders: string[];
  isMissing: boolean;
}

/**
 * Few builds remove the product of a source that has gone, so the checkout's `dist/a.js` would stand in for a
 * `src/a.ts` that the worktree lacks. Removes each copied product whose path is most like that of a `missing` file.
 */
export async function removeOrphans({ directory, record }: Slot, own: PathList, missing: string[]): Promise<void> {
  for (const folder of record.copied.filter(isOutput)) {
    const isBeside = (path: string): boolean => dirname(folder) === '.' || path.startsWith(`${dirname(folder)}/`);
    if (!missing.some(isBeside)) continue;
    const sources = byName(own.all().filter(isBeside), missing.filter(isBeside));
    for await (const [path, stats] of walk(directory, [folder]))
      if (!stats.isDirectory() && !own.has(path) && sourceOf(path, sources)?.isMissing) rmSync(join(directory, path));
  }
}

/** Those that are present come first. */
function byName(present: string[], missing: string[]): Map<string, Source[]> {
  const sources = new Map<string, Source[]>();
  for (const [at, path] of [...present, ...missing].entries()) {
    const { dir, name } = parse(path);
    if (!sources.has(name)) sources.set(name, []);
    sources.get(name)?.push({ folders: dir.split('/'), isMissing: at >= present.length });
  }
  return sources;
}

/** By the longest name, and then by how many of its last folders are the same. */
function sourceOf(product: string, sources: Map<string, Source[]>): Source | undefined {
  const its = dirname(product).split('/');
  const inCommon = ({ folders }: Source): number =>
    folders.length - 1 - folders.findLastIndex((name, at) => name !== its.at(at - folders.length));
  const parts = basename(product).split('.');
  const names = parts.slice(1).map((_, dropped) => parts.slice(0, -1 - dropped).join('.'));
  const candidates = names.map((name) => sources.get(name)).find(Boolean);
  return candidates?.toSorted((a, b) => inCommon(b) - inCommon(a))[0];
}
