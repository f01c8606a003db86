import type { Conversation, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { post } from './mail.ts';
import { LIVE_TEAM, OPEN_RUN, OPEN_TASK } from './states.ts';
import { isUnderWay } from './under-way.ts';

function withDescendants(ids: string[], family: Conversation[]): string[] {
  const found = new Set(ids);
  // Children are younger than their parents, so one pass in order of age finds them all.
  for (const { id, parentId } of family) if (parentId && found.has(parentId)) found.add(id);
  return [...found];
}

type Selection = { conversationId: string[] } | { requestId: string };

async function stopSelected(tx: Records, selection: Selection): Promise<void> {
  await tx.runs.updateAll({ ...selection, status: 'running' }, { status: 'stopping' });
  const silenced = await tx.inbox.updateAll({ ...selection, state: ['waking', 'frozen'] }, { state: 'quiet' });
  // Mail leaves no event when it is silenced, and its request may have waited for nothing else.
  await tx.requests.updateAll({ id: silenced.map(({ requestId }) => requestId), settled: false }, { settled: false });
  await tx.approvals.updateAll({ ...selection, status: 'pending' }, { status: 'withdrawn' });
  await tx.jobs.updateAll(
    { ...selection, kind: ['propose', 'replan', 'capture', 'change', 'install'], status: 'queued' },
    { status: 'failed', outcome: 'Stopped.' },
  );
}

const CANCELLED = { status: 'cancelled', result: 'It was stopped.' } as const;

/** A specialist or sub-conversation that only waits for work of its own has no open run to stop, yet has not finished. */
async function interruptWait(tx: Records, { id, kind, parentId, title }: Conversation): Promise<void> {
  const last = kind === 'specialist' || kind === 'sub' ? await tx.runs.last({ conversationId: id }) : undefined;
  if (last?.status !== 'completed' || !(await isUnderWay(tx, last))) return;
  await tx.runs.update(last.id, { status: 'interrupted' });
  if (kind !== 'sub' || !parentId) return;
  const text = `The user stopped the sub-conversation "${title}".`;
  await post(
    tx,
    { conversationId: parentId, requestId: last.requestId },
    { source: 'result', conversationId: id, text },
  );
}

/** The user's own open cards, on which this conversation only reports. */
async function usersCards(tx: Records, assignerId: string): Promise<Task[]> {
  const cards = await tx.tasks.all({ teamId: null, assignerId, status: OPEN_TASK });
  const own = await tx.requests.all({
    id: cards.map(({ requestId }) => requestId),
    conversationId: assignerId,
    isCard: true,
  });
  return cards.filter(({ requestId }) => own.some(({ id }) => id === requestId));
}

/** Marks a conversation and all below it as stopped, but for the user's cards; their owner ends the runs. A member keeps its task. */
export async function stopConversation(tx: Records, conversation: Conversation): Promise<void> {
  const { id, rootId } = conversation;
  await interruptWait(tx, conversation);
  const spared = await usersCards(tx, id);
  const family = await tx.conversations.all({ rootId });
  const ids = withDescendants(
    [id],
    family.filter((each) => !spared.some(({ conversationId }) => conversationId === each.id)),
  );
  await tx.runs.updateAll({ conversationId: ids.slice(1), status: OPEN_RUN }, { stoppedBy: 'parent' });
  await stopSelected(tx, { conversationId: ids });
  const teams = await tx.teams.updateAll({ leadId: ids, status: LIVE_TEAM }, { status: 'ended' });
  await tx.tasks.updateAll({ teamId: teams.map((team) => team.id), status: OPEN_TASK }, CANCELLED);
  const assigned = await tx.tasks.all({ teamId: null, assignerId: ids, status: OPEN_TASK });
  await tx.tasks.updateAll(
    { id: assigned.flatMap((card) => (spared.some((each) => each.id === card.id) ? [] : card.id)) },
    CANCELLED,
  );
  const cards = await tx.tasks.updateAll({ teamId: null, conversationId: id, status: OPEN_TASK }, CANCELLED);
  for (const { assignerId, requestId, label, title } of cards) {
    const text = `The user stopped task ${label} (${title}). Cards that depend on it will not run.`;
    await post(tx, { conversationId: assignerId, requestId }, { source: 'result', conversationId: id, text });
  }
}

/** Stops all that a request has set off, handoffs included. One whose work was done keeps its outcome. */
export async function stopRequest(tx: Records, requestId: string): Promise<void> {
  const atWork =
    (await tx.runs.count({ requestId, status: OPEN_RUN })) +
    (await tx.inbox.count({ requestId, state: 'waking' })) +
    (await tx.tasks.count({ requestId, status: OPEN_TASK })) +
    (await tx.jobs.count({ requestId, kind: ['propose', 'replan'], status: 'queued' }));
  if (atWork) await tx.requests.update(requestId, { halted: 'stopped' });
  await stopSelected(tx, { requestId });
  await tx.teams.updateAll({ requestId, status: LIVE_TEAM }, { status: 'ended' });
  await tx.tasks.updateAll({ requestId, status: OPEN_TASK }, CANCELLED);
}
