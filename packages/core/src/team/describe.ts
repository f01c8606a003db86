import type { Task, Team } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { LIVE_TEAM, OPEN_RUN } from '../requests/states.ts';

/** The team that a conversation leads or belongs to. One that a spent budget froze is there only for its own request. */
export async function teamOf(records: Records, conversationId: string): Promise<Team | undefined> {
  const member = await records.members.find(conversationId);
  const team = await records.teams.last({
    ...(member ? { id: member.teamId } : { leadId: conversationId }),
    status: LIVE_TEAM,
  });
  if (!team || !(await records.requests.get(team.requestId)).halted) return team;
  return (await records.runs.count({ conversationId, requestId: team.requestId, status: OPEN_RUN })) ? team : undefined;
}

export function describeTasks(tasks: Task[]): string {
  const labels = new Map(tasks.map(({ id, label }) => [id, label]));
  const lines = tasks.map(({ label, title, status, blocked, member, agentId, dependsOn }) => {
    const after = dependsOn.length > 0 && `after ${dependsOn.map((id) => labels.get(id) ?? id).join(' and ')}`;
    return `- ${label}: ${title} (${[status, blocked && `blocked: ${blocked}`, member ?? agentId, after].filter(Boolean).join(', ')})`;
  });
  return lines.join('\n');
}

export async function memberNames(records: Records, teamId: string): Promise<string[]> {
  return (await records.members.all({ teamId, stopped: false })).map(({ name }) => name);
}

/** The conversation's team and cards, for an agent that has lost sight of them. Empty if it has neither. */
export async function describeTeamOf(records: Records, conversationId: string): Promise<string> {
  const team = await teamOf(records, conversationId);
  const cards = (await records.tasks.latest({ assignerId: conversationId, teamId: null }, 50)).reverse();
  const parts = cards.length > 0 ? [`Cards:\n${describeTasks(cards)}`] : [];
  if (!team) return parts.join('');
  const members = await memberNames(records, team.id);
  const tasks = describeTasks(await records.tasks.all({ teamId: team.id }));
  return [`Goal: ${team.goal}`, `Members: ${members.join(', ')}`, `Tasks:\n${tasks}`, ...parts].join('\n');
}
