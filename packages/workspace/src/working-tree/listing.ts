import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, fileAt } from '../disk/entries.ts';
import { unlessOutOfReach } from '../disk/system.ts';
import { findGitDir } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';

export interface Listing {
  tracked: string[];
  /** Not ignored. A repository inside this one is one name. */
  untracked: string[];
}

/** The names that git sees in its working tree. */
export async function listNames(git: Git): Promise<Listing> {
  const lines = await git.fields(['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  const listing: Listing = { tracked: [], untracked: [] };
  for (const line of lines) {
    if (line[0] !== '?') listing.tracked.push(line.slice(2));
    else listing.untracked.push(line.slice(2).replace(/\/$/, ''));
  }
  return listing;
}

/** The outermost ones, whether or not they hold anything. */
export async function untrackedFolders(git: Git): Promise<string[]> {
  const names = await git.fields(['ls-files', '-z', '--others', '--exclude-standard', '--directory']);
  return names.flatMap((name) => (name.endsWith('/') ? name.slice(0, -1) : []));
}

/** Those among and below `folders` that hold nothing. */
export function emptyFolders(top: string, folders: string[], skipped: ReadonlySet<string>): string[] {
  return folders.flatMap((folder) => {
    const entries = skipped.has(folder)
      ? undefined
      : unlessOutOfReach(() => readdirSync(join(top, folder), { withFileTypes: true }));
    if (!entries) return [];
    const inside = entries
      .filter((entry) => entry.isDirectory() && entry.name !== '.git')
      .map(({ name }) => `${folder}/${name}`);
    return entries.length === 0 ? folder : emptyFolders(top, inside, skipped);
  });
}

export interface Found {
  files: string[];
  /** The submodules and nested repositories. */
  nested: string[];
}

/**
 * The files that `names` stand for. Submodules and nested repositories give theirs, so no tree holds a gitlink.
 * Those that `skip` accepts are left out, without a look at the disk.
 */
export async function filesAmong(git: Git, names: string[], skip: (path: string) => boolean): Promise<Found> {
  const { directory } = git;
  const found: Found = { files: [], nested: [] };
  for (const path of names) {
    if (skip(path)) continue;
    if (fileAt(directory, path)) found.files.push(path);
    else if (entryAt(directory, path)?.isDirectory() && findGitDir(join(directory, path))) {
      const { tracked, untracked } = await listNames(git.nested(path));
      const inside = await filesAmong(
        git,
        [...tracked, ...untracked].map((name) => `${path}/${name}`),
        skip,
      );
      found.files = found.files.concat(inside.files);
      found.nested.push(path, ...inside.nested);
    }
  }
  return found;
}
