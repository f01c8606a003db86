import { CadreError, type Work } from '@cadre/protocol';
import { obstacleBetween, onAnyBranch, positionOf } from '../git/checkout.ts';
import { conflictedFiles, rebase } from '../git/merge.ts';
import { changedFiles } from '../git/trees.ts';
import type { Checkout } from './checkout.ts';

const NOT_HERE = 'This work is not in your checkout, so nothing was undone.';

export async function undo({ git, files }: Checkout, work: Work, landedAt: string): Promise<void> {
  const position = await positionOf(git);
  const busy = obstacleBetween(onAnyBranch(landedAt), position);
  if (busy) throw new CadreError('conflict', busy);
  const now = await files.snapshot(await changedFiles(git, work));
  const undone = await rebase(git, { base: work.tree, tree: work.base }, now);
  if (undone.tree === now && !undone.conflicts) throw new CadreError('conflict', NOT_HERE);
  const changed = undone.conflicts ? conflictedFiles(undone) : await files.restore(undone);
  if (changed.length === 0) return;
  const names = changed.join(', ');
  const message = obstacleBetween(landedAt, position)
    ? `${NOT_HERE} It landed on ${landedAt.replace('refs/heads/', '')}, and ${names} differ here.`
    : `This change cannot be undone because of later edits to: ${names}. Undo or revert those first.`;
  throw new CadreError('conflict', message);
}
