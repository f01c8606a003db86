import type { Conversation, Run, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { describeChange } from '../landing/changes.ts';
import { nameOf } from '../router/roster.ts';
import { leaveNote, post } from '../run/mail.ts';
import { awaitsOthers } from '../run/under-way.ts';
import { STOPPED_BY_HOOK } from '../safety/hooks.ts';
import { STOPPED_WITH_PARENT } from '../safety/stop.ts';
import { INTERRUPTED_BY_USER } from './blocking.ts';
import { stopMember } from './members.ts';
import { currentTask } from './tasks.ts';

export interface RunOutcome {
  text: string;
  /** It completed, and nothing of its work is held or red. */
  succeeded: boolean;
}

function endingOf({ status, text, error }: Run): string {
  if (status === 'completed') return text;
  return error ? `It failed: ${error.message}` : 'It was interrupted.';
}

/**
 * What a piece of delegated work came to in these runs, as those who waited for it are told.
 * Cadre states what landed; the agent's word is not taken for it.
 */
export async function outcomeOf(records: Records, runs: Run[], task?: Task): Promise<RunOutcome> {
  if (!runs[0]) return { text: 'It was stopped before it began.', succeeded: false };
  const { conversationId, requestId } = runs[0];
  const changes = await records.changes.all({ conversationId, requestId, taskId: task?.id ?? null });
  const said = [task?.result, ...runs.map(endingOf)].filter(Boolean).join('\n\n') || 'It gave no reply.';
  return {
    text: [said, ...changes.map(describeChange)].join('\n\n'),
    succeeded:
      runs.every(({ status }) => status === 'completed') &&
      changes.every(({ status, gate }) => status !== 'held' && (gate?.status ?? 'green') === 'green'),
  };
}

async function memberOutcome(tx: Records, run: Run, task: Task | undefined): Promise<string | undefined> {
  const { plan, stopped } = await tx.members.get(run.conversationId);
  if (plan === 'submitted') await tx.members.update(run.conversationId, { plan: 'required' });
  if (stopped) return undefined;
  if (task?.blocked) return run.error ? `${endingOf(run)} Task ${task.label} stays blocked.` : undefined;
  if (run.status === 'interrupted') {
    if (task) await tx.tasks.update(task.id, { blocked: INTERRUPTED_BY_USER });
    return `The user interrupted me.${task ? ` Task ${task.label} stays open.` : ''}`;
  }
  const outcome = await outcomeOf(tx, [run], task);
  if (!task) {
    const hasNews =
      run.error || (await tx.changes.count({ conversationId: run.conversationId, runId: run.id, status: 'held' }));
    return hasNews ? outcome.text : undefined;
  }
  const lacksPlan = run.status === 'completed' && (plan === 'required' || plan === 'submitted');
  const result = lacksPlan ? `It ended without an approved plan.\n\n${outcome.text}` : outcome.text;
  const succeeded = outcome.succeeded && !lacksPlan;
  await tx.tasks.update(task.id, { status: succeeded ? 'completed' : 'failed', result });
  if (succeeded) return undefined;
  await leaveNote(tx, run, { source: 'notice', text: `Task ${task.label} is closed as failed. Do not go on with it.` });
  return `Task ${task.label} (${task.title}) failed, and tasks that depend on it will not run.\n${result}`;
}

async function cardOutcome(tx: Records, run: Run, task: Task): Promise<string> {
  const { text, succeeded } = await outcomeOf(tx, [run], task);
  await tx.tasks.update(task.id, { status: succeeded ? 'completed' : 'failed', result: text });
  const verdict = succeeded ? 'completed' : 'failed, and cards that depend on it will not run';
  return `Task ${task.label} (${task.title}) ${verdict}.\n${text}`;
}

async function newsFor(tx: Records, { id, kind, title }: Conversation, run: Run): Promise<string | undefined> {
  const task = await currentTask(tx, id);
  if (kind === 'member') return memberOutcome(tx, run, task);
  if (task) return cardOutcome(tx, run, task);
  // A sub-conversation that the user has written to answers the user.
  if (kind !== 'sub' || (await tx.requests.get(run.requestId)).conversationId === id) return undefined;
  return `The sub-conversation "${title}" has ended.\n${(await outcomeOf(tx, await tx.runs.all({ conversationId: id, requestId: run.requestId }))).text}`;
}

/** Completes or fails the run's task, and tells the conversation that set it going, if that is not waiting on a call. */
export async function reportOutcome(tx: Records, conversation: Conversation, run: Run): Promise<void> {
  const { id, kind, parentId } = conversation;
  if (!parentId || kind === 'specialist' || run.notes.includes(STOPPED_WITH_PARENT)) return;
  if (run.status === 'completed' && (await awaitsOthers(tx, run))) {
    // What it has said so far is the start of its task's result.
    const task = await currentTask(tx, id);
    if (task) await tx.tasks.update(task.id, { result: [task.result, run.text].filter(Boolean).join('\n\n') });
    return;
  }
  const text = await newsFor(tx, conversation, run);
  if (kind === 'member' && run.notes.includes(STOPPED_BY_HOOK)) await stopMember(tx, await tx.members.get(id));
  if (!text) return;
  await post(
    tx,
    { conversationId: parentId, requestId: run.requestId },
    { source: 'result', from: nameOf({ conversation }), conversationId: id, text },
  );
}
