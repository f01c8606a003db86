import type { Message, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { ActiveRun } from '../run/active-run.ts';
import type { Step } from '../run/transcript.ts';
import { currentTask } from './tasks.ts';

export const INTERRUPTED_BY_USER = 'The user interrupted its member.';

/** What a broadcast says beside its text. */
export const TO_EVERYONE = { to: 'everyone in the team' };

function isAnswer({ source, from, context }: Message): boolean {
  if (source !== 'mail') return source === 'user' || source === 'notice' || source === 'result';
  return from === 'lead' && context?.to !== TO_EVERYONE.to;
}

function hasDone(step: Step, tools: string[]): boolean {
  return !!step.reply?.calls.some(({ id, name }) => tools.includes(name) && step.results.get(id)?.isError === false);
}

function unblock(tx: Records, { id }: Task): Promise<Task> {
  return tx.tasks.update(id, { blocked: null });
}

/** Sets a member's blocked task going again if one of these messages answers it. Gives what the member should know. */
export async function unblockOn(tx: Records, conversationId: string, messages: Message[]): Promise<string | undefined> {
  const task = await currentTask(tx, conversationId);
  if (!task?.blocked) return undefined;
  if (!messages.some(isAnswer))
    return `Task ${task.label} stays blocked, unless you edit files for it now. Or tell the lead when you can go on.`;
  await unblock(tx, task);
  return `Task ${task.label} is going again, and ending your reply completes it. If you still cannot finish, call report_blocked.`;
}

/** A teammate's mail may be about anything. Only by editing files again does a member show that it has helped. */
export async function unblockIfBackAtWork({ id, services, conversation, transcript }: ActiveRun): Promise<void> {
  const task = conversation.kind === 'member' ? await currentTask(services.store.read, conversation.id) : undefined;
  if (!task?.blocked || task.blocked === INTERRUPTED_BY_USER) return;
  const steps = transcript.steps.filter(({ runId }) => runId === id);
  const sinceBlocked = steps.slice(steps.findLastIndex((step) => hasDone(step, ['report_blocked'])) + 1);
  const mail = sinceBlocked.findIndex(({ message }) => message?.source === 'mail');
  if (mail >= 0 && sinceBlocked.slice(mail).some((step) => hasDone(step, ['write_file', 'edit_file'])))
    await services.store.write((tx) => unblock(tx, task));
}
