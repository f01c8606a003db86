import { CadreError, type Message } from '@cadre/protocol';
import { admitRun } from '../requests/budget.ts';
import { type ActiveRun, record } from './run.ts';

/** Whether this is mail from a teammate that would have woken the agent, had it come a moment later. */
function continuesLoop({ actor, transcript }: ActiveRun, messages: Message[]): boolean {
  return transcript.openReply(actor.id)?.reply.calls.length === 0 && messages.every(({ source }) => source === 'mail');
}

function withoutSecrets({ mask }: ActiveRun, { text, context, ...message }: Message): Message {
  const sections = Object.entries(context ?? {}).map(([name, content]) => [name, mask(content)]);
  return { ...message, text: mask(text), ...(context && { context: Object.fromEntries(sections) }) };
}

/** Moves this request's mail, and any that wakes nobody, into the transcript. Other requests' mail waits for a run of its own. */
export async function readInbox(run: ActiveRun): Promise<void> {
  const { actor, role } = run;
  actor.hasMail = false;
  const inbox = await actor.store.read.inbox.all({ conversationId: actor.conversation.id });
  const mail = inbox.filter(
    ({ requestId, state, message }) => !message.isCommand && (state !== 'waking' || requestId === actor.requestId),
  );
  if (mail.length === 0) return;

  const messages = mail.map(({ message }) => message);
  const receive = await role.receive(messages, run);
  await record(run, async (tx) => {
    const excess =
      continuesLoop(run, messages) && (await admitRun(tx, actor.requestId, actor.settings().config.budget));
    if (excess) throw new CadreError('budget-exceeded', excess);
    await tx.inbox.remove({ id: mail.map(({ id }) => id) });
    return (await receive(tx)).map((message) => withoutSecrets(run, message));
  });
  const isOnlyRefusals = run.told.every(({ source, from }) => source === 'hook' && from === 'UserPromptSubmit');
  if (isOnlyRefusals) throw new CadreError('hook-blocked', run.told.at(-1)?.text ?? '');
}
