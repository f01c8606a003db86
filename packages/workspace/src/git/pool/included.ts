import { ignoredAmong } from '../ignored.ts';
import { copyEntry, entryAt, makeParents, obstacleTo } from '../plumbing/disk.ts';
import { gitFields } from '../plumbing/git.ts';
import { onDisk } from '../plumbing/names.ts';

export const INCLUDE_FILE = '.worktreeinclude';

/** The checkout's files that a `.worktreeinclude` names and git ignores. */
export async function findIncluded(root: string): Promise<string[]> {
  const named = await gitFields(root, [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    `--exclude-per-directory=${INCLUDE_FILE}`,
    '--',
    ':(exclude,glob)**/node_modules/**',
  ]);
  return ignoredAmong(
    root,
    named.filter((path) => !path.endsWith('/')),
  );
}

/** Copies those that the worktree has room for. */
export async function copyIncluded(root: string, directory: string, paths: string[]): Promise<void> {
  for (const path of paths) {
    if (obstacleTo(directory, path) || entryAt(directory, path)) continue;
    await makeParents(directory, path);
    await copyEntry(onDisk(root, path), onDisk(directory, path));
  }
}
