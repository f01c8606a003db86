import { CadreError, type Message } from '@cadre/protocol';
import { countAsRun } from '../safety/budget.ts';
import { screenPrompt } from '../safety/hooks.ts';
import { unblockOn } from '../team/blocking.ts';
import { type ActiveRun, record } from './active-run.ts';
import { newContext } from './context.ts';

const RECALLING: Message['source'][] = ['user', 'brief', 'handoff', 'task', 'mail'];

async function screened(run: ActiveRun, message: Message): Promise<Message> {
  if (message.source !== 'user') return message;
  const { objection, context } = await screenPrompt(run, message.text);
  if (objection) return { kind: 'message', source: 'hook', from: 'UserPromptSubmit', text: objection };
  return context ? { ...message, context: { ...message.context, hook: context } } : message;
}

async function recallFor(run: ActiveRun, messages: Message[]): Promise<Pick<Message, 'context' | 'recalled'>> {
  const { steps } = run.transcript;
  // A `/team` message is in the transcript before any run has answered it.
  const unanswered = steps.slice(steps.findLastIndex(({ reply }) => reply) + 1).flatMap(({ message }) => message ?? []);
  const query = [...unanswered, ...messages]
    .flatMap(({ source, text }) => (RECALLING.includes(source) ? text : []))
    .join('\n');
  if (!query) return {};
  const exclude = new Set(run.transcript.messages.flatMap(({ recalled = [] }) => recalled.map(({ id }) => id)));
  const block = await run.services.memory.recall({ query, project: run.conversation.project, exclude });
  return block ? { context: { memory: block.text }, recalled: block.facts } : {};
}

/** Whether this is mail from a teammate that would have woken the agent, had it come a moment later. */
function continuesLoop({ id, transcript }: ActiveRun, messages: Message[]): boolean {
  return transcript.openReply(id)?.reply.calls.length === 0 && messages.every(({ source }) => source === 'mail');
}

/** Moves this request's mail, and any that wakes nobody, into the transcript. Other requests' mail waits for a run of its own. */
export async function readInbox(run: ActiveRun): Promise<void> {
  run.hasMail = false;
  const inbox = await run.services.store.read.inbox.all({ conversationId: run.conversation.id });
  const mail = inbox.filter(({ requestId, state }) => state !== 'waking' || requestId === run.requestId);
  const messages: Message[] = [];
  for (const { message } of mail) messages.push(await screened(run, message));
  const last = messages.at(-1);
  if (!last) return;

  const recall = await recallFor(run, messages);
  await record(run, async (tx) => {
    if (continuesLoop(run, messages)) await countAsRun(tx, run);
    await tx.inbox.remove({ id: mail.map(({ id }) => id) });
    const task = run.conversation.kind === 'member' && (await unblockOn(tx, run.conversation.id, messages));
    const standing = await newContext(tx, run, run.transcript.messages);
    const context = { ...standing, ...recall.context, ...(task && { task }), ...last.context };
    return [...messages.slice(0, -1), { ...last, ...recall, context }];
  });
  if (run.told.every(({ from }) => from === 'UserPromptSubmit')) throw new CadreError('hook-blocked', last.text);
}
