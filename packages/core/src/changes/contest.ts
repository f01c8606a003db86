import type { Attempt, Change, Contest, Standings } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Actor } from '../requests/actor.ts';
import { requireUnfrozen } from '../requests/budget.ts';
import { isUnderWay } from '../requests/under-way.ts';
import { until } from '../requests/until.ts';
import { amend, move } from './change.ts';

/** The contest that an attempt's work in this request belongs to. */
export async function contestOf(
  records: Records,
  { conversation, requestId }: Pick<Actor, 'conversation' | 'requestId'>,
): Promise<Contest | undefined> {
  if (conversation.kind !== 'attempt') return undefined;
  const contests = await records.contests.all({ conversationId: conversation.parentId ?? '', requestId });
  return contests.find(({ attempts }) => attempts.includes(conversation.id));
}

/** Enters green work, and waits for its rivals and the judge. True if it is the chosen one. */
export async function compete(
  { store, conversation, requestId, seat, signal }: Actor,
  changeId: string,
  contestId: string,
): Promise<boolean> {
  await store.write(async (tx) => {
    const { green, isDecided } = await tx.contests.get(contestId);
    await tx.contests.update(contestId, { green: { [conversation.id]: Date.now(), ...green } });
    if (!isDecided) await amend(tx, changeId, { awaits: 'rivals' });
  });
  const decided = async (): Promise<Contest | undefined> => {
    const contest = await store.read.contests.last({ id: contestId, isDecided: true });
    if (!contest) await requireUnfrozen(store.read, requestId);
    return contest;
  };
  const { chosen } = await seat.wait(until(store, ['contest', 'request'], decided, signal));
  await store.write((tx) => amend(tx, changeId, { awaits: null }));
  return chosen === conversation.id;
}

/** The held work of all attempts but one becomes an alternative, which asks nothing of the user. */
export async function shelveAllBut(tx: Records, contestId: string, kept: string | null | undefined): Promise<void> {
  for (const { id, conversationId, progress } of await tx.changes.all({ contestId, status: 'held', order: null }))
    if (conversationId !== kept && !progress) await move(tx, id, 'shelve');
}

export async function recordUsersChoice(tx: Records, { contestId, conversationId }: Change): Promise<void> {
  const contest = await tx.contests.find(contestId ?? '');
  if (!contest || contest.chosen === conversationId) return;
  await tx.contests.update(contest.id, { chosen: conversationId, isDecided: true, reason: 'You chose it.' });
  await shelveAllBut(tx, contest.id, conversationId);
}

export async function hasRivalAtWork(records: Records, { contestId, conversationId: own }: Change): Promise<boolean> {
  const { attempts = [], requestId = '' } = (await records.contests.find(contestId ?? '')) ?? {};
  for (const conversationId of attempts)
    if (conversationId !== own && (await isUnderWay(records, { conversationId, requestId }))) return true;
  return false;
}

/** After a Stop, or when none was green, no judge is left to choose the one that the user retries. */
export async function chooseIfUnopposed(tx: Records, change: Change): Promise<void> {
  const contest = await tx.contests.find(change.contestId ?? '');
  if (!contest || contest.chosen || (await hasRivalAtWork(tx, change))) return;
  await recordUsersChoice(tx, change);
}

async function standingsOf(records: Records, { green, chosen, ...contest }: Contest): Promise<Standings> {
  const { id: contestId, attempts: ids, requestId } = contest;
  const conversations = await records.conversations.all({ id: ids });
  const runs = await records.runs.all({ conversationId: ids, requestId });
  const changes = await records.changes.all({ contestId });
  const spent = await records.spending.byConversation(ids);
  const attempts = conversations.map(({ id, pickedModel }): Attempt => {
    const isOwn = ({ conversationId }: { conversationId: string }): boolean => conversationId === id;
    const last = runs.findLast(isOwn);
    return {
      conversationId: id,
      model: last?.model ? `${last.provider}/${last.model}` : pickedModel,
      changeId: changes.findLast(isOwn)?.id ?? null,
      isGreen: id in green,
      isChosen: id === chosen,
      costUsd: spent.find(isOwn)?.costUsd ?? 0,
      startedAt: runs.find(isOwn)?.startedAt ?? null,
      endedAt: green[id] ?? last?.endedAt ?? null,
    };
  });
  return { ...contest, attempts };
}

export async function standingsWhere(
  records: Records,
  where: Parameters<Records['contests']['all']>[0],
): Promise<Standings[]> {
  return Promise.all((await records.contests.all(where)).map((contest) => standingsOf(records, contest)));
}
