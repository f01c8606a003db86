import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { git, gitEnvironment } from './plumbing/git.ts';

const OPERATIONS = {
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
  const args = ['-c', 'core.fsmonitor=false', 'check-ignore', '--quiet', '--', `./${relative(root, folder)}`];
  return spawnSync('git', args, { cwd: root, env: gitEnvironment(root) }).status === 0;
}

/** Where git keeps the HEAD and index of the working tree whose top is `directory`. */
export function findGitDir(directory: string): string | undefined {
  const dotGit = join(directory, '.git');
  if (!existsSync(dotGit)) return undefined;
  const target = statSync(dotGit).isFile() ? readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim() : dotGit;
  const gitDir = resolve(directory, target);
  return target && existsSync(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

export function gitDirOf(directory: string): string {
  const gitDir = findGitDir(directory);
  if (gitDir) return gitDir;
  throw new CadreError('workspace-error', `${directory} is no longer a git working tree. Was it moved or deleted?`);
}

/** Where the objects and refs are, which linked worktrees share. */
export function commonDirOf(directory: string): string {
  const gitDir = gitDirOf(directory);
  const pointer = join(gitDir, 'commondir');
  return existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, 'utf8').trim()) : gitDir;
}

/** The branch's full name, or the commit when HEAD is detached. */
export async function headOf(directory: string): Promise<string> {
  const head = readFileSync(join(gitDirOf(directory), 'HEAD'), 'utf8')
    .replace('ref:', '')
    .trim();
  // With reftable storage the file is only a stub.
  if (head !== 'refs/heads/.invalid') return head;
  const branch = await git(directory, ['symbolic-ref', '-q', 'HEAD'], { mayAnswerNo: true });
  return branch || git(directory, ['rev-parse', 'HEAD']);
}

/** Why nothing may be written into `directory` now, if git is in the middle of something there. */
export function operationUnderWay(directory: string): string | undefined {
  const gitDir = gitDirOf(directory);
  const operation = Object.entries(OPERATIONS).find(([marker]) => existsSync(join(gitDir, marker)))?.[1];
  return operation && `A ${operation} is under way in the checkout. Finish or abort it first.`;
}

/** The files by which git remembers an unfinished operation. */
export function operationMarkers(directory: string): string[] {
  return Object.keys(OPERATIONS).map((marker) => join(gitDirOf(directory), marker));
}
