import {
  CadreError,
  type Change,
  type ChangeAction,
  type GateResult,
  type StoredEvent,
  type Work,
} from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { onAnyBranch, type Piece, type Verdict } from '@cadre/workspace';
import { headline, listed } from '../base/text.ts';
import type { Actor, Commit } from '../requests/actor.ts';
import { branchNameFor } from '../requests/branches.ts';
import { busyWith, leaveNote, post } from '../requests/mail.ts';
import { amend, move } from './change.ts';
import { commitMessage, commitTerms } from './commit-message.ts';
import { gateFor } from './gate.ts';
import { noteNewCommits } from './landed.ts';
import type { Targets } from './targets.ts';
import { gateOutput, redReason, retryFeedback } from './wording.ts';

function workOf({ work, progress, status, reason }: Change): Work {
  if (progress && status === 'held')
    throw new CadreError('conflict', `This work is still in its worktree. Retry it. ${reason ?? ''}`);
  if (!work)
    throw new CadreError('conflict', 'No snapshot of this work exists: an earlier Cadre kept none outside git.');
  return work;
}

/** Its writer and the lead learn what the user did with it, when they next run. */
async function tellOthers(
  tx: Records,
  { conversationId: writerId, requestId, title, files }: Change,
  deed: string,
): Promise<void> {
  const { rootId } = await tx.conversations.get(writerId);
  const text = `The user ${deed} the work on "${title}" (${listed(files, 10)}).`;
  for (const conversationId of new Set([rootId, writerId]))
    await leaveNote(tx, { conversationId, requestId }, { source: 'notice', text });
}

export function refusalIn(verdict: Exclude<Verdict, { kind: 'landed' | 'green' }>): {
  reason: string;
  gate: GateResult | null;
  cure: string;
} {
  if (verdict.kind === 'conflict')
    return {
      reason: `It has conflicts in ${listed(verdict.files)}.`,
      gate: null,
      cure: 'Retry it, and its writer resolves them.',
    };
  const { gate = null } = verdict;
  const reason = verdict.kind === 'red' ? redReason(verdict.gate, verdict.baseline) : verdict.reason;
  return { reason, gate, cure: gate ? `Retry it, or land it without the gate.\n\n${gateOutput(gate, 2000)}` : '' };
}

/** Puts work through its target's queue for the user, with no writer. */
export async function submitForUser(job: Actor, targets: Targets, change: Change, skipGate = false): Promise<Verdict> {
  const { store, conversation, seat, signal, settings } = job;
  const { id, requestId, branch, head, status, gate, merges } = change;
  const work = workOf(change);
  const piece: Piece = {
    id,
    group: requestId,
    work,
    signal,
    isUsers: true,
    // What a merge brings has been committed by people, or has passed the gate as it was.
    mayRedefine: status === 'undone' || gate?.redefined !== undefined || (merges !== null && status === 'verifying'),
    gate: skipGate ? undefined : () => gateFor(targets.around, store.read, conversation, settings()),
    ...(branch ? commitTerms(job, targets, change, work) : { position: onAnyBranch(head) }),
  };
  return seat.wait(targets.outermost(branch).queue.submit(piece, await targets.repository.changedFiles(work)));
}

/** Takes out the attempt that has landed in this one's place, if any has. */
async function displaceRival(job: Actor, targets: Targets, { contestId }: Change): Promise<Change | undefined> {
  const rival = contestId ? await job.store.read.changes.last({ contestId, status: 'landed' }) : undefined;
  if (!rival) return undefined;
  await takeBack(targets, rival);
  const pinned = await targets.repository.pin('held', rival.id, workOf(rival));
  return job.store.write((tx) =>
    move(tx, rival.id, 'shelve', { ...pinned, commit: null, reason: 'The user swapped another attempt in.' }),
  );
}

async function land(job: Actor, targets: Targets, change: Change, skipGate: boolean): Promise<Commit> {
  const rival = await displaceRival(job, targets, change);
  // A swap that fails or is stopped leaves things as they were.
  const restore = async (): Promise<unknown> =>
    rival && submitForUser({ ...job, signal: new AbortController().signal }, targets, rival, true);
  const verdict = await submitForUser(job, targets, change, skipGate).catch((error: unknown) =>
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
  if (halted) await tx.requests.update(requestId, { halted: null });
  await move(tx, id, 'reopen', { rounds: 0, gate: null });
  if (taskId)
    await tx.tasks.updateAll({ id: taskId, conversationId }, { status: 'in_progress', blocked: null, result: null });
  await post(tx, { conversationId, requestId }, { source: 'gate', text: retryFeedback(change, comment) });
  return 'Its writer is trying again.';
}

async function takeBack(targets: Targets, change: Change): Promise<void> {
  const { branch, commit, title, head } = change;
  const work = workOf(change);
  if (work.conflicts) {
    const files = listed(Object.keys(work.conflicts));
    throw new CadreError(
      'conflict',
      `This change cannot be undone: someone else edited the same lines of ${files} while it was being made.`,
    );
  }
  if (branch)
    await targets
      .branch(branch)
      .revert(commit ?? change.id, work, `Revert "${title}"\n\nThis reverts commit ${commit}.`);
  else await targets.repository.undo(work, head ?? '');
}

async function undo(targets: Targets, change: Change): Promise<Commit> {
  await takeBack(targets, change);
  return async (tx) => {
    await move(tx, change.id, 'undo', { reason: null, commit: null });
    await noteNewCommits(tx, change);
    await tellOthers(tx, change, 'undid');
    return 'Undone.';
  };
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

/** The change alone, or all of its request's that are as far along, in the order in which they got there. */
async function piecesOf({ store }: Actor, change: Change, wholeRequest = false): Promise<(Change & { work: Work })[]> {
  const { requestId, status, branch } = change;
  const all = wholeRequest ? await store.read.changes.all({ requestId, status, branch }) : [change];
  return all.sort((a, b) => a.updatedAt - b.updatedAt).map((each) => ({ ...each, work: workOf(each) }));
}

async function commit(
  job: Actor,
  targets: Targets,
  change: Change,
  order: ChangeAction & { action: 'commit' },
): Promise<Commit> {
  const pieces = (await piecesOf(job, change, order.wholeRequest)).filter((piece) => !piece.commit);
  if (pieces.length === 0) throw new CadreError('conflict', 'This work has been committed already.');
  const { branches } = targets.repository;
  const message = order.message?.trim() || (await commitMessage(job, targets, pieces));
  job.signal.throwIfAborted();
  const id = await branches.commitInCheckout(
    pieces.map(({ work }) => work),
    message,
  );
  return async (tx) => {
    await tx.changes.updateAll({ id: pieces.map((piece) => piece.id) }, { commit: id });
    return `Committed as ${id.slice(0, 7)}: ${headline(message)}`;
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
      // A process may have died between the landing and the end of this job.
      return change.status === 'landed' ? 'Landed.' : land(job, targets, change, order.skipGate ?? false);
    case 'retry':
      return (tx) => retry(tx, change, order.comment);
    case 'discard':
      return discard(targets, change);
    case 'undo':
      return undo(targets, change);
    case 'commit':
      return commit(job, targets, change, order);
    case 'branch': {
      const { branches } = targets.repository;
      const name = order.name?.trim() || (await branches.freeName(branchNameFor(change.title)));
      const pieces = await piecesOf(job, change, order.wholeRequest);
      await branches.createWith(
        name,
        pieces.map(({ work, title }) => ({ work, message: title })),
      );
      return `It is on the branch ${name}.`;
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
