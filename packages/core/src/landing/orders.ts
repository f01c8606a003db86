import { CadreError, type Change, type ChangeAction, type Work } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { busyWith, leaveNote, post } from '../run/mail.ts';
import { isTrusted } from '../safety/trust.ts';
import type { Actor, Commit } from '../site/actor.ts';
import { clearRedCheckout, completeHeldTask, pinLanded, recordLandedAlong, updateChange } from './changes.ts';
import { gateFor, gateOutput, summariseGate } from './gate.ts';

const ALLOWED: Record<ChangeAction['action'], Change['status'][]> = {
  land: ['held', 'undone'],
  retry: ['held'],
  discard: ['held'],
  branch: ['held', 'landed', 'review', 'undone', 'discarded'],
  undo: ['landed'],
};

export function requireAllowed({ status }: Change, { action }: ChangeAction): void {
  if (ALLOWED[action].includes(status)) return;
  throw new CadreError(
    'conflict',
    `This work is ${status}; ${action} is for work that is ${ALLOWED[action].join(' or ')}.`,
  );
}

async function workOf({ services }: Actor, change: Change): Promise<Work> {
  if (await services.store.read.drafts.count({ changeId: change.id })) {
    throw new CadreError('conflict', `This work is still in its worktree. Retry it. ${change.reason ?? ''}`);
  }
  if (!change.work)
    throw new CadreError('conflict', 'No snapshot of this work exists: Cadre keeps them only in git repositories.');
  return change.work;
}

/** The lead of the work learns what the user did with it, when it next runs. */
async function tellRoot(tx: Records, { conversationId, requestId, title }: Change, deed: string): Promise<void> {
  const { rootId } = await tx.conversations.get(conversationId);
  await leaveNote(
    tx,
    { conversationId: rootId, requestId },
    { source: 'notice', text: `The user ${deed} the work on "${title}".` },
  );
}

async function land(job: Actor, change: Change, skipGate: boolean): Promise<Commit> {
  const { services, site, conversation, presence } = job;
  const settings = services.settingsAt(conversation);
  if (!skipGate && !(await isTrusted(services.store.read, change.project, settings))) {
    throw new CadreError(
      'not-trusted',
      'The project’s commands are not trusted, so its gate cannot run. Review them with `cadre trust`.',
    );
  }
  const piece = {
    id: change.id,
    group: change.requestId,
    signal: job.signal,
    work: await workOf(job, change),
    gate: skipGate ? undefined : await gateFor(job, settings),
  };
  const verdict = await presence.wait(site.desks.checkout.submit(piece));
  if (verdict.kind === 'conflict') {
    throw new CadreError(
      'conflict',
      `It conflicts with the checkout in ${verdict.files.join(', ')}. Retry it, and its writer resolves that.`,
    );
  }
  if (verdict.kind === 'blocked') throw new CadreError('conflict', verdict.reason);
  if (verdict.kind === 'red') {
    await services.store.write((tx) => updateChange(tx, change.id, { gate: verdict.gate }));
    throw new CadreError(
      'verify-failed',
      `${summariseGate(verdict.gate)} Retry it, or land it without the gate.\n\n${gateOutput(verdict.gate, 2000)}`,
    );
  }
  const along = verdict.kind === 'landed' ? verdict.along : [];
  await pinLanded(site, [piece, ...along]);
  return async (tx) => {
    const landed = await updateChange(tx, change.id, {
      status: 'landed',
      ref: null,
      reason: null,
      gate: verdict.gate ?? null,
    });
    for (const sibling of along) await recordLandedAlong(tx, sibling, verdict.gate);
    await clearRedCheckout(tx, change.requestId, verdict.gate);
    await tellRoot(tx, change, 'landed');
    await completeHeldTask(tx, landed);
    return 'Landed.';
  };
}

async function retry(tx: Records, change: Change, comment: string | undefined): Promise<string> {
  const { id, conversationId, requestId, taskId, reason, gate } = change;
  if ((await busyWith(tx, [conversationId])).size > 0)
    throw new CadreError('conflict', 'Its writer is busy. Retry when it has finished.');
  const { halted } = await tx.requests.get(requestId);
  if (halted === 'budget')
    throw new CadreError('conflict', 'Its request has spent its budget. Raise that and resume, and the work goes on.');
  if (halted) await tx.requests.update(requestId, { halted: null });
  await updateChange(tx, id, { status: 'reopened', rounds: 0, gate: null });
  if (taskId)
    await tx.tasks.updateAll({ id: taskId, conversationId }, { status: 'in_progress', blocked: null, result: null });
  const lines = [
    `Your work was held: ${reason}`,
    'The user wants you to try again. Your workspace holds that work on the latest state of the project, with markers wherever they conflict.',
    comment && `They say: ${comment}`,
    gate && gateOutput(gate),
  ];
  await post(tx, { conversationId, requestId }, { source: 'gate', text: lines.filter(Boolean).join('\n\n') });
  return 'Its writer is trying again.';
}

async function undo(job: Actor, change: Change): Promise<Commit> {
  const work = await workOf(job, change);
  if (work.conflicts) {
    const files = Object.keys(work.conflicts).join(', ');
    throw new CadreError(
      'conflict',
      `This change cannot be undone: someone else edited the same lines of ${files} while it was being made.`,
    );
  }
  if (work.base === work.tree)
    throw new CadreError('conflict', 'No change in the checkout can be told to be this work’s. See `git status`.');
  const desk = job.site.desks.checkout;
  const release = await job.presence.wait(desk.hold(job.signal));
  await desk.repository.undo(work).finally(release);
  return async (tx) => {
    await updateChange(tx, change.id, { status: 'undone' });
    await tellRoot(tx, change, 'undid');
    return 'Undone.';
  };
}

/** Discarded work stays pinned for as long as landed work does, in case that was a mistake. */
async function discard(job: Actor, change: Change): Promise<Commit> {
  await job.site.desks.checkout.repository.keep('landed', change.id, await workOf(job, change));
  return async (tx) => {
    await updateChange(tx, change.id, { status: 'discarded', ref: null });
    await tellRoot(tx, change, 'discarded');
    return 'Discarded.';
  };
}

/** Does what the user asked for with a piece of work. It runs with the checkout's owner, whichever process was asked. */
export async function carryOut(job: Actor, changeId: string, order: ChangeAction): Promise<string | Commit> {
  const change = await job.services.store.read.changes.get(changeId);
  requireAllowed(change, order);
  switch (order.action) {
    case 'land':
      return land(job, change, order.skipGate ?? false);
    case 'retry':
      return (tx) => retry(tx, change, order.comment);
    case 'discard':
      return discard(job, change);
    case 'undo':
      return undo(job, change);
    case 'branch': {
      const name = order.name ?? `cadre/${change.id}`;
      await job.site.desks.checkout.repository.branch(name, await workOf(job, change), change.title);
      return `It is on the branch ${name}.`;
    }
  }
}
