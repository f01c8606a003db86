import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { isAmong } from '../disk/encoding.ts';
import { isInstalled } from '../disk/survey.ts';
import { statIfReachable, walk } from '../disk/walk.ts';
import type { Git } from '../git/git.ts';
import { listIgnored } from '../git/ignored.ts';
import { copyTimes } from './ignored-files.ts';
import { isBuildTree, isCacheName, isDisposable, isMadeByTools } from './kinds.ts';
import type { Slot } from './record.ts';

const MOST_FILES = 1000;
const MOST_MB = 256;

/**
 * The ignored files that commands have made or changed in the worktree, less caches and dependencies. They do not land.
 * A folder of build output is named as a whole.
 */
export async function leftBehind(slot: Slot, git: Git, written: string[]): Promise<string[]> {
  const { checkout, directory, record } = slot;
  const copies = new Set(record.copied);
  const excused = new Set([...written, ...(record.installed?.outputs ?? [])]);
  const ignored = // The work may have taken away the rule that ignored them.
    [...new Set([...(await listIgnored(git)), ...record.copied, ...record.layers])].filter(
      // A cache that ignores itself, as pytest's does, is listed file by file.
      (path) =>
        !path.split('/').some(isCacheName) && !isDisposable(directory, path) && !isDisposable(checkout.root, path),
    );
  const found = new Set<string>();
  const copiedAt = copyTimes(slot);
  const isWritten = (path: string, stats: Stats): boolean => {
    const original = statIfReachable(join(checkout.root, path));
    return original
      ? stats.mtimeMs > record.copiedAt && stats.mtimeMs > original.mtimeMs + 1
      : !isAmong(path, copies) || stats.ctimeMs > copiedAt(path);
  };
  for (const top of ignored)
    for await (const [path, stats] of walk(directory, [top], isCacheName)) {
      if (found.size > MOST_FILES) break;
      const folder = stats.isDirectory() && join(directory, path);
      if (folder && (isBuildTree(folder) || isInstalled(folder))) excused.add(path);
      if (!stats.isFile() || isAmong(path, excused) || !isWritten(path, stats)) continue;
      const isInOutput = path !== top && isMadeByTools(directory, top);
      found.add(isInOutput ? `${top}/` : path);
      if (isInOutput) break;
    }
  return [...found].sort();
}

/** The worktree's next user would wipe them. Gives what the user should know of the copies. Build output gets none. */
export async function keepCopies({ checkout, directory, record }: Slot, behind: string[]): Promise<string[]> {
  const files = behind.filter((path) => !path.endsWith('/'));
  if (files.length === 0) return [];
  const sizes = files.map((path) => [path, statIfReachable(join(directory, path))?.size ?? 0] as const);
  let room = MOST_MB * 2 ** 20;
  const fitting = sizes
    .sort(([, a], [, b]) => a - b)
    .slice(0, MOST_FILES)
    .flatMap(([path, size]) => {
      room -= size;
      return room >= 0 ? path : [];
    });
  const { folder, count } = await checkout.originals.keepCopies(record.filledFor ?? '', directory, fitting);
  const limit = `The limit for copies is ${MOST_FILES} files and ${MOST_MB} MB.`;
  if (count === 0) return ['No copy could be kept.', limit];
  const where = `are kept for 30 days in ${folder}.${files.length < behind.length ? ' Build output has none.' : ''}`;
  return count === files.length ? [`Copies ${where}`] : [`Copies of only ${count} ${where}`, limit];
}
