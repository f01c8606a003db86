import { CadreError, type Change } from '@cadre/protocol';
import { laterEdits } from '@cadre/workspace';
import { listed } from '../../base/text.ts';
import type { Actor, Commit } from '../../requests/actor.ts';
import { move } from '../change.ts';
import { noteNewCommits } from '../landed.ts';
import type { Targets } from '../targets.ts';
import { refusalIn, submitForUser, tellOthers, workOf } from './submit.ts';

/** A revert is a commit like any other, so it has to pass the gate. */
async function revert(job: Actor, targets: Targets, change: Change, branch: string, skipGate: boolean): Promise<void> {
  if (change.merges)
    throw new CadreError(
      'conflict',
      'Undoing a merge would take its work out of the base too, once this branch is merged there.',
    );
  const { base, tree } = workOf(change);
  const reverse = { ...change, status: 'undone', work: { base: tree, tree: base } } as const;
  const verdict = await submitForUser(job, targets, reverse, { skipGate, verifyOnly: true });
  if (verdict.kind === 'green')
    return targets.branch(branch).revert(change.id, change.commit ?? 'HEAD', verdict.merged);
  if (verdict.kind === 'conflict') throw laterEdits(verdict.files);
  const why = verdict.kind === 'landed' ? '' : refusalIn(verdict).reason;
  throw new CadreError(
    'conflict',
    `It was not undone, since every commit on ${branch} must pass the checks. ${why} Undo what builds on it first.`,
  );
}

export async function takeBack(job: Actor, targets: Targets, change: Change, skipGate = false): Promise<void> {
  const work = workOf(change);
  if (work.conflicts) {
    const files = listed(Object.keys(work.conflicts));
    throw new CadreError(
      'conflict',
      `This change cannot be undone: someone else edited the same lines of ${files} while it was being made.`,
    );
  }
  await (change.branch
    ? revert(job, targets, change, change.branch, skipGate)
    : targets.repository.undo(work, change.head ?? ''));
}

export async function undo(job: Actor, targets: Targets, change: Change): Promise<Commit> {
  await takeBack(job, targets, change);
  return async (tx) => {
    await move(tx, change.id, 'undo', { reason: null, commit: null });
    await noteNewCommits(tx, change);
    await tellOthers(tx, change, 'undid');
    return 'Undone.';
  };
}
