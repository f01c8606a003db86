import { CadreError, type Conversation, type Member, type PlannedMember, type Team } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { addChild, type Inheritance } from '../requests/conversations.ts';
import { findNamed } from '../requests/roster.ts';
import { OPEN_TASK } from '../requests/states.ts';
import { stopConversation } from '../requests/stop.ts';
import { teamOf } from './describe.ts';

/** They address the lead and everyone. */
export const RESERVED_NAMES = ['lead', '*'];

export async function requireTeam(records: Records, conversationId: string): Promise<Team> {
  const team = await teamOf(records, conversationId);
  if (!team) throw new CadreError('invalid-input', 'No team is running, so there are no members.');
  return team;
}

export async function requireLeadOf(records: Records, conversationId: string): Promise<Team> {
  const team = await requireTeam(records, conversationId);
  if (team.leadId !== conversationId)
    throw new CadreError('invalid-input', 'Only the lead may do that. Ask it with send_message.');
  return team;
}

export async function requireMember(records: Records, team: Team, name: string): Promise<Member> {
  const members = await records.members.all({ teamId: team.id, stopped: false });
  const member = findNamed(members, name, (candidate) => candidate.name);
  if (member) return member;
  const names = ['lead', ...members.map((candidate) => candidate.name)].join(', ');
  throw new CadreError(
    'invalid-input',
    `Nobody in the team is called ${JSON.stringify(name)}. The names are: ${names}.`,
  );
}

export async function addMember(
  tx: Records,
  team: Team,
  lead: Conversation,
  { name, agentId, model, effort, requirePlan }: PlannedMember,
  inheritance: Inheritance,
): Promise<Member> {
  const taken = [...RESERVED_NAMES, ...(await tx.members.all({ teamId: team.id })).map((member) => member.name)];
  if (findNamed(taken, name, String)) throw new CadreError('invalid-input', `The name ${name} is taken. Pick another.`);
  const picked = { pickedModel: model || null, pickedEffort: effort ?? null };
  const { id } = await addChild(tx, lead, team.requestId, {
    kind: 'member',
    agentId,
    title: name,
    ...picked,
    ...inheritance,
  });
  const plan = requirePlan ? 'required' : 'not-required';
  return tx.members.add({ conversationId: id, teamId: team.id, name, plan, feedback: '', stopped: false });
}

/** Its open tasks go back to the list, for anyone. */
export async function stopMember(tx: Records, { conversationId, teamId, name }: Member): Promise<void> {
  await tx.members.update(conversationId, { stopped: true });
  await stopConversation(tx, await tx.conversations.get(conversationId));
  await tx.tasks.updateAll(
    { teamId, member: name, status: OPEN_TASK },
    { status: 'pending', member: null, agentId: null, conversationId: null, blocked: null },
  );
}
