import type { Answer, Approval, Change, GateResult, Work } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Actor } from '../requests/actor.ts';
import { askUser } from '../requests/approvals.ts';
import { move } from './change.ts';
import { bringsOtherBranch } from './other-branch.ts';
import type { Targets } from './targets.ts';

/** The uncommitted edits that the work throws away, less those that the writer's own conversation had made. */
export async function thrownAway(
  { store, conversation }: Actor,
  { repository }: Targets,
  work: Work,
  mayHaveReverted: boolean | undefined,
): Promise<string[]> {
  if (work.base === work.tree) return [];
  const family = await store.read.conversations.all({ rootId: conversation.rootId });
  const landed = await store.read.changes.all({ conversationId: family.map(({ id }) => id), status: 'landed' });
  landed.sort((a, b) => a.updatedAt - b.updatedAt);
  const earlier = (path: string): Work[] => landed.flatMap(({ files, work }) => (files.includes(path) && work) || []);
  return repository.thrownAway(work, { earlier, mayHaveReverted });
}

/** Whether the user is asked before green work lands. `--yes` answers for thrown-away edits and another branch's files, and not for a review. */
export async function needsUser({ store, requestId, settings }: Actor, change: Change): Promise<boolean> {
  if (settings().config.agent.landing === 'review') return true;
  return (
    (change.discards.length > 0 || bringsOtherBranch(change)) && !(await store.read.requests.get(requestId)).approveAll
  );
}

/** Waits for the user's verdict on green work. */
export async function review(
  writer: Actor,
  { id, work, files, discards }: Change,
  gate: GateResult | undefined,
): Promise<Answer> {
  await writer.store.write((tx) => move(tx, id, 'offer', { gate: gate ?? null }));
  return askUser(writer, `${id}:${work?.tree}`, {
    kind: 'landing',
    changeId: id,
    files,
    ...(discards.length > 0 && { discards }),
  });
}

export async function pendingReview(records: Records, conversationId: string): Promise<Approval | undefined> {
  return (await records.approvals.all({ conversationId, status: 'pending' })).find(
    ({ question }) => question.kind === 'landing',
  );
}

/** If the same tree comes again, the user is asked again. */
export async function forgetReviews(tx: Records, { id: changeId, conversationId }: Change): Promise<void> {
  for (const { id, key, status } of await tx.approvals.all({ conversationId, status: ['pending', 'answered'] })) {
    if (key.startsWith(`${changeId}:`))
      await tx.approvals.update(id, { key: id, status: status === 'pending' ? 'withdrawn' : status });
  }
}
