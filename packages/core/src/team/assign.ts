import { CadreError, type Conversation, type Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Outcome } from '../agent/parts.ts';
import { requireApprovedPlan } from '../requests/approvals.ts';
import { addChild, type Inheritance, lineage, requireRoomBelow } from '../requests/conversations.ts';
import { findNamed, requireAgent } from '../requests/roster.ts';
import type { Kit } from '../tools/tool.ts';
import { memberNames, teamOf } from './describe.ts';
import { phaseAfter } from './replace-tasks.ts';
import { objectionTo } from './task-hooks.ts';
import { graphOf, newTask } from './tasks.ts';

/** Tasks of the project, given by id or by their label in the team. */
export async function resolveTasks(
  records: Records,
  project: string,
  teamId: string | undefined,
  names: string[],
): Promise<Task[]> {
  const inTeam = teamId && names.length > 0 ? await records.tasks.all({ teamId }) : [];
  const tasks: Task[] = [];
  for (const name of names) {
    const task =
      findNamed(inTeam, name, ({ label }) => label) ??
      (await records.tasks.last({ project, id: name.trim().toLowerCase() }));
    if (!task)
      throw new CadreError(
        'invalid-input',
        `There is no task ${JSON.stringify(name)} to depend on. Use the taskId of an earlier one.`,
      );
    tasks.push(task);
  }
  return tasks;
}

/** A card's conversation is made with the card, so that it inherits from the turn that assigned it. */
export async function addCardConversation(
  tx: Records,
  assigner: Conversation,
  card: Task,
  agentId: string,
  inheritance: Partial<Inheritance> = {},
): Promise<Pick<Task, 'agentId' | 'conversationId'>> {
  requireRoomBelow(await lineage(tx, assigner));
  const { id } = await addChild(tx, assigner, card.requestId, {
    kind: 'card',
    agentId,
    title: card.title,
    ...inheritance,
  });
  return { agentId, conversationId: id };
}

export async function assignTask(
  { actor, hooks, inheritance }: Pick<Kit, 'actor' | 'hooks' | 'inheritance'>,
  { title, brief, agentId, dependsOn = [] }: { title: string; brief: string; agentId?: unknown; dependsOn?: string[] },
): Promise<Outcome> {
  const { conversation } = actor;
  const { read } = actor.store;
  const team = await teamOf(read, conversation.id);
  const member =
    team && typeof agentId === 'string' ? findNamed(await memberNames(read, team.id), agentId, String) : undefined;
  const isForTeam = team && (member || agentId === undefined);
  const agent = isForTeam ? undefined : requireAgent(actor.settings(), agentId ?? conversation.agentId);
  const dependencies = await resolveTasks(read, conversation.project, team?.id, dependsOn);
  // A card's writes are refused one by one, but a teammate is not below this member.
  if (isForTeam) await requireApprovedPlan(actor);
  const task = newTask(conversation, isForTeam ? team.requestId : actor.requestId, {
    title,
    brief,
    dependsOn: dependencies.map(({ id }) => id),
    ...(isForTeam && { teamId: team.id, phase: phaseAfter(team, dependencies), member: member ?? null }),
  });
  const objection = await objectionTo(hooks, task);
  if (objection) throw new CadreError('invalid-input', objection);

  return async (tx) => {
    const worker = agent && (await addCardConversation(tx, conversation, task, agent.id, inheritance));
    await tx.tasks.add({ ...task, ...worker });

    const warning = (await graphOf(tx, [task])).isDoomed(task)
      ? 'It will not run, because a task that it depends on has failed.'
      : undefined;
    return { text: JSON.stringify({ taskId: task.id, warning }), conversationId: worker?.conversationId ?? undefined };
  };
}
