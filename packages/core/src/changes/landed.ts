import type { Change, Work } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Landing } from '@cadre/workspace';
import { listed } from '../base/text.ts';
import { branchOf } from '../requests/branches.ts';
import { leaveNote, post } from '../requests/mail.ts';
import { amend, canMove, changeInWorktree, move, openChange } from './change.ts';
import { describeChange } from './wording.ts';

const TOGETHER = 'It passed the checks together with other work.';

/** A landing, with its work as it is pinned. */
export interface Landed extends Landing {
  files: string[];
}

/** Records that work is in its target, and tells those who think that it is not. */
export async function recordLanded(
  tx: Records,
  { piece, work, files, isAlong }: Landed,
  details: Pick<Change, 'gate' | 'head' | 'commit'>,
): Promise<void> {
  const before = await tx.changes.get(piece.id);
  // If its writer has submitted again meanwhile, it gets a verdict of its own.
  if (!canMove(before, 'land') || (isAlong && before.status !== 'held' && before.status !== 'reopened')) return;
  const altered = details.gate?.altered?.filter((path) => files.includes(path)) ?? [];
  const note = `It changes the checks that later work must pass, in ${listed(altered)}.`;
  const change = await move(tx, piece.id, 'land', {
    ...details,
    ...(altered.length > 0 && { notes: [...new Set([...before.notes, note])] }),
    ...(files.length > 0 && { files }),
    work,
    progress: null,
    ref: null,
    reason: isAlong ? TOGETHER : null,
  });
  if (isAlong) await announceLandedAlong(tx, before, change, piece.work);
  if (before.status === 'held') await completeHeldTask(tx, change);
}

async function announceLandedAlong(tx: Records, before: Change, change: Change, submitted: Work): Promise<void> {
  const { conversationId, requestId } = change;
  if (before.status === 'held') {
    const { parentId, title } = await tx.conversations.get(conversationId);
    const text = `The held work of "${title}" has landed after all. ${describeChange(change)}`;
    return post(
      tx,
      { conversationId: parentId ?? conversationId, requestId },
      { source: 'gate', text, conversationId },
    );
  }
  // Only what its writer does from there on is new.
  if (before.progress) await openChange(tx, before, { ...before.progress, base: submitted.tree });
  const text = `The work that you submitted has landed after all. ${TOGETHER} Take back any repair that is no longer needed.`;
  await leaveNote(tx, { conversationId, requestId }, { source: 'gate', text });
}

/** Completes the task that failed only because this work was held. */
async function completeHeldTask(tx: Records, change: Change): Promise<void> {
  const task = change.taskId ? await tx.tasks.find(change.taskId) : undefined;
  if (task?.status !== 'failed') return;
  const { text } = await tx.runs.get(change.runId);
  await tx.tasks.update(task.id, { status: 'completed', result: `${text}\n\n${describeChange(change)}` });
}

/** Whether the request was to open a pull request, and had nothing for one at the time. */
async function owedPullRequest(tx: Records, requestId: string): Promise<'pull-request' | 'offer' | false> {
  const { input } = (await tx.jobs.last({ requestId, kind: 'branch', status: 'done' })) ?? {};
  if (input?.kind !== 'branch' || input.task.kind !== 'publish' || !input.task.opens) return false;
  return input.task.asks ? 'offer' : 'pull-request';
}

/** A branch that has or is owed a pull request is pushed when the request that added to it has ended. */
export async function noteNewCommits(tx: Records, { conversationId, requestId, branch }: Change): Promise<void> {
  if (!branch) return;
  const record = await branchOf(tx, await tx.conversations.get(conversationId));
  if (!record) return;
  const { pullRequest } = await tx.branches.update(record.id, { updatedAt: Date.now() });
  const publishes = pullRequest ? pullRequest.state === 'open' && 'commits' : await owedPullRequest(tx, requestId);
  if (publishes) await tx.requests.updateAll({ id: requestId, publishes: null }, { publishes });
}

/** Records that a child's work is part of its parent's, whose fate it now shares. */
export async function recordMerged(tx: Records, { piece, work, files }: Landed, parentId: string): Promise<void> {
  const { progress } = await tx.changes.get(piece.id);
  await move(tx, piece.id, 'merge', { work, progress: null, ref: null });
  const parent = await changeInWorktree(tx, parentId);
  if (!parent) return;

  const mayHaveReverted = parent.progress.mayHaveReverted || progress?.mayHaveReverted;
  await amend(tx, parent.id, {
    progress: { ...parent.progress, mayHaveReverted },
    files: [...new Set([...parent.files, ...files])],
  });
}
