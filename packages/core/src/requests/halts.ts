import type { BudgetConfig, Change, Conversation, Halt, Request, Run } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { raisesFor } from './budget.ts';
import { isUnderWay } from './under-way.ts';

/** How far back a conversation's requests can be resumed. */
export const RECENT_REQUESTS = 50;

/** The delegated runs that failed, and whose caller has since neither delegated again nor landed work. */
export function unmended(runs: Run[], conversations: Conversation[], changes: Change[]): Run[] {
  const parents = new Map(conversations.map(({ id, parentId }) => [id, parentId]));
  const kinds = new Map(conversations.map(({ id, kind }) => [id, kind]));
  // A failed review shows as held work, and one attempt that completes makes up for the others.
  const hasGoodAttempt = runs.some(
    ({ conversationId, status }) => kinds.get(conversationId) === 'attempt' && status === 'completed',
  );
  return runs.filter(({ conversationId, status, endedAt }) => {
    if (kinds.get(conversationId) === 'reviewer' || (kinds.get(conversationId) === 'attempt' && hasGoodAttempt))
      return false;
    const caller = parents.get(conversationId);
    if (!caller || status !== 'failed' || !endedAt) return false;
    const hasDelegated = runs.some((run) => parents.get(run.conversationId) === caller && run.startedAt > endedAt);
    const hasLanded = changes.some(
      (change) =>
        change.conversationId === caller && change.updatedAt >= endedAt && ['landed', 'merged'].includes(change.status),
    );
    return !hasDelegated && !hasLanded;
  });
}

/** The failed runs that resuming a conversation takes up: its own, or all if the request began there. */
export async function failedRuns(records: Records, request: Request, conversationId: string): Promise<Run[]> {
  const runs = await records.runs.all({ requestId: request.id });
  const conversations = await records.conversations.all({ id: [...new Set(runs.map((run) => run.conversationId))] });
  const tasks = await records.tasks.all({ requestId: request.id, status: 'failed' });
  const leaders = conversations.filter(({ id, parentId }) => !parentId || id === request.conversationId);
  const workers = conversations.filter(({ id }) => tasks.some((task) => task.conversationId === id));
  const helpers = conversations.filter(({ kind }) => kind === 'specialist' || kind === 'sub');
  const failedIn = (group: Conversation[], among = runs): Run[] =>
    // A hook would only stop it again.
    among.filter(
      (run) => run.error && run.error.code !== 'hook-blocked' && group.some(({ id }) => id === run.conversationId),
    );
  const own = failedIn([...leaders, ...conversations.filter(({ kind }) => kind === 'attempt' && request.error)]);
  // A caller that goes on has been told of its specialist's failure, and decides what to do.
  const delegated =
    own.length > 0
      ? []
      : failedIn(helpers, unmended(runs, conversations, await records.changes.all({ requestId: request.id })));
  const all = [...failedIn(workers), ...delegated, ...own];
  return conversationId === request.conversationId ? all : all.filter((run) => run.conversationId === conversationId);
}

/** Why a request does not go on in a conversation, if resuming could make it. */
export async function haltIn(
  records: Records,
  request: Request,
  conversationId: string,
  budget: () => BudgetConfig,
): Promise<Halt | undefined> {
  const { id: requestId, title, halted, settled } = request;
  const isOrigin = conversationId === request.conversationId;
  if (halted === 'stopped' || ((isOrigin || halted) && !settled)) return undefined;
  if (halted && !isOrigin && !(await isUnderWay(records, { conversationId, requestId }))) return undefined;
  const error =
    ((isOrigin || halted) && request.error) || (await failedRuns(records, request, conversationId)).at(-1)?.error;
  if (!error || error.code === 'hook-blocked') return undefined;
  return { requestId, conversationId, title, error, raises: halted ? await raisesFor(records, request, budget()) : [] };
}

/** Those of these requests in which something has failed. Most have nothing, and cost no query of their own. */
export async function troubled(records: Records, requests: Request[]): Promise<Request[]> {
  const failed = await records.runs.all({ requestId: requests.map(({ id }) => id), status: 'failed' });
  return requests.filter(({ id, error }) => error || failed.some(({ requestId }) => requestId === id));
}

/** All that can be resumed in a conversation, latest first. */
export async function haltsOf(
  records: Records,
  conversation: Conversation,
  budget: () => BudgetConfig,
): Promise<Halt[]> {
  const { id: conversationId, requestId } = conversation;
  const requests = [
    ...(await records.requests.latest({ conversationId }, RECENT_REQUESTS)),
    ...(await records.requests.all({ conversationId, halted: 'budget' })),
    ...(await records.requests.all({ id: requestId ?? '' })),
  ].sort((a, b) => (a.id < b.id ? 1 : -1));
  const halts: Halt[] = [];
  for (const request of await troubled(records, [...new Map(requests.map((each) => [each.id, each])).values()])) {
    const halt = await haltIn(records, request, conversationId, budget);
    if (halt) halts.push(halt);
  }
  return halts;
}

/** What each conversation needs the user for: the failure of its latest request, or else any that a budget froze. */
export async function presentHalts(
  records: Records,
  conversations: Conversation[],
  budget: () => BudgetConfig,
): Promise<Map<string, Halt>> {
  const latest = await troubled(
    records,
    await records.requests.all({ id: conversations.flatMap(({ requestId }) => requestId ?? []) }),
  );
  const frozen = (await records.requests.all({ halted: 'budget' })).reverse();
  const halts = new Map<string, Halt>();
  for (const { id, requestId } of conversations) {
    for (const request of [
      ...latest.filter((each) => each.id === requestId),
      ...frozen.filter((each) => each.conversationId === id),
    ]) {
      const halt = halts.get(id) ?? (await haltIn(records, request, id, budget));
      if (halt) halts.set(id, halt);
    }
  }
  return halts;
}
