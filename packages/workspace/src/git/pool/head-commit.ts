import { basename } from 'node:path';
import { isSensitiveName } from '../../files/names.ts';
import { git } from '../plumbing/git.ts';
import { changedFiles, commit, headCommit, overlay } from '../plumbing/trees.ts';

/**
 * A worktree's HEAD: the user's own, with what is uncommitted in `snapshot` on top. Secrets stay uncommitted,
 * or `git show` would print the files that the sandbox hides.
 */
export async function commitOfUncommitted(root: string, snapshot: string): Promise<{ id: string; tree: string }> {
  const head = await headCommit(root);
  if (head?.tree === snapshot) return head;
  const committed = head?.tree ?? (await git(root, ['mktree']));
  const changed = await changedFiles(root, { base: snapshot, tree: committed });
  const secrets = changed.filter((path) => isSensitiveName(basename(path)));
  const tree = await overlay(root, snapshot, committed, secrets);
  return { id: await commit(root, tree, head?.id, 'Uncommitted changes in the checkout'), tree };
}
