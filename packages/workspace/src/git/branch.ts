import type { Work } from '@cadre/protocol';
import { CadreError } from '@cadre/protocol';
import { parentsOf } from '../disk/encoding.ts';
import { headOf } from './checkout.ts';
import type { Git } from './git.ts';
import { conflictedFiles, rebase } from './merge.ts';
import type { Identity, Objects } from './objects.ts';
import { CADRE } from './objects.ts';
import { changedFiles, committedTree, differences, headCommit } from './trees.ts';

/** Makes a branch whose one new commit is `work` on top of HEAD. */
export async function createBranch(objects: Objects, name: string, work: Work, message: string): Promise<void> {
  const { git } = objects;
  const ref = await freeRef(git, name);
  const head = await headCommit(git);
  await refuseSubmodules(git, head?.tree, work);
  const merged = await rebase(git, work, head?.tree ?? (await committedTree(git)));
  if (merged.conflicts) {
    const files = conflictedFiles(merged).join(', ');
    throw new CadreError(
      'conflict',
      `This work does not apply to the last commit in: ${files}. Commit what it builds on first, or land it.`,
    );
  }
  const commit = { message, author: await identityOf(git), changes: await differences(git, merged) };
  await objects.publish(ref, head?.id, [commit]);
}

async function refuseSubmodules(git: Git, head: string | undefined, work: Work): Promise<void> {
  const folders = new Set((await changedFiles(git, work)).flatMap(parentsOf));
  const entries = head ? await git.fields(['ls-tree', '-r', '-d', '-z', head]) : [];
  const submodules = entries.flatMap((entry) => /^160000 .*?\t(.*)$/s.exec(entry)?.[1] ?? []);
  const touched = submodules.find((path) => folders.has(path));
  if (touched)
    throw new CadreError(
      'conflict',
      `This work edits the submodule ${touched}, which a branch cannot hold. Land it instead.`,
    );
}

async function freeRef(git: Git, name: string): Promise<string> {
  const ref = `refs/heads/${name}`;
  const valid =
    !/^-|^HEAD$|\0/.test(name) &&
    ref === (await git.text(['check-ref-format', '--normalize', ref], { mayAnswerNo: true }));
  if (!valid) throw new CadreError('invalid-input', `"${name}" is not a valid branch name. Choose another.`);
  if (ref === (await headOf(git)) || (await git.text(['for-each-ref', '--count=1', ref]))) {
    throw new CadreError('conflict', `The branch name "${name}" is already taken. Choose another.`);
  }
  return ref;
}

async function identityOf(git: Git): Promise<Identity> {
  const setting = (key: string): Promise<string> => git.text(['config', '--get', key], { mayAnswerNo: true });
  const [name, email] = await Promise.all([setting('user.name'), setting('user.email')]);
  return { name: name || CADRE.name, email: email || CADRE.email };
}
