import { CadreError, type Conversation, type Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { addChild, type Inheritance, inheritanceFrom, lineage, requireRoomBelow } from '../router/conversations.ts';
import { findNamed, requireAgent } from '../router/roster.ts';
import type { ActiveRun } from '../run/active-run.ts';
import { advance } from '../run/advance.ts';
import { taskFields } from '../safety/ending-hooks.ts';
import { type HookCaller, runHooks } from '../safety/hooks.ts';
import type { Outcome } from '../tools/tool.ts';
import { memberNames, teamOf } from './describe.ts';
import { requireApprovedPlan } from './plan-approval.ts';
import { phaseAfter } from './replace-tasks.ts';
import { graphOf, newTask } from './tasks.ts';

/** Why a TaskCreated hook will not have this task, if it will not. */
export async function objectionTo(caller: HookCaller, task: Task): Promise<string | undefined> {
  const { blocked } = await runHooks(caller, 'TaskCreated', {
    ...taskFields(task),
    teammate_name: task.member ?? undefined,
    team_name: task.teamId ?? undefined,
  });
  return blocked && `A hook refused the task: ${blocked}`;
}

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
  run: ActiveRun,
  { title, brief, agentId, dependsOn = [] }: { title: string; brief: string; agentId?: unknown; dependsOn?: string[] },
): Promise<Outcome> {
  const { conversation, services } = run;
  const { read } = services.store;
  const team = await teamOf(read, conversation.id);
  const member =
    team && typeof agentId === 'string' ? findNamed(await memberNames(read, team.id), agentId, String) : undefined;
  const isForTeam = team && (member || agentId === undefined);
  const agent = isForTeam ? undefined : requireAgent(services.settingsAt(conversation), agentId ?? run.agent.id);
  const dependencies = await resolveTasks(read, conversation.project, team?.id, dependsOn);
  // A card's writes are refused one by one, but a teammate is not below this member.
  if (isForTeam) await requireApprovedPlan(run);
  const task = newTask(conversation, isForTeam ? team.requestId : run.requestId, {
    title,
    brief,
    dependsOn: dependencies.map(({ id }) => id),
    ...(isForTeam && { teamId: team.id, phase: phaseAfter(team, dependencies), member: member ?? null }),
  });
  const objection = await objectionTo(run, task);
  if (objection) throw new CadreError('invalid-input', objection);

  return async (tx) => {
    const worker = agent && (await addCardConversation(tx, conversation, task, agent.id, inheritanceFrom(run)));
    await tx.tasks.add({ ...task, ...worker });
    await advance(tx, conversation, task.requestId);
    const warning = (await graphOf(tx, [task])).isDoomed(task)
      ? 'It will not run, because a task that it depends on has failed.'
      : undefined;
    return { text: JSON.stringify({ taskId: task.id, warning }), conversationId: worker?.conversationId ?? undefined };
  };
}
