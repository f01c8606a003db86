import type { Message, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Context } from '../agent/parts.ts';
import type { Step } from '../agent/transcript.ts';
import { currentTask } from '../requests/states.ts';
import type { Concluding } from '../tools/hooks/ending-hooks.ts';

function isAnswer({ source, from, isBroadcast }: Message): boolean {
  if (source !== 'mail') return source === 'user' || source === 'notice' || source === 'result';
  return from === 'lead' && !isBroadcast;
}

function hasDone(step: Step, tools: string[]): boolean {
  return !!step.reply?.calls.some(({ id, name }) => tools.includes(name) && step.results.get(id)?.isError === false);
}

function unblock(tx: Records, { id }: Task): Promise<Task> {
  return tx.tasks.update(id, { blocked: null });
}

/** Sets a member's blocked task going again if one of these messages answers it. Gives what the member should know. */
export async function unblockOn(tx: Records, conversationId: string, messages: Message[]): Promise<Context> {
  const task = await currentTask(tx, conversationId);
  if (!task?.blocked) return {};
  if (!messages.some(isAnswer))
    return {
      task: `Task ${task.label} stays blocked, unless you edit files for it now. Or tell the lead when you can go on.`,
    };
  await unblock(tx, task);
  return {
    task: `Task ${task.label} is going again, and ending your reply completes it. If you still cannot finish, call report_blocked.`,
  };
}

/** A teammate's mail may be about anything. Only by editing files again does a member show that it has helped. */
export async function unblockIfBackAtWork({ actor: { id, store, conversation }, story }: Concluding): Promise<void> {
  const task = await currentTask(store.read, conversation.id);
  if (!task?.blocked || task.isInterrupted) return;
  const steps = story.transcript.steps.filter(({ runId }) => runId === id);
  const sinceBlocked = steps.slice(steps.findLastIndex((step) => hasDone(step, ['report_blocked'])) + 1);
  const mail = sinceBlocked.findIndex(({ message }) => message?.source === 'mail');
  if (mail >= 0 && sinceBlocked.slice(mail).some((step) => hasDone(step, ['write_file', 'edit_file'])))
    await store.write((tx) => unblock(tx, task));
}
