import type { Asked, Message } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { clip } from '../base/text.ts';
import type { Step } from './transcript.ts';

export const NEW_WORK: Message['source'][] = ['user', 'brief', 'handoff', 'task', 'forge'];

/** The latest request may be only "go on", which means nothing without the one before. */
const REQUESTS_KEPT = 2;
const LEAST_ROOM = 200;

async function askedIn(records: Records, steps: readonly Step[]): Promise<Asked[]> {
  const asked: Asked[] = [];
  for (const { message, runId } of steps) {
    asked.push(...(message?.asked ?? []));
    if (!message || !NEW_WORK.includes(message.source)) continue;
    const text = [`[${message.source}] ${message.text}`, message.context?.command].filter(Boolean).join('\n');
    asked.push({ requestId: (runId && (await records.runs.find(runId))?.requestId) ?? null, text });
  }
  return asked;
}

/** The words of the latest requests that are among the `older` steps. Each leaves half of the room to those before it. */
export async function wordsToKeep(
  records: Records,
  older: readonly Step[],
  kept: readonly Step[],
  room: number,
): Promise<Asked[]> {
  const replaced = await askedIn(records, older);
  const requests = [...replaced, ...(await askedIn(records, kept))].map(({ requestId }) => requestId);
  const latest = [...new Set(requests.reverse())].slice(0, REQUESTS_KEPT);
  const waiting = replaced.filter(({ requestId }) => latest.includes(requestId));
  const words: Asked[] = [];
  let left = room;
  for (let next = waiting.pop(); next && left >= LEAST_ROOM; next = waiting.pop()) {
    const text = clip(next.text, waiting.length > 0 ? left / 2 : left);
    words.unshift({ ...next, text });
    left -= text.length;
  }
  return words;
}

export function describeAsked(asked: Asked[]): string {
  const texts = asked.map(({ text }) => text);
  return ['What you were last asked, word for word and oldest first. Some of it may be done.', ...texts].join('\n');
}
