import { CadreError, type Change, type ChangeAction, type StoredEvent } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Actor, Commit } from '../../requests/actor.ts';
import { busyWith, post } from '../../requests/mail.ts';
import { move } from '../change.ts';
import { chooseIfUnopposed } from '../contest.ts';
import type { Targets } from '../targets.ts';
import { retryFeedback } from '../wording.ts';
import { commit, makeBranch } from './commit.ts';
import { land } from './land.ts';
import { tellOthers, workOf } from './submit.ts';
import { undo } from './undo.ts';

async function retry(tx: Records, change: Change, comment: string | undefined): Promise<string> {
  const { id, conversationId, requestId, taskId } = change;
  if ((await busyWith(tx, [conversationId])).size > 0)
    throw new CadreError('conflict', 'Its writer is busy. Retry when it has finished.');
  const { isDeleted, branch } = await tx.conversations.get(conversationId);
  if (branch !== change.branch)
    throw new CadreError('conflict', `This is the work of the branch ${branch}. Apply that again instead.`);
  if (isDeleted)
    throw new CadreError('conflict', 'Its conversation has been deleted. Land it, discard it, or make a branch of it.');
  const { halted } = await tx.requests.get(requestId);
  if (halted === 'budget')
    throw new CadreError('conflict', 'Its request has spent its budget. Raise that and resume, and the work goes on.');
  if (halted) await tx.requests.update(requestId, { halted: null, error: null });
  await move(tx, id, 'reopen', { rounds: 0, gate: null });
  await chooseIfUnopposed(tx, change);
  if (taskId)
    await tx.tasks.updateAll({ id: taskId, conversationId }, { status: 'in_progress', blocked: null, result: null });
  await post(tx, { conversationId, requestId }, { source: 'gate', text: retryFeedback(change, comment) });
  return 'Its writer is trying again.';
}

/** Discarded work stays pinned for as long as landed work does, in case that was a mistake. */
async function discard({ repository }: Targets, change: Change): Promise<Commit> {
  const { work } = await repository.pin('landed', change.id, workOf(change));
  return async (tx) => {
    await move(tx, change.id, 'discard', { work, ref: null });
    await tellOthers(tx, change, 'discarded');
    return 'Discarded.';
  };
}

/** Does what the user asked for with a piece of work. It runs with the checkout's owner, whichever process was asked. */
export async function carryOut(
  job: Actor,
  targets: Targets,
  changeId: string,
  order: ChangeAction,
): Promise<string | Commit> {
  const change = await job.store.read.changes.get(changeId);
  switch (order.action) {
    case 'land':
      return land(job, targets, change, order.skipGate ?? false);
    case 'retry':
      return (tx) => retry(tx, change, order.comment);
    case 'discard':
      return discard(targets, change);
    case 'undo':
      return undo(job, targets, change);
    case 'commit':
      return commit(job, targets, change, order);
    case 'branch':
      return makeBranch(job, targets, change, order);
  }
}

/** Work that went back to a writer whose run never began, because its request was stopped, is held again. */
export async function holdUnclaimed(tx: Records, events: StoredEvent[]): Promise<void> {
  for (const { type, data } of events) {
    if (type !== 'request' || !data.settled || data.halted === 'budget') continue;
    for (const { id, conversationId, progress, reason } of await tx.changes.all({
      requestId: data.id,
      status: 'reopened',
    })) {
      if (!progress && (await busyWith(tx, [conversationId])).size === 0)
        await move(tx, id, 'hold', { reason: reason ?? 'Its writer was stopped.' });
    }
  }
}

/** Frees the changes whose orders have ended, however they did. */
export async function endOrders(tx: Records, events: StoredEvent[]): Promise<void> {
  for (const { type, data } of events) {
    if (type !== 'job' || data.status === 'queued') continue;
    // A merge that did not get in is dropped: the commits that it would have brought are safe where they are.
    for (const { id } of data.kind === 'branch' ? await tx.changes.all({ runId: data.id, status: 'verifying' }) : [])
      await move(tx, id, 'discard');
    if (data.kind === 'branch') await tx.changes.updateAll({ runId: data.id }, { order: null });
    if (data.kind !== 'change') continue;
    const { input } = await tx.jobs.get(data.id);
    if (input.kind === 'change') await tx.changes.update(input.changeId, { order: null });
  }
}
