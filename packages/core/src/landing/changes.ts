import type { Change, GateResult } from '@cadre/protocol';
import type { Draft, Records } from '@cadre/store';
import type { Piece } from '@cadre/workspace';
import { advance } from '../run/advance.ts';
import { leaveNote, post } from '../run/mail.ts';
import type { Actor } from '../site/actor.ts';
import type { Site } from '../site/site.ts';
import { currentTask } from '../team/tasks.ts';
import { failedChecks, gateOutput } from './gate.ts';

const MAX_FILES_NAMED = 30;

export function updateChange(tx: Records, id: string, patch: Partial<Change>): Promise<Change> {
  return tx.changes.update(id, { ...patch, updatedAt: Date.now() });
}

/** Records the state of a writer's work; the first time, that makes it a change that the user can see. */
export async function saveChange(
  tx: Records,
  writer: Actor,
  { changeId: id, head }: Draft,
  patch: Partial<Change>,
): Promise<Change> {
  if (await tx.changes.find(id)) return updateChange(tx, id, { ...patch, head, runId: writer.id });
  const { conversation } = writer;
  const task = await currentTask(tx, conversation.id);
  const now = Date.now();
  return tx.changes.add({
    id,
    requestId: writer.requestId,
    conversationId: conversation.id,
    runId: writer.id,
    taskId: task?.id ?? null,
    agent: conversation.agentId,
    title: task?.title ?? (await titleOfWork(tx, writer)),
    project: conversation.project,
    status: 'verifying',
    files: [],
    work: null,
    head,
    ref: null,
    reason: null,
    gate: null,
    rounds: 0,
    unfinished: false,
    createdAt: now,
    updatedAt: now,
    ...patch,
  });
}

/** A delegated conversation is named after its brief; a colleague's work is named after the request. */
async function titleOfWork(tx: Records, { conversation, requestId }: Actor): Promise<string> {
  return conversation.parentId ? conversation.title : (await tx.requests.get(requestId)).title;
}

/** Held work that its writer goes on with: what the user retries, or what it broke off on the task that it still has. */
export async function workToTakeUp(records: Records, conversationId: string): Promise<Change | undefined> {
  const earlier = await records.changes.all({ conversationId, status: ['reopened', 'held'] });
  const task = earlier.length > 0 ? await currentTask(records, conversationId) : undefined;
  return earlier.findLast(
    ({ status, taskId, work, gate }) => work && (status === 'reopened' || (taskId === task?.id && !gate)),
  );
}

export function describeChange({ id, status, files, ref, reason, gate, unfinished }: Change): string {
  const more = files.length > MAX_FILES_NAMED ? ` and ${files.length - MAX_FILES_NAMED} more` : '';
  const names = files.slice(0, MAX_FILES_NAMED).join(', ') + more;
  const output = gate && gate.status !== 'green' ? `\n${gateOutput(gate, 2000)}` : '';
  if (status === 'merged') return `Changed in your workspace: ${names}.${unfinished ? ` ${reason}` : ''}`;
  if (status === 'discarded') return 'It took its edits back, so nothing changed.';
  if (unfinished) return `Left in the project: ${names}. ${reason}${output}`;
  if (status === 'landed')
    return `Landed in the project: ${names}. ${reason ?? (gate ? 'The checks passed.' : 'No checks ran.')}${output}`;
  return `NOT landed: its work on ${names} is held${ref ? ` at ${ref}` : ''}. ${reason} \
The user can land, retry or discard it (cadre changes show ${id}).${output}`;
}

/** A checkout is no longer red once the checks that it failed have passed, whoever mended it. */
export async function clearRedCheckout(tx: Records, requestId: string, gate: GateResult | undefined): Promise<void> {
  if (!gate || (await tx.requests.get(requestId)).error?.code !== 'verify-failed') return;
  const left = (await tx.changes.all({ requestId, status: 'landed' })).flatMap((change) =>
    change.gate ? failedChecks(change.gate) : [],
  );
  const hasPassed = (name: string): boolean =>
    gate.checks.some((check) => check.name === name && check.status === 'passed');
  if (left.every(({ name }) => hasPassed(name))) await tx.requests.update(requestId, { error: null });
}

/** Completes the task that failed only because this work was held. */
export async function completeHeldTask(tx: Records, change: Change): Promise<void> {
  const task = change.taskId ? await tx.tasks.find(change.taskId) : undefined;
  if (task?.status !== 'failed') return;
  const { text } = await tx.runs.get(change.runId);
  await tx.tasks.update(task.id, { status: 'completed', result: `${text}\n\n${describeChange(change)}` });
  await advance(tx, await tx.conversations.get(change.conversationId), change.requestId);
}

/** Records work that was red alone and has landed together with a sibling's, and tells those who think that it has not. */
export async function recordLandedAlong(tx: Records, { id, work }: Piece, gate: GateResult | undefined): Promise<void> {
  const { status, conversationId, requestId } = await tx.changes.get(id);
  // Its writer has submitted again meanwhile, and gets a verdict of its own.
  if (status !== 'held' && status !== 'reopened') return;
  const reason = 'It passed the checks together with other work.';
  const change = await updateChange(tx, id, { status: 'landed', work, ref: null, reason, gate: gate ?? null });
  const { parentId, title } = await tx.conversations.get(conversationId);
  if (status === 'reopened') {
    const text = `The work that you submitted has landed after all. ${reason} Take back any repair that is no longer needed.`;
    return leaveNote(tx, { conversationId, requestId }, { source: 'gate', text });
  }
  const text = `The held work of "${title}" has landed after all. ${describeChange(change)}`;
  await post(tx, { conversationId: parentId ?? conversationId, requestId }, { source: 'gate', text, conversationId });
  await completeHeldTask(tx, change);
}

/** Landed work stays pinned for a time, for its diff and for undo. A failure here loses nothing: an older ref still holds it. */
export async function pinLanded(site: Site, pieces: Pick<Piece, 'id' | 'work'>[]): Promise<void> {
  await site.chore('pinning landed work', async () => {
    for (const { id, work } of pieces) await site.repository?.keep('landed', id, work);
  });
}
