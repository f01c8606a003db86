import type { Conversation, Run, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { describeChange } from '../landing/changes.ts';
import { nameOf } from '../router/roster.ts';
import { post } from '../run/mail.ts';
import { STOPPED_WITH_PARENT } from '../safety/stop.ts';
import { currentTask } from './tasks.ts';

export interface RunOutcome {
  text: string;
  /** It completed, and nothing of its work is held or red. */
  succeeded: boolean;
}

/** What a run came to, as those who waited for it are told. Cadre states what landed; the agent's word is not taken for it. */
export async function outcomeOf(records: Records, run: Run): Promise<RunOutcome> {
  const changes = await records.changes.all({ conversationId: run.conversationId, runId: run.id });
  const ending =
    run.status === 'completed' ? run.text : run.error ? `It failed: ${run.error.message}` : 'It was interrupted.';
  return {
    text: [ending, ...changes.map(describeChange)].filter(Boolean).join('\n\n'),
    succeeded:
      run.status === 'completed' &&
      changes.every(({ status, gate }) => status !== 'held' && (gate?.status ?? 'green') === 'green'),
  };
}

/** A member that is woken goes on with its open task, and with the work that was held when it had to break off. */
export async function resumeTask(tx: Records, conversationId: string): Promise<void> {
  const task = await currentTask(tx, conversationId);
  if (!task?.blocked) return;
  await tx.tasks.update(task.id, { blocked: null });
  await tx.changes.updateAll({ conversationId, taskId: task.id, status: 'held' }, { status: 'reopened' });
}

async function memberOutcome(
  tx: Records,
  { id }: Conversation,
  run: Run,
  task: Task | undefined,
): Promise<string | undefined> {
  const { plan, stopped } = await tx.members.get(id);
  if (plan === 'submitted') await tx.members.update(id, { plan: 'required' });
  if (stopped || task?.blocked) return undefined;
  if (run.status === 'interrupted') {
    if (task) await tx.tasks.update(task.id, { blocked: 'The user interrupted its member.' });
    return `The user interrupted me.${task ? ` Task ${task.label} stays open.` : ''}`;
  }
  const outcome = await outcomeOf(tx, run);
  const lacksPlan = task && run.status === 'completed' && (plan === 'required' || plan === 'submitted');
  const result = lacksPlan ? `It ended without an approved plan.\n\n${outcome.text}` : outcome.text;
  const succeeded = outcome.succeeded && !lacksPlan;
  if (task) await tx.tasks.update(task.id, { status: succeeded ? 'completed' : 'failed', result });
  if (succeeded) return undefined;
  return task
    ? `Task ${task.label} (${task.title}) failed, and tasks that depend on it will not run.\n${result}`
    : result;
}

async function cardOutcome(tx: Records, run: Run, task: Task): Promise<string> {
  const { text, succeeded } = await outcomeOf(tx, run);
  await tx.tasks.update(task.id, { status: succeeded ? 'completed' : 'failed', result: text });
  const verdict = succeeded ? 'completed' : 'failed, and cards that depend on it will not run';
  return `Task ${task.label} (${task.title}) ${verdict}.\n${text}`;
}

/** Completes or fails the run's task, and tells the conversation that set it going, if that is not waiting on a call. */
export async function reportOutcome(tx: Records, conversation: Conversation, run: Run): Promise<void> {
  const { id, kind, parentId, title } = conversation;
  if (kind !== 'member' && kind !== 'card' && kind !== 'sub') return;
  if (run.notes.includes(STOPPED_WITH_PARENT)) return;
  const task = await currentTask(tx, id);
  let text: string | undefined;
  if (kind === 'member') text = await memberOutcome(tx, conversation, run, task);
  else if (task) text = await cardOutcome(tx, run, task);
  // A sub-conversation that the user has written to answers the user.
  else if (kind === 'sub' && (await tx.requests.get(run.requestId)).conversationId !== id) {
    text = `The sub-conversation "${title}" has ended.\n${(await outcomeOf(tx, run)).text}`;
  }
  if (!text || !parentId) return;
  await post(
    tx,
    { conversationId: parentId, requestId: run.requestId },
    { source: 'result', from: nameOf({ conversation }), conversationId: id, text },
  );
}
