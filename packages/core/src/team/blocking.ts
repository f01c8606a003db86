import type { Message, Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { currentTask } from './tasks.ts';

export const INTERRUPTED_BY_USER = 'The user interrupted its member.';

/** What a broadcast says beside its text. */
export const TO_EVERYONE = { to: 'everyone in the team' };

function isAnswer({ source, from, context }: Message, { blocked }: Task): boolean {
  if (source !== 'mail') return source === 'user' || source === 'notice' || source === 'result';
  return context?.to !== TO_EVERYONE.to && (from === 'lead' || blocked !== INTERRUPTED_BY_USER);
}

/** Sets a member's blocked task going again if one of these messages is meant for it. Gives what the member should know. */
export async function unblockOn(tx: Records, conversationId: string, messages: Message[]): Promise<string | undefined> {
  const task = await currentTask(tx, conversationId);
  if (!task?.blocked || !messages.some((message) => isAnswer(message, task))) return undefined;
  await tx.tasks.update(task.id, { blocked: null });
  return `Task ${task.label} is going again, and ending your reply completes it. If you still cannot finish, call report_blocked.`;
}
