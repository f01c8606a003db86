import type { Run, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Context } from '../agent/parts.ts';
import { leaveNote } from '../requests/mail.ts';
import { currentTask } from '../requests/states.ts';
import { INTERRUPTED } from '../requests/stop.ts';
import { type Duties, SPECIALIST } from '../router/duties.ts';
import { endingOf, isStillAwaiting, outcomeOf } from '../router/outcome.ts';
import { unblockIfBackAtWork, unblockOn } from './blocking.ts';
import { memberNames, teamOf } from './describe.ts';
import { stopMember } from './members.ts';
import { taskCompletedHooks, teammateIdleHooks } from './task-hooks.ts';

export const CARD: Duties = {
  ...SPECIALIST,
  beforeLanding: taskCompletedHooks,
  async report(tx, { id }, run) {
    const task = (await isStillAwaiting(tx, run)) ? undefined : await currentTask(tx, id);
    if (!task) return undefined;
    const { text, succeeded } = await outcomeOf(tx, [run], task);
    await tx.tasks.update(task.id, { status: succeeded ? 'completed' : 'failed', result: text });
    const verdict = succeeded ? 'completed' : 'failed, and cards that depend on it will not run';
    return `Task ${task.label} (${task.title}) ${verdict}.\n${text}`;
  },
};

export const MEMBER: Duties = {
  prompt: `You are a member of a team, and are handed one task at a time. Ending your reply completes the task, \
with that reply as its result: keep it short and factual. If you cannot finish, call report_blocked instead. \
Others hear you only through send_message; do not answer mail that needs no answer.`,

  async context(records, { id, title }): Promise<Context> {
    const team = await teamOf(records, id);
    if (!team) return {};
    const others = (await memberNames(records, team.id)).filter((name) => name !== title);
    return {
      you: `You are ${title}. You can write to: ${['lead', ...others].join(', ')}.\nThe team's goal: ${team.goal}`,
    };
  },
  onMail: (tx, { id }, mail) => unblockOn(tx, id, mail),
  onReplyEnd: unblockIfBackAtWork,
  beforeLanding: taskCompletedHooks,

  async afterLanding(run, delivered) {
    if (!run.actor.hasMail && (await teammateIdleHooks(run))) return 'go-on';
    // Its task is done, whatever becomes of the mail that came during the gate.
    return delivered === 'landed' ? 'must-end' : 'may-end';
  },

  async report(tx, { id }, run) {
    if (await isStillAwaiting(tx, run)) return undefined;
    const news = await memberOutcome(tx, run, await currentTask(tx, id));
    if (run.stoppedBy === 'hook') await stopMember(tx, await tx.members.get(id));
    return news;
  },
};

async function memberOutcome(tx: Records, run: Run, task: Task | undefined): Promise<string | undefined> {
  const { conversationId } = run;
  const { plan, stopped } = await tx.members.get(conversationId);
  if (plan === 'submitted') await tx.members.update(conversationId, { plan: 'required' });
  if (stopped) return undefined;
  if (task?.blocked) return run.error ? `${endingOf(run)} Task ${task.label} stays blocked.` : undefined;
  if (run.status === 'interrupted') {
    if (task) await tx.tasks.update(task.id, INTERRUPTED);
    return `The user interrupted me.${task ? ` Task ${task.label} stays open.` : ''}`;
  }
  const outcome = await outcomeOf(tx, [run], task);
  if (!task)
    return run.error || (await tx.changes.count({ conversationId, runId: run.id, status: 'held' }))
      ? outcome.text
      : undefined;
  const lacksPlan = run.status === 'completed' && (plan === 'required' || plan === 'submitted');
  const result = lacksPlan ? `It ended without an approved plan.\n\n${outcome.text}` : outcome.text;
  const succeeded = outcome.succeeded && !lacksPlan;
  await tx.tasks.update(task.id, { status: succeeded ? 'completed' : 'failed', result });
  if (succeeded) return undefined;
  await leaveNote(tx, run, { source: 'notice', text: `Task ${task.label} is closed as failed. Do not go on with it.` });
  return `Task ${task.label} (${task.title}) failed, and tasks that depend on it will not run.\n${result}`;
}
