import { basename, join, relative, resolve } from 'node:path';
import { realPath } from '../../files/paths.ts';
import { findGitDir } from '../checkout.ts';
import { entryAt, fileAt } from '../plumbing/disk.ts';
import { gitFields } from '../plumbing/git.ts';

/** While a command runs, the sandbox puts an empty file at each of these names that it protects and does not find. */
const PLACEHOLDER =
  /^\.(cadre|claude|mcp\.json|vscode|idea|gitconfig|gitmodules|bashrc|bash_profile|zshrc|zprofile|profile|ripgreprc)$/;
const NESTED_PLACEHOLDER = /(^|\/)\.claude\/(commands|agents)$/;

export interface Listing {
  tracked: string[];
  /** Not ignored. A repository inside this one is one name. */
  untracked: string[];
}

/** The names that git sees in `directory`, by its own index unless another is given. */
export async function listNames(directory: string, index?: string): Promise<Listing> {
  const lines = await gitFields(directory, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard'], {
    index,
  });
  const listing: Listing = { tracked: [], untracked: [] };
  for (const line of lines) {
    const path = line.slice(2);
    if (line[0] !== '?') listing.tracked.push(path);
    else if (!isPlaceholder(directory, path)) listing.untracked.push(path.replace(/\/$/, ''));
  }
  return listing;
}

/** Cadre's own folders may lie inside the repository, as when a home folder is one. They are nobody's work. */
export async function listNamesBeside(directory: string, folders: string[]): Promise<Listing> {
  const { tracked, untracked } = await listNames(directory);
  const own = folders.map((folder) => `${relative(directory, realPath(resolve(folder)))}/`);
  return { tracked, untracked: untracked.filter((path) => !own.some((folder) => `${path}/`.startsWith(folder))) };
}

/**
 * The files that `names` stand for. Submodules and nested repositories give theirs, so no tree holds a gitlink.
 * Those that `skip` accepts are left out, without a look at the disk.
 */
export async function filesAmong(
  directory: string,
  names: string[],
  skip: (path: string) => boolean,
): Promise<string[]> {
  let files: string[] = [];
  for (const path of names) {
    if (skip(path)) continue;
    if (fileAt(directory, path)) files.push(path);
    else if (entryAt(directory, path)?.isDirectory() && findGitDir(join(directory, path))) {
      const { tracked, untracked } = await listNames(join(directory, path));
      const inside = [...tracked, ...untracked].map((name) => `${path}/${name}`);
      files = files.concat(await filesAmong(directory, inside, skip));
    }
  }
  return files;
}

function isPlaceholder(directory: string, path: string): boolean {
  return (PLACEHOLDER.test(basename(path)) || NESTED_PLACEHOLDER.test(path)) && !entryAt(directory, path)?.size;
}
