import type { Message, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { ActiveRun } from '../run/active-run.ts';
import type { Step } from '../run/transcript.ts';
import { currentTask } from './tasks.ts';

export const INTERRUPTED_BY_USER = 'The user interrupted its member.';

/** What a broadcast says beside its text. */
export const TO_EVERYONE = { to: 'everyone in the team' };

const TALK = ['send_message', 'list_tasks', 'report_blocked'];

function isAnswer({ source, from, context }: Message): boolean {
  if (source !== 'mail') return source === 'user' || source === 'notice' || source === 'result';
  return from === 'lead' && context?.to !== TO_EVERYONE.to;
}

function unblock(tx: Records, { id }: Task): Promise<Task> {
  return tx.tasks.update(id, { blocked: null });
}

/** Sets a member's blocked task going again if one of these messages answers it. Gives what the member should know. */
export async function unblockOn(tx: Records, conversationId: string, messages: Message[]): Promise<string | undefined> {
  const task = await currentTask(tx, conversationId);
  if (!task?.blocked) return undefined;
  if (!messages.some(isAnswer)) return `Task ${task.label} stays blocked, unless you go on working on it now.`;
  await unblock(tx, task);
  return `Task ${task.label} is going again, and ending your reply completes it. If you still cannot finish, call report_blocked.`;
}

/** A teammate's mail may be about anything. Only by going back to work does a member show that it has helped. */
export async function unblockIfBackAtWork({ id, services, conversation, transcript }: ActiveRun): Promise<void> {
  const task = conversation.kind === 'member' ? await currentTask(services.store.read, conversation.id) : undefined;
  if (!task?.blocked || task.blocked === INTERRUPTED_BY_USER) return;
  const calls = ({ reply }: Step): string[] => reply?.calls.map(({ name }) => name) ?? [];
  const steps = transcript.steps.filter(({ runId }) => runId === id);
  const sinceBlocked = steps.slice(steps.findLastIndex((step) => calls(step).includes('report_blocked')) + 1);
  const mail = sinceBlocked.findIndex(({ message }) => message?.source === 'mail');
  if (mail >= 0 && sinceBlocked.slice(mail).some((step) => calls(step).some((name) => !TALK.includes(name))))
    await services.store.write((tx) => unblock(tx, task));
}
