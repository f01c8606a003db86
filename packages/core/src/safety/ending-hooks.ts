import { CadreError, type HookEvent, type Task } from '@cadre/protocol';
import { type ActiveRun, addressOf } from '../run/active-run.ts';
import { post } from '../run/mail.ts';
import { currentTask, hasNextTask } from '../team/tasks.ts';
import { type HookVerdict, hooksFor, matches, runHooks, STOPPED_BY_HOOK } from './hooks.ts';

export function taskFields(task: Pick<Task, 'label' | 'title' | 'brief'>): Record<string, string> {
  return { task_id: task.label, task_subject: task.title, task_description: task.brief };
}

async function memberFields({ services, conversation }: ActiveRun): Promise<Record<string, string>> {
  const member = await services.store.read.members.find(conversation.id);
  return member ? { teammate_name: member.name, team_name: member.teamId } : {};
}

function timesBlocked(run: ActiveRun, event: HookEvent): number {
  return run.told.filter(({ source, from }) => source === 'hook' && from === event).length;
}

/** Sends a blocking hook's feedback to the agent, unless that hook has now blocked it too often. */
async function sendBack(run: ActiveRun, event: HookEvent, { blocked, halted }: HookVerdict): Promise<boolean> {
  // At any other ending the agent stops anyway. A member would go on to its next task.
  if (halted && (event === 'TeammateIdle' || event === 'TaskCompleted')) run.notes.add(STOPPED_BY_HOOK);
  if (!blocked || halted) return false;
  if (timesBlocked(run, event) + 1 >= run.settings.config.agent.verifyMaxRounds) {
    run.notes.add('hook-still-blocking');
    return false;
  }
  await run.services.store.write((tx) => post(tx, addressOf(run), { source: 'hook', from: event, text: blocked }));
  return true;
}

async function taskCompletedHooks(run: ActiveRun): Promise<boolean> {
  if (hooksFor(run, 'TaskCompleted').length === 0) return false;
  const task = await currentTask(run.services.store.read, run.conversation.id);
  if (!task || task.blocked) return false;
  const verdict = await runHooks(run, 'TaskCompleted', { ...taskFields(task), ...(await memberFields(run)) });
  if (await sendBack(run, 'TaskCompleted', verdict)) return true;
  const objection = verdict.halted ?? verdict.blocked;
  if (objection)
    throw new CadreError('hook-blocked', `A TaskCompleted hook would not let the task complete: ${objection}`);
  return false;
}

/** Before an agent's work lands. True when a hook has sent it back to work. */
export async function stopHooks(run: ActiveRun): Promise<boolean> {
  const event = run.conversation.parentId ? 'SubagentStop' : 'Stop';
  const hooks = hooksFor(run, event).filter(({ matcher }) => event === 'Stop' || matches(matcher, [run.agent.id]));
  const fields = {
    stop_hook_active: timesBlocked(run, event) > 0,
    last_assistant_message: run.answers.last,
  };
  return (await sendBack(run, event, await runHooks(run, event, fields, hooks))) || taskCompletedHooks(run);
}

/** After a member's work has landed, if no task is there for it. True when a hook keeps it working. */
export async function teammateIdleHooks(run: ActiveRun): Promise<boolean> {
  if (run.conversation.kind !== 'member' || hooksFor(run, 'TeammateIdle').length === 0) return false;
  if (await hasNextTask(run.services.store.read, run.conversation.id)) return false;
  return sendBack(run, 'TeammateIdle', await runHooks(run, 'TeammateIdle', await memberFields(run)));
}
