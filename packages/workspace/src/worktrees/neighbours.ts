import { existsSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { statOf } from '../disk/entries.ts';
import { readIfPresent } from '../disk/system.ts';
import { namesIn } from '../disk/walk.ts';
import type { Slot } from './record.ts';
import { isVenv } from './stand-in-venv.ts';

/**
 * For a worktree whose commands run at its own path: makes `../name` lead where it does from the checkout, for a
 * venv there and for the folders that the checkout's manifests name.
 */
export function linkNeighbours({ checkout: { root }, directory }: Slot, manifests: string[]): void {
  const parent = dirname(root);
  const named = manifests.flatMap((path) =>
    Array.from(readIfPresent(join(root, path)).matchAll(/(?:\.\.\/)+[\w@][\w.@-]*/g), ([relative]) =>
      resolve(root, dirname(path), relative),
    ),
  );
  const venvs = namesIn(parent)
    .map((name) => join(parent, name))
    .filter(isVenv);
  for (const folder of new Set([...named, ...venvs])) {
    const name = basename(folder);
    const link = join(dirname(directory), name);
    const isNeighbour = dirname(folder) === parent && folder !== root && existsSync(folder);
    if (isNeighbour && !/^cadre-\d+$/.test(name) && !statOf(link)) symlinkSync(folder, link);
  }
}
