import { CadreError, type Change } from '@cadre/protocol';
import type { Actor, Commit } from '../../requests/actor.ts';
import { amend, move } from '../change.ts';
import type { Targets } from '../targets.ts';
import { refusalIn, submitForUser, tellOthers, workOf } from './submit.ts';
import { takeBack } from './undo.ts';

/** Takes out the attempt that has landed in this one's place, if any has. */
async function displaceRival(job: Actor, targets: Targets, { contestId }: Change): Promise<Change | undefined> {
  const rival = contestId ? await job.store.read.changes.last({ contestId, status: 'landed' }) : undefined;
  if (!rival) return undefined;
  await takeBack(job, targets, rival, true);
  const pinned = await targets.repository.pin('held', rival.id, workOf(rival));
  return job.store.write((tx) =>
    move(tx, rival.id, 'shelve', { ...pinned, commit: null, reason: 'The user swapped another attempt in.' }),
  );
}

export async function land(job: Actor, targets: Targets, change: Change, skipGate: boolean): Promise<Commit> {
  const rival = await displaceRival(job, targets, change);
  // A swap that fails or is stopped leaves things as they were.
  const restore = async (): Promise<unknown> =>
    rival && submitForUser({ ...job, signal: new AbortController().signal }, targets, rival, { skipGate: true });
  const verdict = await submitForUser(job, targets, change, { skipGate }).catch((error: unknown) =>
    restore().then(() => Promise.reject(error)),
  );
  if (verdict.kind !== 'landed' && verdict.kind !== 'green') {
    await restore();
    const { reason, gate, cure } = refusalIn(verdict);
    await job.store.write((tx) => amend(tx, change.id, { gate, reason }));
    throw new CadreError('conflict', `${reason} ${cure}`.trim());
  }
  return async (tx) => {
    await tx.contests.updateAll(
      { id: change.contestId ?? '' },
      { chosen: change.conversationId, isDecided: true, reason: 'You chose it.' },
    );
    await tellOthers(tx, change, rival ? 'swapped in another attempt at' : 'landed');
    return 'Landed.';
  };
}
