import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { readIfPresent } from '../disk/system.ts';
import { type Git, gitCall } from './git.ts';

/** The files by which git remembers an unfinished operation. */
export const OPERATIONS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  BISECT_LOG: 'bisect',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The working tree that holds `folder`. Undefined outside git, and in a folder that git ignores. */
export function findCheckout(folder: string): string | undefined {
  const start = resolve(folder);
  for (let at = start; ; at = dirname(at)) {
    if (findGitDir(at)) return at !== start && isIgnored(at, start) ? undefined : at;
    if (at === dirname(at)) return undefined;
  }
}

function isIgnored(root: string, folder: string): boolean {
  const { args, env } = gitCall(process.env, [], ['check-ignore', '--quiet', '--', `./${relative(root, folder)}`]);
  return spawnSync('git', args, { cwd: root, env }).status === 0;
}

/** Where git keeps the HEAD and index of the working tree whose top is `directory`. */
export function findGitDir(directory: string): string | undefined {
  const dotGit = join(directory, '.git');
  const gitDir = resolve(directory, /^gitdir: (.+)/.exec(readIfPresent(dotGit))?.[1]?.trim() ?? dotGit);
  return existsSync(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

/** Where the objects and refs are, which linked worktrees share. */
export function commonDirOf(gitDir: string): string {
  return resolve(gitDir, readIfPresent(join(gitDir, 'commondir')).trim());
}

/** The branch's full name, or the commit when HEAD is detached. Empty outside git. */
export async function headOf(git: Git): Promise<string> {
  const gitDir = findGitDir(git.directory);
  const head = gitDir ? readIfPresent(join(gitDir, 'HEAD')).replace('ref:', '').trim() : '';
  // With reftable storage the file is only a stub.
  if (head !== 'refs/heads/.invalid') return head;
  return (await git.text(['symbolic-ref', '-q', 'HEAD'], { mayAnswerNo: true })) || git.text(['rev-parse', 'HEAD']);
}

/** Where the checkout stands: its head and, after a space, the operation that is under way in it. */
export async function positionOf(git: Git): Promise<string> {
  const gitDir = findGitDir(git.directory);
  const operation = Object.entries(OPERATIONS).find(([marker]) => gitDir && existsSync(join(gitDir, marker)))?.[1];
  return [await headOf(git), operation].filter(Boolean).join(' ');
}

/** The position as it counts for work that the user lands by hand, on whichever branch. */
export function onAnyBranch(position: string | null): string {
  return (position ?? '').replace(/^\S*/, '');
}

/** Why work that began at one position may not be written at another. */
export function obstacleBetween(began: string, now: string): string | undefined {
  const [[from, earlier], [to, operation]] = [began.split(' '), now.split(' ')];
  if (operation && operation !== earlier)
    return `A ${operation} is under way in the checkout. Finish or abort it first.`;
  if (!from || from === to) return undefined;
  const [old, present] = [from, to].map((name) => name?.replace('refs/heads/', ''));
  return `The checkout was switched from branch ${old} to ${present} after this work began. Land it when you are ready.`;
}
