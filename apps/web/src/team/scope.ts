import type { Overview } from '@cadre/protocol';
import { isBudgetHalt } from '../ui/halt-notice.tsx';
import { isRoot } from '../work/family.ts';

/** By request: what the user writes to a member or a specialist counts as part of the request that brought it in. */
function originsOf({ conversations, requests, runs, members, teams }: Overview): Map<string, string> {
  const rootId = conversations.find(isRoot)?.id;
  const broughtIn = (conversationId: string): string | undefined => {
    const teamId = members.find((member) => member.conversationId === conversationId)?.teamId;
    return (teams.find(({ id }) => id === teamId) ?? runs.find((run) => run.conversationId === conversationId))
      ?.requestId;
  };
  return new Map(
    requests.map(({ id, conversationId }) => [id, (conversationId !== rootId && broughtIn(conversationId)) || id]),
  );
}

/** The requests in which someone besides the lead has work, latest first. */
export function sharedRequests(overview: Overview): Overview['requests'] {
  const { conversations, requests, runs, teams } = overview;
  const rootId = conversations.find(isRoot)?.id;
  const origins = originsOf(overview);
  const work = [...runs.filter(({ conversationId }) => conversationId !== rootId), ...teams];
  const shared = new Set(work.map(({ requestId }) => origins.get(requestId)));
  return requests.filter(({ id }) => shared.has(id)).sort((a, b) => b.createdAt - a.createdAt);
}

/** The part of an overview that belongs to one request, with every member of the teams that worked in it. */
export function within(overview: Overview, id: string | undefined): Overview {
  const request = overview.requests.find((each) => each.id === id);
  if (!request) return overview;
  const origins = originsOf(overview);
  const belongs = ({ requestId }: { requestId: string }): boolean => origins.get(requestId) === id;
  const runs = overview.runs.filter(belongs);
  const workers = new Set(runs.map(({ conversationId }) => conversationId));
  const teamIds = new Set([
    ...overview.teams.filter(belongs).map((team) => team.id),
    ...overview.members.filter(({ conversationId }) => workers.has(conversationId)).map(({ teamId }) => teamId),
  ]);
  const members = overview.members.filter(({ teamId }) => teamIds.has(teamId));
  for (const { conversationId } of members) workers.add(conversationId);
  const changes = overview.changes.filter(belongs);
  return {
    ...overview,
    conversations: overview.conversations.filter((worker) => workers.has(worker.id) || isRoot(worker)),
    halts: overview.halts.filter((halt) => belongs(halt) || isBudgetHalt(halt)),
    runs,
    changes,
    gates: overview.gates.filter(({ changeIds }) => changes.some((change) => changeIds.includes(change.id))),
    teams: overview.teams.filter((team) => teamIds.has(team.id)),
    members,
    tasks: overview.tasks.filter((task) => belongs(task) || teamIds.has(task.teamId ?? '')),
    mail: overview.mail.filter(({ at, toId }) => at >= request.createdAt && workers.has(toId)),
  };
}
