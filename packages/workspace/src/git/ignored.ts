import { parentsOf } from '../disk/encoding.ts';
import type { Git } from './git.ts';

/** The ignored files of a working tree. A folder that is ignored as a whole is one name. */
export async function listIgnored(git: Git): Promise<string[]> {
  const listed = await git.fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const paths = listed.map((path) => path.replace(/\/$/, ''));
  // Git also names a folder that merely holds nothing but ignored files.
  const parents = new Set(paths.flatMap(parentsOf));
  return paths.filter((path) => !parents.has(path));
}

/** A tracked file is never among them. */
export async function ignoredAmong(git: Git, paths: string[]): Promise<Set<string>> {
  const input = paths.map((path) => `./${path}`);
  const found =
    input.length > 0 ? await git.fields(['check-ignore', '-z', '--stdin'], { input, mayAnswerNo: true }) : [];
  return new Set(found.map((path) => path.slice(2)));
}
