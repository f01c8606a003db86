import { CadreError, type Change, type Conversation } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { obstacleBetween } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { currentTask } from '../requests/states.ts';
import { type Details, isInWorktree, move, openChange, progressFrom, unsettled } from './change.ts';
import { contestOf } from './contest.ts';

import type { Targets } from './targets.ts';

/** What a writer has under way, or else its held work, unless that belongs to another task, a cleared thread or another branch. */
export async function workToGoOnFrom(
  records: Records,
  { id: conversationId, branch }: Conversation,
  position: () => Promise<string>,
): Promise<Change | undefined> {
  const changes = (await unsettled(records, conversationId)).filter((change) => change.branch === branch);
  if (changes.length === 0) return undefined;
  const task = await currentTask(records, conversationId);
  const clearedAt = await records.journal.clearedAt(conversationId);
  const now = await position();
  const isDue = ({ taskId, updatedAt, head }: Change): boolean =>
    (task ? taskId === task.id : updatedAt > clearedAt) && !obstacleBetween(head ?? '', now);
  const isFree = (change: Change): boolean =>
    change.work !== null && change.order === null && (change.status === 'reopened' || isDue(change));
  return changes.findLast(isInWorktree) ?? changes.findLast(isFree);
}

/** What held work gets when a run goes on with it. */
export function takenOverBy({ id: runId, requestId }: Actor, held: Change): Details {
  return { requestId, runId, gate: null, rounds: held.runId === runId ? held.rounds : 0 };
}

/** The change that a writer works on: the one that it has, its held work on the target as it is now, or a new one. */
export async function beginChange(writer: Actor, targets: Targets, isOnlyRead: boolean): Promise<Change> {
  const { store, conversation, requestId, id: runId } = writer;
  const { repository } = targets;
  const head = await targets.positionFor(conversation);
  const held = await workToGoOnFrom(store.read, conversation, async () => head);
  if (held?.progress && held.status !== 'held') return held;
  if (held?.progress) return store.write((tx) => move(tx, held.id, 'reopen', takenOverBy(writer, held)));

  // Ignored files that the held work changes are in no snapshot unless they are named.
  const base = await (await targets.targetOf(writer)).snapshot(held?.files);
  const work = held?.work ? await repository.rebase(held.work, base) : { base, tree: base };
  const progress = {
    ...progressFrom(work),
    written: held?.files ?? [],
    ...(held?.discards.length && { mayHaveReverted: true }),
  };
  return store.write(async (tx) => {
    if (held && (await workToGoOnFrom(tx, conversation, async () => head))?.id === held.id) {
      const owner = !isOnlyRead && takenOverBy(writer, held);
      return move(tx, held.id, 'reopen', { ...owner, head, progress: { ...progress, isOnlyRead } });
    }
    if (held) throw new CadreError('conflict', 'The user is dealing with your earlier work. Try again.');
    const { id: conversationId, agentId: agent, project, parentId, branch } = conversation;
    const task = await currentTask(tx, conversationId);
    // A delegated conversation is named after its brief; a colleague's work is named after the request.
    const title = task?.title ?? (parentId ? conversation : await tx.requests.get(requestId)).title;
    return openChange(
      tx,
      {
        requestId,
        runId,
        conversationId,
        agent,
        project,
        head,
        branch,
        title,
        taskId: task?.id ?? null,
        contestId: (await contestOf(tx, writer))?.id,
      },
      progress,
    );
  });
}
