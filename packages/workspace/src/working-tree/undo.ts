import { CadreError, type Work } from '@cadre/protocol';
import { obstacleBetween, onAnyBranch, positionOf } from '../git/checkout.ts';
import { conflictedFiles, rebase } from '../git/merge.ts';
import { changedFiles } from '../git/trees.ts';
import type { Checkout } from './checkout.ts';

const NOT_HERE = 'This work is not in your checkout, so nothing was undone.';

export async function undo({ git, objects, files }: Checkout, work: Work, landedAt: string): Promise<void> {
  const position = await positionOf(git);
  const busy = obstacleBetween(onAnyBranch(landedAt), position);
  if (busy) throw new CadreError('conflict', busy);
  const now = await files.snapshot(await changedFiles(git, work));
  const undone = await rebase(objects, { base: work.tree, tree: work.base }, now);
  if (undone.tree === now && !undone.conflicts) throw new CadreError('conflict', NOT_HERE);
  const changed = undone.conflicts ? conflictedFiles(undone) : await files.restore(undone);
  if (changed.length === 0) return;
  if (!obstacleBetween(landedAt, position)) throw laterEdits(changed);
  const landedOn = landedAt.replace('refs/heads/', '');
  throw new CadreError('conflict', `${NOT_HERE} It landed on ${landedOn}, and ${changed.join(', ')} differ here.`);
}

export function laterEdits(files: string[]): CadreError {
  return new CadreError(
    'conflict',
    `This change cannot be undone because of later edits to: ${files.join(', ')}. Undo or revert those first.`,
  );
}
