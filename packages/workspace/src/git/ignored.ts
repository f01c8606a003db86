import { parentsOf } from '../disk/encoding.ts';
import type { Git } from './git.ts';

/** Those of `paths` that the ignore rules of a working tree match, tracked or not. */
export async function ignoredAmong(git: Git, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // The prefix keeps a name that starts with a colon from being read as pathspec magic.
  const options = { input: paths.map((path) => `./${path}`), mayAnswerNo: true };
  return (await git.fields(['check-ignore', '--no-index', '-z', '--stdin'], options)).map((path) => path.slice(2));
}

/** The ignored files of a working tree. A folder that is ignored as a whole is one name. */
export async function listIgnored(git: Git): Promise<string[]> {
  const listed = await git.fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const paths = listed.map((path) => path.replace(/\/$/, ''));
  // Git also names a folder that merely holds nothing but ignored files.
  const parents = new Set(paths.flatMap(parentsOf));
  return paths.filter((path) => !parents.has(path));
}
