import { lutimesSync } from 'node:fs';
import { join } from 'node:path';
import { onDisk } from '../disk/encoding.ts';
import { fileAt } from '../disk/entries.ts';
import { pace, statIfReachable } from '../disk/walk.ts';
import type { Git } from '../git/git.ts';
import type { PathList } from '../git/path-list.ts';
import { differences } from '../git/trees.ts';
import { keepTimes } from './copies.ts';
import type { Slot } from './record.ts';

export const RUST_SOURCE = /\.rs$/;

/**
 * Builds go by time. So a file that is the same as the checkout's gets its time, which keeps the checkout's build
 * output valid, and any other is made newer than that output. Gives the checkout's files that the tree lacks.
 */
export async function alignTimes(
  { checkout, directory }: Slot,
  git: Git,
  tree: string,
  paths: string[],
): Promise<string[]> {
  // The times are read first, so that a file which is saved meanwhile counts as different.
  const times = paths.map((path) => statIfReachable(join(checkout.root, path)));
  const changes = await differences(checkout.git, { base: await checkout.files.snapshot(), tree });
  const different = new Set(changes.map(({ path }) => path));
  let aligned = 0;
  for (const [at, path] of paths.entries()) {
    const [source, copy] = [times[at], statIfReachable(join(directory, path))];
    if (source && copy && !different.has(path) && Math.abs(source.mtimeMs - copy.mtimeMs) >= 1) {
      keepTimes(join(directory, path), source);
      aligned += 1;
    }
    await pace();
  }
  touch(directory, [...different]);
  if (aligned > 0) await git.text(['update-index', '-q', '--refresh'], { mayAnswerNo: true });
  return changes.flatMap(({ path, after }) => (after ? [] : path));
}

export function touch(directory: string, paths: string[], time = Date.now()): void {
  const seconds = time / 1000;
  for (const path of paths) if (fileAt(directory, path)) lutimesSync(onDisk(directory, path), seconds, seconds);
}

/** For a worktree whose commands run at its own path. Rust builds a crate's folder into its programs, which would read from the checkout. */
export function outdatePathBoundBuilds(directory: string, paths: PathList): void {
  touch(directory, paths.matching(RUST_SOURCE));
}
