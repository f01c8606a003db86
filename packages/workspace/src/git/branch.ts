import { CadreError, type Work } from '@cadre/protocol';
import type { SimpleGit } from 'simple-git';
import { headOf } from './checkout.ts';
import { conflictedFiles, rebase } from './merge.ts';
import { git } from './plumbing/git.ts';
import { porcelain } from './plumbing/porcelain.ts';
import { CADRE, commit, headCommit, type Identity } from './plumbing/trees.ts';

/** Makes a branch whose one new commit is `work` on top of HEAD. */
export async function createBranch(root: string, name: string, work: Work, message: string): Promise<void> {
  const repository = await porcelain(root);
  await checkName(root, name);
  const head = await headCommit(root);
  const merged = await rebase(root, work, head?.tree ?? (await git(root, ['mktree'])));
  if (merged.conflicts) {
    const files = conflictedFiles(merged).join(', ');
    throw new CadreError(
      'conflict',
      `This work does not apply to the last commit in: ${files}. Commit what it builds on first, or land it.`,
    );
  }
  const tip = await commit(root, merged.tree, head?.id, message, await identityOf(repository));
  await repository.branch(['--no-track', name, tip]);
}

async function checkName(root: string, name: string): Promise<void> {
  const ref = `refs/heads/${name}`;
  const valid =
    !/^-|^HEAD$|\0/.test(name) &&
    ref === (await git(root, ['check-ref-format', '--normalize', ref], { mayAnswerNo: true }));
  if (!valid) throw new CadreError('invalid-input', `"${name}" is not a valid branch name. Choose another.`);
  if (ref === (await headOf(root)) || (await git(root, ['for-each-ref', '--count=1', ref]))) {
    throw new CadreError('conflict', `The branch name "${name}" is already taken. Choose another.`);
  }
}

async function identityOf(repository: SimpleGit): Promise<Identity> {
  const [name, email] = await Promise.all([repository.getConfig('user.name'), repository.getConfig('user.email')]);
  return { name: name.value || CADRE.name, email: email.value || CADRE.email };
}
