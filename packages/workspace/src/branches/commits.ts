import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import { encodeName } from '../disk/encoding.ts';
import { obstacleBetween, positionOf } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { ignoredAmong } from '../git/ignored.ts';
import { conflictedFiles, rebase } from '../git/merge.ts';
import { CADRE } from '../git/objects.ts';
import {
  type Commit,
  committedTree,
  type Difference,
  differences,
  headCommit,
  indexLine,
  reversed,
  withEntries,
  withScratchIndex,
} from '../git/trees.ts';
import type { UserGit } from '../git/user-git.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { copyIndex } from '../working-tree/private-index.ts';
import { submodulesIn } from './history.ts';

/** Cadre stands in for whichever part of their identity the user has not set. */
async function standIns(user: UserGit): Promise<string[]> {
  if (await user.ask(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'])) return [];
  const settings = Object.entries(CADRE).map(async ([key, value]) =>
    (await user.ask(['config', `user.${key}`])) ? [] : ['-c', `user.${key}=${value}`],
  );
  return (await Promise.all(settings)).flat();
}

export interface Draft {
  changes: readonly Difference[];
  message: string;
  /** Its second parent. */
  merges?: string;
}

async function refuseSubmodules(git: Git, tree: string, changes: readonly Difference[]): Promise<void> {
  const touched = (await submodulesIn(git, tree)).find((top) => changes.some(({ path }) => path.startsWith(`${top}/`)));
  if (touched)
    throw new CadreError('conflict', `This work edits the submodule ${touched}, which a commit here cannot hold.`);
}

/** A commit on `parent` in the user's repository, by their identity and signed if their git signs. It moves no ref. */
export async function commitOn(
  { objects, git, user }: Checkout,
  parent: Commit | undefined,
  { changes, message, merges }: Draft,
): Promise<Commit> {
  const onto = parent?.tree ?? (await objects.published.text(['mktree']));
  const [identity, signs] = await Promise.all([standIns(user), user.ask(['config', '--type=bool', 'commit.gpgSign'])]);
  await refuseSubmodules(git, onto, changes);
  objects.publishFiles(changes);
  const tree = await withEntries(objects.published, onto, changes);
  const parents = [parent?.id, merges].flatMap((id) => (id ? ['-p', id] : []));
  const id = await user.run(
    `The commit could not be ${signs === 'true' ? 'signed' : 'made'}.`,
    [...identity, 'commit-tree', ...(signs === 'true' ? ['-S'] : []), ...parents, tree],
    {
      input: `${message.replaceAll('\0', '').trim()}\n`,
    },
  );
  return { id, tree };
}

/** What landed work changes on a committed tree, without the files that git ignores. */
export async function changesOn(
  { git, objects }: Checkout,
  tree: string,
  works: Work[],
): Promise<readonly Difference[]> {
  let result = tree;
  for (const work of works) {
    const changes = await differences(git, work);
    await refuseSubmodules(git, tree, changes);
    const ignored = await ignoredAmong(
      git,
      changes.map(({ path }) => path),
    );
    const kept = await withEntries(git, work.tree, reversed(changes.filter(({ path }) => ignored.has(path))));
    const merged = await rebase(objects, { ...work, tree: kept }, result);
    if (merged.conflicts) {
      const files = conflictedFiles(merged).join(', ');
      const cure = work.conflicts
        ? 'Retry it, and its writer resolves its conflicts.'
        : 'Commit what it builds on first.';
      throw new CadreError('conflict', `This work does not apply to the last commit in: ${files}. ${cure}`);
    }
    result = merged.tree;
  }
  return differences(git, { base: tree, tree: result });
}

/** Commits work that has landed in the checkout. The user's own edits stay as they are, staged or not. */
export async function commitInCheckout(checkout: Checkout, works: Work[], message: string): Promise<string> {
  const { git, user } = checkout;
  const obstacle = obstacleBetween('', await positionOf(git));
  if (obstacle) throw new CadreError('conflict', obstacle);
  const head = await headCommit(git);
  const base = await committedTree(git);
  const changes = await changesOn(checkout, base, works);
  if (changes.length === 0)
    throw new CadreError(
      'conflict',
      'There is nothing to commit: the last commit has this work, or git ignores its files.',
    );
  const commit = await commitOn(checkout, head, { changes, message });
  // The index goes first, so that a crash in between leaves the work staged.
  await stage(checkout, { base, tree: commit.tree });
  await user.run('HEAD could not be moved.', [
    'update-ref',
    '-m',
    `commit: ${message.split('\n')[0]}`,
    'HEAD',
    commit.id,
    head?.id ?? '',
  ]);
  return commit.id;
}

/** Where the user has staged other edits of the same lines, those stay staged. */
async function stage({ git, user, objects, gitDir = '' }: Checkout, work: Work): Promise<void> {
  const staged = await withScratchIndex(git, async (indexed, file) => {
    if (existsSync(join(gitDir, 'index'))) await copyIndex(join(gitDir, 'index'), file);
    return indexed.text(['write-tree']);
  });
  const merged = await rebase(objects, work, staged);
  const changes = (await differences(git, merged)).filter(({ path }) => !merged.conflicts?.[path]);
  objects.publishFiles(changes);
  await user.run('The index could not be updated.', ['update-index', '-z', '--index-info'], {
    input: encodeName(changes.map((change) => `${indexLine(change)}\0`).join('')),
  });
  await user.ask(['update-index', '-q', '--refresh']);
}
