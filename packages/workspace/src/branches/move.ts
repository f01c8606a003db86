import { join } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { readIfPresent } from '../disk/system.ts';
import { findGitDir, headOf } from '../git/checkout.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { commitAt } from './history.ts';

/** The working tree that has the branch checked out. Throws if one is rebasing or bisecting it. */
export async function whereCheckedOut({ objects }: Checkout, name: string): Promise<string | undefined> {
  const ref = `refs/heads/${name}`;
  const fields = await objects.published.fields(['worktree', 'list', '--porcelain', '-z']);
  for (const folder of fields.flatMap((field) => /^worktree (.*)$/s.exec(field)?.[1] ?? [])) {
    const gitDir = findGitDir(folder);
    if (!gitDir) continue;
    const marks = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];
    if (marks.some((mark) => [ref, name].includes(readIfPresent(join(gitDir, mark)).trim())))
      throw new CadreError(
        'conflict',
        `A rebase or bisect of ${name} is under way in ${folder}. Finish or abort it first.`,
      );
    if ((await headOf(objects.published.nested(folder))) === ref) return folder;
  }
  return undefined;
}

/** Moves a branch forward, with the files of whoever has it checked out. False if it is no longer at `from`. */
export async function moveBranch(checkout: Checkout, name: string, from: string, to: string): Promise<boolean> {
  const { user, git, files } = checkout;
  const ref = `refs/heads/${name}`;
  const isAtStart = async (): Promise<boolean> => (await commitAt(git, ref))?.id === from;
  const move = async (): Promise<boolean> => {
    const cwd = await whereCheckedOut(checkout, name);
    if (!(await isAtStart())) return false;
    const merge = [
      'merge',
      '--quiet',
      '--ff-only',
      '--no-autostash',
      '--no-overwrite-ignore',
      '--no-verify-signatures',
      to,
    ];
    await (cwd
      ? user.run(`${name} is checked out in ${cwd}, and cannot move there.`, merge, { cwd })
      : user.run(`${name} could not be moved.`, ['update-ref', '-m', 'commit: by Cadre', ref, to, from]));
    return true;
  };
  return files.lock.add(move).catch(async (error: unknown) => ((await isAtStart()) ? Promise.reject(error) : false));
}
