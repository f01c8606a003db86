import type { Conversation, Mail } from '@cadre/protocol';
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

async function stopSelected(
  tx: Records,
  selection: Selection,
  mail: Mail['state'][] = ['waking', 'frozen'],
): Promise<void> {
  await tx.runs.updateAll({ ...selection, status: 'running' }, { status: 'stopping' });
  const silenced = await tx.inbox.updateAll({ ...selection, state: mail }, { state: 'quiet' });
  // Mail leaves no event when it is silenced, and its request may have waited for nothing else.
  await tx.requests.updateAll({ id: silenced.map(({ requestId }) => requestId), settled: false }, { settled: false });
  await tx.approvals.updateAll({ ...selection, status: 'pending' }, { status: 'withdrawn' });
  await tx.jobs.updateAll(
    {
      ...selection,
      kind: ['propose', 'replan', 'capture', 'change', 'install', 'branch', 'attempts'],
      status: 'queued',
    },
    { status: 'failed', outcome: 'Stopped.' },
  );
}

export const INTERRUPTED = { blocked: 'The user interrupted its member.', isInterrupted: true } as const;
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

/** The requests that Stop in a colleague's chat is not about: the user's own cards, and what a budget froze earlier. */
async function sparedBy(records: Records, { id: conversationId, parentId }: Conversation): Promise<Set<string>> {
  if (parentId) return new Set();
  const cards = await records.tasks.all({ teamId: null, assignerId: conversationId, status: OPEN_TASK });
  const own = await records.requests.all({ id: cards.map(({ requestId }) => requestId), conversationId, isCard: true });
  const frozen = await records.requests.all({ conversationId, halted: 'budget', settled: true });
  return new Set([...own, ...frozen].map(({ id }) => id));
}

/** Marks a conversation and all below it as stopped; their owner ends the runs. A member keeps its task. */
export async function stopConversation(tx: Records, conversation: Conversation): Promise<void> {
  const { id, rootId } = conversation;
  await interruptWait(tx, conversation);
  // Otherwise the end of its run does this.
  if (conversation.kind === 'member' && !(await tx.runs.count({ conversationId: id, status: OPEN_RUN })))
    await tx.tasks.updateAll({ conversationId: id, status: 'in_progress', blocked: null }, INTERRUPTED);
  const spared = await sparedBy(tx, conversation);
  const unspared = (rows: { id: string; requestId: string | null }[]): string[] =>
    rows.flatMap((row) => (spared.has(row.requestId ?? '') ? [] : row.id));
  const family = await tx.conversations.all({ rootId });
  const due = new Set(unspared(family));
  const ids = withDescendants(
    [id],
    family.filter((each) => due.has(each.id)),
  );
  await tx.runs.updateAll({ conversationId: ids.slice(1), status: OPEN_RUN }, { stoppedBy: 'parent' });
  await stopSelected(tx, { conversationId: ids }, spared.size > 0 ? ['waking'] : undefined);
  const teamIds = unspared(await tx.teams.all({ leadId: ids, status: LIVE_TEAM }));
  await tx.teams.updateAll({ id: teamIds }, { status: 'ended' });
  await tx.tasks.updateAll({ teamId: teamIds, status: OPEN_TASK }, CANCELLED);
  await tx.tasks.updateAll(
    { id: unspared(await tx.tasks.all({ teamId: null, assignerId: ids, status: OPEN_TASK })) },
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
    (await tx.jobs.count({ requestId, kind: ['propose', 'replan', 'branch', 'attempts'], status: 'queued' }));
  await tx.requests.update(requestId, { publishes: null, ...(atWork > 0 && { halted: 'stopped' }) });
  await stopSelected(tx, { requestId });
  await tx.teams.updateAll({ requestId, status: LIVE_TEAM }, { status: 'ended' });
  await tx.tasks.updateAll({ requestId, status: OPEN_TASK }, CANCELLED);
}

/** Ends a request for good, also one that has halted and could be resumed. */
export async function giveUp(tx: Records, requestId: string): Promise<void> {
  await tx.requests.update(requestId, { halted: 'stopped' });
  await stopRequest(tx, requestId);
}

/** Stops a conversation, all below it, and everything else that its user's messages set off. */
export async function stopWithRequests(tx: Records, conversation: Conversation): Promise<void> {
  for (const { id } of await tx.requests.all({ conversationId: conversation.id, settled: false, isCard: false }))
    await stopRequest(tx, id);
  await stopConversation(tx, conversation);
}
