import { CadreError, type Work } from '@cadre/protocol';
import type { Git } from '../git/git.ts';
import type { Commit } from '../git/trees.ts';

export interface LoggedCommit {
  id: string;
  subject: string;
  author: string;
  at: number;
}

const MOST_LISTED = 500;

/** The commit that a revision names, if it names one. */
export async function commitAt(git: Git, revision: string): Promise<Commit | undefined> {
  if (revision.includes('\0')) return undefined;
  const id = await git.text(['rev-parse', '-q', '--verify', '--end-of-options', `${revision}^{commit}`], {
    mayAnswerNo: true,
  });
  return id ? { id, tree: await git.text(['rev-parse', `${id}^{tree}`]) } : undefined;
}

/** The latest commit that `commit` shares with any of the others. */
export async function forkPoint(git: Git, commit: string, others: string[]): Promise<string | undefined> {
  return (others.length > 0 && (await git.text(['merge-base', commit, ...others], { mayAnswerNo: true }))) || undefined;
}

export async function contains(git: Git, commit: string, earlier: string): Promise<boolean> {
  return (await commitAt(git, earlier)) !== undefined && (await forkPoint(git, commit, [earlier])) === earlier;
}

/** What `commit` has changed since it parted from the others. */
export async function workSince(git: Git, commit: string, others: string[]): Promise<Work> {
  const fork = await forkPoint(git, commit, others);
  if (!fork) throw new CadreError('conflict', 'These branches have no commit in common.');
  return workBetween(git, fork, commit);
}

export async function workBetween(git: Git, from: string, to: string): Promise<Work> {
  const [base = '', tree = ''] = (await git.text(['rev-parse', `${from}^{tree}`, `${to}^{tree}`])).split('\n');
  return { base, tree };
}

/** The commits of `tips` that the others lack, latest first. */
export async function commitsSince(git: Git, tips: string[], others: string[]): Promise<LoggedCommit[]> {
  const format = ['--no-commit-header', '--format=%H%x00%ct%x00%an%x00%s', `-${MOST_LISTED}`];
  const lines =
    tips.length > 0
      ? await git.text(['rev-list', ...format, '--ignore-missing', ...tips, '--not', ...others, '--'])
      : '';
  return lines.split('\n').flatMap((line) => {
    const [id, seconds, author = '', subject = ''] = line.split('\0');
    return id ? { id, subject, author, at: Number(seconds) * 1000 } : [];
  });
}

/** The paths of the submodules in a tree. */
export async function submodulesIn(git: Git, tree: string): Promise<string[]> {
  const entries = await git.fields(['ls-tree', '-r', '-d', '-z', tree]);
  return entries.flatMap((entry) => /^160000 .*?\t(.*)$/s.exec(entry)?.[1] ?? []);
}
