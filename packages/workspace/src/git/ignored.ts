import { parentsOf } from '../disk/encoding.ts';
import type { Git } from './git.ts';

/** The ignored files of a working tree, or of some of its `folders`. A folder that is ignored as a whole is one name. */
export async function listIgnored(git: Git, folders: string[] = []): Promise<string[]> {
  const search = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const listed = await git.fields([...search, '--', ...folders.map((folder) => `:(literal)${folder}`)]);
  const paths = listed.map((path) => path.replace(/\/$/, ''));
  // Git also names a folder that merely holds nothing but ignored files.
  const parents = new Set(paths.flatMap(parentsOf));
  return paths.filter((path) => !parents.has(path));
}

/** A tracked file is never among them. Git searches its index for each path, unless they are `known` not to be in it. */
export async function ignoredAmong(git: Git, paths: string[], known?: 'untracked'): Promise<Set<string>> {
  const input = paths.map((path) => `./${path}`);
  const check = ['check-ignore', '-z', '--stdin', ...(known ? ['--no-index'] : [])];
  const found = input.length > 0 ? await git.fields(check, { input, mayAnswerNo: true }) : [];
  return new Set(found.map((path) => path.slice(2)));
}
