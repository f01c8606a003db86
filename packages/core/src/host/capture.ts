import type { Conversation, Message } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { JobInput, Records } from '@cadre/store';
import { type Actor, addressOf } from '../requests/actor.ts';
import { branchOf } from '../requests/branches.ts';
import { localDay } from '../requests/budget.ts';
import { queueJob } from '../requests/mail.ts';
import { backgroundFor } from './kit.ts';
import type { Host } from './services.ts';

const INSTRUCTIONS: Message['source'][] = ['user', 'brief', 'handoff', 'task'];

const ASKS_TO_REMEMBER = /\b(remember|don[’']?t forget|do not forget|keep in mind|from now on|note that)\b/i;

/** A home thread never ends, so its captures are counted by the day. */
async function hasReached(tx: Records, { id, kind }: Conversation, most: number): Promise<boolean> {
  const latest = await tx.jobs.latest({ conversationId: id, kind: 'capture' }, most);
  const oldest = latest.at(-1);
  if (latest.length < most || !oldest || kind !== 'home') return latest.length >= most;
  return localDay(new Date((await tx.requests.get(oldest.requestId)).createdAt)) === localDay();
}

/** Queues what is to be remembered of a run. Only its instruction is looked at: never replies, tool output or recall. */
export async function queueCapture(
  tx: Records,
  run: Actor,
  settings: Settings,
  told: readonly Message[],
): Promise<void> {
  const { enabled, minUserChars, maxPerConversation } = settings.config.memory.capture;
  const instructions = told.filter(({ source }) => INSTRUCTIONS.includes(source));
  const text = instructions.map((message) => message.text).join('\n\n');
  // Their briefs are copies of another conversation's.
  if (!enabled || !text || run.conversation.kind === 'reviewer' || run.conversation.kind === 'attempt') return;
  // Where the forge has a say, a brief may only repeat its words.
  const branch = instructions.some(({ source }) => source !== 'user')
    ? await branchOf(tx, run.conversation)
    : undefined;
  if (branch?.issue || branch?.pullRequest || (branch && (await tx.automationRuns.count({ requestId: run.requestId }))))
    return;
  const address = addressOf(run);
  if (run.conversation.kind === 'member' && instructions.some(({ source }) => source === 'task')) {
    await queueJob(tx, address, { kind: 'remember-brief', text });
  }
  const skip = async (why: string): Promise<void> =>
    void (await tx.journal.append(
      'job',
      { ...address, runId: run.id },
      { id: run.id, kind: 'capture', status: 'done', outcome: `Skipped: ${why}.` },
    ));
  const isAskedFor = instructions.some((message) => message.source === 'user' && ASKS_TO_REMEMBER.test(message.text));
  if (text.trim().length < minUserChars && !isAskedFor)
    return skip('the instruction is shorter than memory.capture.minUserChars');
  if (await hasReached(tx, run.conversation, maxPerConversation)) {
    return skip('this conversation has reached memory.capture.maxPerConversation');
  }
  const author = instructions.every(({ source }) => source === 'user') ? 'user' : 'agent';
  await queueJob(tx, address, { kind: 'capture', runId: run.id, text, author });
}

export function capture(
  host: Host,
  job: Actor,
  { runId, text, author }: Extract<JobInput, { kind: 'capture' }>,
): Promise<string> {
  const { maxInputChars } = job.settings().config.memory.capture;
  const { project, id: conversationId } = job.conversation;
  return host.services.memory.capture({
    text,
    author,
    project,
    conversationId,
    runId,
    maxInputChars,
    ask: (prompt) => backgroundFor(host, job).askForJson(prompt),
  });
}
