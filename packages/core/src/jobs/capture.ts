import type { Message } from '@cadre/protocol';
import type { JobInput, Records } from '@cadre/store';
import { type ActiveRun, addressOf } from '../run/active-run.ts';
import { queueJob } from '../run/mail.ts';
import type { Actor } from '../site/actor.ts';
import { askForJson } from './background.ts';

const INSTRUCTIONS: Message['source'][] = ['user', 'brief', 'handoff', 'task'];

/** Queues what is to be remembered of a run. Only its instruction is looked at: never replies, tool output or recall. */
export async function queueCapture(tx: Records, run: Actor & Pick<ActiveRun, 'settings' | 'told'>): Promise<void> {
  const { enabled, minUserChars, maxPerConversation } = run.settings.config.memory.capture;
  const instructions = run.told.filter(({ source }) => INSTRUCTIONS.includes(source));
  const text = instructions.map((message) => message.text).join('\n\n');
  if (!enabled || !text) return;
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
  if (text.trim().length < minUserChars) return skip('the instruction is shorter than memory.capture.minUserChars');
  if ((await tx.jobs.count({ conversationId: address.conversationId, kind: 'capture' })) >= maxPerConversation) {
    return skip('this conversation has reached memory.capture.maxPerConversation');
  }
  const author = instructions.every(({ source }) => source === 'user') ? 'user' : 'agent';
  await queueJob(tx, address, { kind: 'capture', runId: run.id, text, author });
}

export function capture(job: Actor, { runId, text, author }: Extract<JobInput, { kind: 'capture' }>): Promise<string> {
  const { services, conversation } = job;
  const { maxInputChars } = services.settingsAt(conversation).config.memory.capture;
  const { project, id: conversationId } = conversation;
  return services.memory.capture({
    text,
    author,
    project,
    conversationId,
    runId,
    maxInputChars,
    ask: (prompt) => askForJson(job, prompt),
  });
}
