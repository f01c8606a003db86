import { CadreError, type HookEvent, type NoteCode, type Task } from '@cadre/protocol';
import type { Actor } from '../requests/actor.ts';
import { currentTask } from '../requests/states.ts';
import { type Concluding, sendBack } from '../tools/hooks/ending-hooks.ts';
import type { Hooks, HookVerdict } from '../tools/hooks/hooks.ts';
import { hasNextTask } from './tasks.ts';

function taskFields(task: Pick<Task, 'label' | 'title' | 'brief'>): Record<string, string> {
  return { task_id: task.label, task_subject: task.title, task_description: task.brief };
}

async function memberFields({ store, conversation }: Actor): Promise<Record<string, string>> {
  const member = await store.read.members.find(conversation.id);
  return member ? { teammate_name: member.name, team_name: member.teamId } : {};
}

/** Why a TaskCreated hook will not have this task, if it will not. */
export async function objectionTo(hooks: Hooks, task: Task): Promise<string | undefined> {
  const fields = { ...taskFields(task), teammate_name: task.member ?? undefined, team_name: task.teamId ?? undefined };
  const { blocked } = await hooks.run('TaskCreated', fields);
  return blocked && `A hook refused the task: ${blocked}`;
}

/** At any other ending the agent stops anyway. A member would go on to its next task. */
async function heed(run: Concluding, event: HookEvent, verdict: HookVerdict): Promise<boolean> {
  if (verdict.halted) {
    run.notes.add('stopped-by-hook' satisfies NoteCode);
    await run.actor.store.write((tx) => tx.runs.update(run.actor.id, { stoppedBy: 'hook' }));
  }
  return sendBack(run, event, verdict);
}

/** Before a task's work lands. True when a hook has sent its agent back to work. */
export async function taskCompletedHooks(run: Concluding): Promise<boolean> {
  const { actor, hooks } = run;
  const task =
    hooks.for('TaskCompleted').length > 0 ? await currentTask(actor.store.read, actor.conversation.id) : undefined;
  if (!task || task.blocked) return false;
  const verdict = await hooks.run('TaskCompleted', { ...taskFields(task), ...(await memberFields(actor)) });
  if (await heed(run, 'TaskCompleted', verdict)) return true;
  const objection = verdict.halted ?? verdict.blocked;
  if (objection)
    throw new CadreError('hook-blocked', `A TaskCompleted hook would not let the task complete: ${objection}`);
  return false;
}

/** After a member's work has landed, if no task is there for it. True when a hook keeps it working. */
export async function teammateIdleHooks(run: Concluding): Promise<boolean> {
  const { actor, hooks } = run;
  if (hooks.for('TeammateIdle').length === 0 || (await hasNextTask(actor.store.read, actor.conversation.id)))
    return false;
  return heed(run, 'TeammateIdle', await hooks.run('TeammateIdle', await memberFields(actor)));
}
