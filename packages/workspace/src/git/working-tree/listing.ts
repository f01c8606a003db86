import { basename, join } from 'node:path';
import { findGitDir } from '../checkout.ts';
import { entryAt } from '../plumbing/disk.ts';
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

/** The files that `paths` stand for. Submodules and nested repositories give theirs, so no tree holds a gitlink. */
export async function filesAmong(directory: string, paths: string[]): Promise<string[]> {
  const files: string[][] = [];
  for (const path of paths) {
    const entry = entryAt(directory, path);
    if (entry?.isFile() || entry?.isSymbolicLink()) files.push([path]);
    else if (entry?.isDirectory() && findGitDir(join(directory, path))) {
      const nested = join(directory, path);
      const { tracked, untracked } = await listNames(nested);
      files.push((await filesAmong(nested, [...tracked, ...untracked])).map((file) => `${path}/${file}`));
    }
  }
  return files.flat();
}

function isPlaceholder(directory: string, path: string): boolean {
  return (PLACEHOLDER.test(basename(path)) || NESTED_PLACEHOLDER.test(path)) && !entryAt(directory, path)?.size;
}
