import type { Contest } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Actor } from '../requests/actor.ts';
import { requireUnfrozen } from '../requests/budget.ts';
import { until } from '../requests/until.ts';

/** The contest that an attempt's work in this request belongs to. */
export async function contestOf(
  records: Records,
  { conversation, requestId }: Pick<Actor, 'conversation' | 'requestId'>,
): Promise<Contest | undefined> {
  if (conversation.kind !== 'attempt') return undefined;
  const contests = await records.contests.all({ conversationId: conversation.parentId ?? '', requestId });
  return contests.find(({ attempts }) => attempts.includes(conversation.id));
}

/** Enters green work, and waits for its rivals and the judge. True unless another was chosen. */
export async function compete(
  { store, conversation, requestId, seat, signal }: Actor,
  contestId: string,
): Promise<boolean> {
  await store.write(async (tx) => {
    const { green } = await tx.contests.get(contestId);
    await tx.contests.update(contestId, { green: [...new Set([...green, conversation.id])] });
  });
  const decided = async (): Promise<Contest | undefined> => {
    const contest = await store.read.contests.last({ id: contestId, isDecided: true });
    if (!contest) await requireUnfrozen(store.read, requestId);
    return contest;
  };
  const { chosen } = await seat.wait(until(store, ['contest', 'request'], decided, signal));
  return chosen === null || chosen === conversation.id;
}
