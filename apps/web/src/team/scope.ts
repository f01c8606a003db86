import type { Overview } from '@cadre/protocol';
import { isRoot } from '../chat/work.ts';

export interface SharedRequest {
  requestId: string;
  startedAt: number;
}

/** The requests in which someone besides the lead worked, latest first. */
export function sharedRequests({ conversations, runs }: Overview): SharedRequest[] {
  const rootId = conversations.find(isRoot)?.id;
  const firsts = new Map<string, SharedRequest>();
  for (const run of runs)
    if (run.conversationId !== rootId && !firsts.has(run.requestId)) firsts.set(run.requestId, run);
  return [...firsts.values()].reverse();
}

/** The part of an overview that belongs to one request, with every member of the teams that worked in it. */
export function within(overview: Overview, requestId: string | undefined): Overview {
  const runs = overview.runs.filter((run) => run.requestId === requestId);
  if (runs.length === 0) return overview;
  const workers = new Set(runs.map(({ conversationId }) => conversationId));
  const teamIds = new Set(
    overview.members.filter(({ conversationId }) => workers.has(conversationId)).map(({ teamId }) => teamId),
  );
  const members = overview.members.filter(({ teamId }) => teamIds.has(teamId));
  for (const { conversationId } of members) workers.add(conversationId);
  const changes = overview.changes.filter((change) => change.requestId === requestId);
  const since = Math.min(...runs.map(({ startedAt }) => startedAt));
  return {
    conversations: overview.conversations.filter((worker) => workers.has(worker.id) || isRoot(worker)),
    runs,
    changes,
    gates: overview.gates.filter(({ changeIds }) => changes.some(({ id }) => changeIds.includes(id))),
    teams: overview.teams.filter(({ id }) => teamIds.has(id)),
    members,
    tasks: overview.tasks.filter((task) => task.requestId === requestId || teamIds.has(task.teamId ?? '')),
    notes: overview.notes,
    questions: overview.questions,
    mail: overview.mail.filter(({ at, toId }) => at >= since && workers.has(toId)),
  };
}
