import { basename } from 'node:path';
import { isSensitiveName } from '../../files/names.ts';
import { git } from '../plumbing/git.ts';
import { commit, differences, editTree, headCommit, setEntries } from '../plumbing/trees.ts';

export interface Head {
  id: string;
  tree: string;
  /** The files whose content the commit withholds. */
  secrets: string[];
}

/**
 * A worktree's HEAD: the user's own, with what is uncommitted in `snapshot` on top. A file of secrets stays as it was
 * committed, or empty, since `git show` would print what the sandbox hides.
 */
export async function commitOfUncommitted(root: string, snapshot: string): Promise<Head> {
  const head = await headCommit(root);
  if (head?.tree === snapshot) return { ...head, secrets: [] };
  const uncommitted = await differences(root, { base: head?.tree ?? (await git(root, ['mktree'])), tree: snapshot });
  const secrets = uncommitted.filter(({ path, after }) => after && isSensitiveName(basename(path)));
  let tree = snapshot;
  if (secrets.length > 0) {
    const empty = { mode: '100644', id: await git(root, ['hash-object', '-w', '--stdin']) };
    const withheld = secrets.map(({ path, before }) => ({ path, after: before ?? empty }));
    tree = await editTree(root, snapshot, (index) => setEntries(root, index, withheld));
  }
  const id = await commit(root, tree, head?.id, 'Uncommitted changes in the checkout');
  return { id, tree, secrets: secrets.map(({ path }) => path) };
}
