import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, fileAt } from '../disk/entries.ts';
import { unlessOutOfReach } from '../disk/system.ts';
import { together } from '../disk/together.ts';
import { namesIn } from '../disk/walk.ts';
import { findGitDir } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { ignoredAmong, listIgnored } from '../git/ignored.ts';
import { PathList } from '../git/path-list.ts';

export interface Listing {
  tracked: PathList;
  /** Not ignored. A repository inside this one is one name. */
  untracked: string[];
}

/** What no snapshot holds. */
export interface Unlisted {
  /** A folder that is ignored as a whole is one name. */
  ignored: string[];
  empty: string[];
}

/** More would not fit on git's command line. */
const MOST_NAMED = 200;

/** The names that git sees in its working tree. */
export async function listNames(git: Git, indexed = PathList.of(git)): Promise<Listing> {
  const [tracked, others] = await together(indexed, git.fields(['ls-files', '-z', '--others', '--exclude-standard']));
  return { tracked, untracked: others.map((name) => name.replace(/\/$/, '')) };
}

/** Walks the tracked folders once, and after that only the new ones, which are few. Nothing in `skipped` is empty. */
export async function findUnlisted(git: Git, skipped: ReadonlySet<string>): Promise<Unlisted> {
  const names = await git.fields(['ls-files', '-z', '--others', '--directory']);
  const folders = names.flatMap((name) => (name.endsWith('/') ? name.slice(0, -1) : []));
  const outermost = await ignoredAmong(git, [...folders, ...names.filter((name) => !name.endsWith('/'))], 'untracked');
  const open = folders.filter((folder) => !outermost.has(folder));
  const canBeNamed = open.length <= MOST_NAMED && open.every((folder) => folder.isWellFormed());
  const inside = open.length > 0 ? await listIgnored(git, canBeNamed ? open : []) : [];
  const ignored = [...new Set([...outermost, ...inside])];
  return { ignored, empty: emptyFolders(git.directory, open, new Set([...ignored, ...skipped])) };
}

/** Those among and below `folders` that hold nothing. */
function emptyFolders(top: string, folders: string[], skipped: ReadonlySet<string>): string[] {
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
  /** The empty folders, which stand for submodules that are not checked out. */
  absent: string[];
}

/**
 * The files that `names` stand for. Submodules and nested repositories give theirs, so no tree holds a gitlink.
 * Those that `skip` accepts are left out, without a look at the disk.
 */
export async function filesAmong(git: Git, names: string[], skip: (path: string) => boolean): Promise<Found> {
  const { directory } = git;
  const found: Found = { files: [], nested: [], absent: [] };
  for (const path of names) {
    if (skip(path)) continue;
    if (fileAt(directory, path)) found.files.push(path);
    else if (entryAt(directory, path)?.isDirectory() && findGitDir(join(directory, path))) {
      const { tracked, untracked } = await listNames(git.nested(path));
      const inside = await filesAmong(
        git,
        [...tracked.all(), ...untracked].map((name) => `${path}/${name}`),
        skip,
      );
      found.files = found.files.concat(inside.files);
      found.nested.push(path, ...inside.nested);
      found.absent.push(...inside.absent);
    } else if (entryAt(directory, path)?.isDirectory() && namesIn(join(directory, path)).length === 0)
      found.absent.push(path);
  }
  return found;
}
