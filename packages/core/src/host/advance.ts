import type { Conversation, StoredEvent, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { hasEditsUnderWay } from '../changes/change.ts';
import { endOrders, holdUnclaimed } from '../changes/orders/carry-out.ts';
import { queuePublishing } from '../forge/publish.ts';
import { queueTidying } from '../forge/upkeep.ts';
import { LIVE_TEAM, OPEN_RUN } from '../requests/states.ts';
import { advanceTeam } from '../team/dispatch.ts';
import { graphOf, handOver } from '../team/tasks.ts';

/** Starts the project's cards that can run. Gives the cards that it found pending, and those that still wait for a chance. */
async function advanceCards(tx: Records, project: string): Promise<{ found: Task[]; waiting: Task[] }> {
  const found = await tx.tasks.all({ project, teamId: null, status: 'pending' });
  const graph = await graphOf(tx, found);
  const assigned = found.filter((card) => card.conversationId !== null);
  for (const card of graph.readyAmong(assigned)) {
    if (await hasEditsUnderWay(tx, card.assignerId)) continue;
    await handOver(tx, card, graph, {
      conversationId: card.conversationId as string,
      agentId: card.agentId,
      member: null,
    });
  }
  // Behind a card that nobody has been given, or that a budget froze, a card may wait for ever; that keeps no request open.
  const frozen = assigned.length > 0 ? (await tx.requests.all({ halted: 'budget' })).map(({ id }) => id) : [];
  const canStart = (task: Task): boolean =>
    task.status === 'completed' ||
    (!frozen.includes(task.requestId) &&
      (task.teamId ?? task.conversationId) !== null &&
      graph.dependenciesOf(task).every(canStart));
  return { found, waiting: assigned.filter((card) => !graph.isReady(card) && graph.isOpen(card) && canStart(card)) };
}

async function settleIfDone(tx: Records, requestId: string, hasWaitingCards: boolean): Promise<void> {
  if (await tx.runs.count({ requestId, status: OPEN_RUN })) return;
  const request = await tx.requests.get(requestId);
  const { settled, halted } = request;
  if (settled || (await tx.inbox.count({ requestId, state: 'waking' }))) return;
  if (await tx.jobs.count({ requestId, status: 'queued' })) return;
  if (!halted && (hasWaitingCards || (await tx.teams.count({ requestId, status: LIVE_TEAM })))) return;
  if (!(await queuePublishing(tx, request)) && !(await queueTidying(tx, request)))
    await tx.requests.update(requestId, { settled: true });
}

/** Starts the cards and team tasks that can run, ends the teams that are done, and settles the requests that have nothing left. */
async function advance(tx: Records, conversation: Conversation, requestId: string): Promise<void> {
  const teams = (await tx.teams.all({ status: LIVE_TEAM })).filter(
    (team) => team.requestId === requestId || team.leadId === conversation.id,
  );
  const { found, waiting } = await advanceCards(tx, conversation.project);
  for (const team of teams) if (!(await tx.requests.get(team.requestId)).halted) await advanceTeam(tx, team);
  for (const id of new Set([requestId, ...[...teams, ...found].map((work) => work.requestId)])) {
    await settleIfDone(
      tx,
      id,
      waiting.some((card) => card.requestId === id),
    );
  }
}

function mayMakeWorkDue({ type, data }: StoredEvent): boolean {
  if (type === 'run') return data.endedAt !== null;
  if (type === 'job') return data.status !== 'queued';
  if (type === 'request') return !data.settled;
  return type === 'task' || type === 'team' || type === 'member';
}

/** Follows every write, in its transaction, so that nothing which it made due can be forgotten. */
export async function keepBooks(tx: Records, events: StoredEvent[]): Promise<void> {
  await endOrders(tx, events);
  const due = new Map<string, string>();
  for (const event of events.filter(mayMakeWorkDue)) {
    const requestId = event.type === 'member' ? (await tx.teams.get(event.data.teamId)).requestId : event.requestId;
    if (requestId && !due.has(requestId)) due.set(requestId, event.conversationId);
  }
  for (const [requestId, conversationId] of due)
    await advance(tx, await tx.conversations.get(conversationId), requestId);
  await holdUnclaimed(tx, [...tx.journal.appended]);
}
