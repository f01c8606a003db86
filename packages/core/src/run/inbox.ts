import { CadreError, type Message } from '@cadre/protocol';
import { runHooks } from '../safety/hooks.ts';
import { type ActiveRun, record } from './active-run.ts';
import { newContext } from './context.ts';

const RECALLING: Message['source'][] = ['user', 'brief', 'handoff', 'task', 'mail'];

async function screened(run: ActiveRun, message: Message): Promise<Message> {
  if (message.source !== 'user') return message;
  const { blocked, context } = await runHooks(run, 'UserPromptSubmit', { prompt: message.text });
  if (blocked)
    return { kind: 'message', source: 'hook', from: 'UserPromptSubmit', text: `A message was blocked: ${blocked}` };
  return context ? { ...message, context: { ...message.context, hook: context } } : message;
}

async function recallFor(run: ActiveRun, messages: Message[]): Promise<Pick<Message, 'context' | 'recalled'>> {
  const query = messages.flatMap(({ source, text }) => (RECALLING.includes(source) ? text : [])).join('\n');
  if (!query) return {};
  const exclude = new Set(run.transcript.messages.flatMap(({ recalled = [] }) => recalled.map(({ id }) => id)));
  const block = await run.services.memory.recall({ query, project: run.conversation.project, exclude });
  return block ? { context: { memory: block.text }, recalled: block.facts } : {};
}

/** Moves this request's mail, and any that is dormant, into the transcript. Other requests' mail waits for a run of its own. */
export async function readInbox(run: ActiveRun): Promise<void> {
  run.hasMail = false;
  const inbox = await run.services.store.read.inbox.all({ conversationId: run.conversation.id });
  const mail = inbox.filter(({ requestId, dormant }) => dormant || requestId === run.requestId);
  const messages: Message[] = [];
  for (const { message } of mail) messages.push(await screened(run, message));
  const last = messages.at(-1);
  if (!last) return;

  const recall = await recallFor(run, messages);
  const context = { ...newContext(run, run.transcript.messages), ...recall.context, ...last.context };
  await record(run, async (tx) => {
    await tx.inbox.remove({ id: mail.map(({ id }) => id) });
    return [...messages.slice(0, -1), { ...last, ...recall, context }];
  });
  if (run.transcript.messagesOf(run.id).every(({ from }) => from === 'UserPromptSubmit')) {
    throw new CadreError('hook-blocked', last.text);
  }
}
