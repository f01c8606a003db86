import type { Run, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { describeChange } from '../changes/wording.ts';
import { currentTask } from '../requests/states.ts';
import { awaitsOthers } from '../requests/under-way.ts';

export interface RunOutcome {
  text: string;
  /** It completed, and nothing of its work is held. */
  succeeded: boolean;
}

export function endingOf({ status, text, error }: Run): string {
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
  const isCompleted = runs.every(({ status }) => status === 'completed');
  // With no change to carry them, the notes on what stayed behind are the run's.
  const withoutWork = [
    ...(task && isCompleted ? ['No work of its own landed.'] : []),
    ...runs.flatMap(({ notes }) => notes),
  ];
  const accounts = changes.length > 0 ? changes.map(describeChange) : withoutWork;
  return {
    text: [said, ...accounts].join('\n\n'),
    succeeded: isCompleted && changes.every(({ status }) => status !== 'held'),
  };
}

/** Whether the run has ended only to wait for work that it set going. What it has said is the start of its task's result. */
export async function isStillAwaiting(tx: Records, run: Run): Promise<boolean> {
  if (run.status !== 'completed' || !(await awaitsOthers(tx, run))) return false;
  const task = await currentTask(tx, run.conversationId);
  if (task) await tx.tasks.update(task.id, { result: [task.result, run.text].filter(Boolean).join('\n\n') });
  return true;
}
