import type { Message } from '@cadre/protocol';
import { type JobInput, newId, type Records } from '@cadre/store';
import { OPEN_RUN } from './states.ts';

export type Letter = Omit<Message, 'kind'>;

/** The sender of a notice with which the user has a run go on. */
export const THE_USER = 'the user';

export interface Address {
  conversationId: string;
  requestId: string;
}

/** How all work starts. Mail for a halted request is kept, but wakes nobody. */
export async function post(tx: Records, { conversationId, requestId }: Address, letter: Letter): Promise<void> {
  const { halted, settled } = await tx.requests.get(requestId);
  if (settled && !halted) await tx.requests.update(requestId, { settled: false });
  const state = halted ? ({ budget: 'frozen', stopped: 'quiet' } as const)[halted] : 'waking';
  await tx.addMail({ conversationId, requestId, state, message: { kind: 'message', ...letter } });
}

/** Mail that wakes nobody, for the conversation's next run. */
export function leaveInInbox(tx: Records, { conversationId, requestId }: Address, letter: Letter): Promise<void> {
  return tx.addMail({ conversationId, requestId, state: 'quiet', message: { kind: 'message', ...letter } });
}

/** Tells a conversation something without waking it. An idle one has it in its transcript at once. */
export async function leaveNote(tx: Records, { conversationId, requestId }: Address, letter: Letter): Promise<void> {
  if (await tx.runs.count({ conversationId, status: OPEN_RUN }))
    await leaveInInbox(tx, { conversationId, requestId }, letter);
  else await tx.journal.append('entry', { conversationId, requestId }, { kind: 'message', ...letter });
}

export async function queueJob(tx: Records, { conversationId, requestId }: Address, input: JobInput): Promise<string> {
  if ((await tx.requests.get(requestId)).settled) await tx.requests.update(requestId, { settled: false });
  const id = newId();
  await tx.jobs.add({
    id,
    kind: input.kind,
    requestId,
    conversationId,
    input,
    status: 'queued',
    outcome: null,
    wait: null,
  });
  return id;
}

/** The requests in which these conversations are running or about to, by conversation. */
export async function busyWith(records: Records, conversationIds: string[]): Promise<Map<string, string>> {
  const mail = await records.inbox.all({ conversationId: conversationIds, state: 'waking' });
  const runs = await records.runs.all({ conversationId: conversationIds, status: OPEN_RUN });
  return new Map([...mail, ...runs].map(({ conversationId, requestId }) => [conversationId, requestId]));
}
