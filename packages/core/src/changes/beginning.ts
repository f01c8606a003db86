import type { Change } from '@cadre/protocol';
import { CadreError } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Actor } from '../requests/actor.ts';
import { currentTask } from '../requests/states.ts';
import type { InWorktree } from './change.ts';
import { isInWorktree, move, openChange, progressFrom, unsettled } from './change.ts';
import type { Targets } from './targets.ts';

/** What a writer has under way, or else its held work, unless that belongs to another task than it has now. */
export async function workToGoOnFrom(records: Records, conversationId: string): Promise<Change | undefined> {
  const changes = await unsettled(records, conversationId);
  const task = changes.length > 0 ? await currentTask(records, conversationId) : undefined;
  const isFree = ({ work, order, status, taskId }: Change): boolean =>
    work !== null && order === null && (status === 'reopened' || !task || taskId === task.id);
  return changes.findLast(isInWorktree) ?? changes.findLast(isFree);
}

/** The change that a writer works on: the one that it has, its held work on the target as it is now, or a new one. */
export async function beginChange(writer: Actor, targets: Targets, isOnlyRead: boolean): Promise<InWorktree> {
  const { store, conversation, requestId, id: runId } = writer;
  const earlier = await workToGoOnFrom(store.read, conversation.id);
  if (isInWorktree(earlier) && earlier.status !== 'held') return earlier;
  const owner = isOnlyRead ? {} : { requestId, runId, ...(earlier?.runId !== runId && { rounds: 0 }) };
  if (isInWorktree(earlier))
    return store.write((tx) => move(tx, earlier.id, 'reopen', { requestId, runId })) as Promise<InWorktree>;

  const { repository } = targets;
  const target = (await targets.parentOf(conversation, requestId)) ?? targets.checkout;
  const head = await repository.position();
  // Ignored files that the held work changes are in no snapshot unless they are named.
  const base = await target.snapshot(earlier?.files);
  const work = earlier?.work ? await repository.rebase(earlier.work, base) : { base, tree: base };
  return store.write(async (tx) => {
    if (earlier && (await workToGoOnFrom(tx, conversation.id))?.id !== earlier.id) {
      throw new CadreError('conflict', 'The user is dealing with your earlier work. Try again.');
    }
    const progress = { ...progressFrom(work, earlier?.files ?? []), isOnlyRead };
    if (earlier) return { ...(await move(tx, earlier.id, 'reopen', { ...owner, work, head, progress })), progress };
    const task = await currentTask(tx, conversation.id);
    // A delegated conversation is named after its brief; a colleague's work is named after the request.
    const title =
      task?.title ?? (conversation.parentId ? conversation.title : (await tx.requests.get(requestId)).title);
    const origin = { requestId, runId, head, title, taskId: task?.id ?? null, conversationId: conversation.id };
    const change = await openChange(
      tx,
      { ...origin, agent: conversation.agentId, project: conversation.project },
      { ...progress, isOnlyRead: false },
    );
    return change as InWorktree;
  });
}
