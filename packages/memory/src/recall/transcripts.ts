import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Passage, Records } from '@cadre/store';
import type { Services } from '../services.ts';
import { withoutRecalled } from '../text/fence.ts';
import { rootOf } from '../text/kinship.ts';
import { maskSecrets } from '../text/secrets.ts';
import { termsOf, writtenWords } from '../text/terms.ts';
import { endsOf } from './query.ts';

/** What people and agents said. Tool results, gate output and Cadre's own notices are left out. */
export const SPOKEN: readonly Passage['source'][] = ['user', 'brief', 'handoff', 'task', 'reply'];

const EVENTS_PER_SLICE = 300;
const MAX_PASSAGE_CHARS = 20_000;
export const MAX_TERMS = 16;

export function readable(text: string, secrets: string[]): string {
  return withoutRecalled(maskSecrets(text, secrets).slice(0, MAX_PASSAGE_CHARS));
}

/** Its terms, and the words that a stem does not spell out, so that any beginning of them finds it. */
function indexed(text: string): { terms: string; words: string } {
  const terms = termsOf(text);
  const known = new Set(terms);
  return {
    terms: terms.join(' '),
    words: [...new Set(writtenWords(text))].filter((word) => !known.has(word)).join(' '),
  };
}

/** The cursor is read inside the transaction, so searches and processes that overlap index nothing twice. */
async function indexSlice(tx: Records, end: number, secrets: string[]): Promise<void> {
  const cursor = await tx.transcripts.cursor();
  if (cursor >= end) return;
  const last = Math.min(end, cursor + EVENTS_PER_SLICE);
  const passages = await tx.transcripts.between(SPOKEN, cursor + 1, last);
  const entries = passages.map(({ seq, text }) => ({ seq, ...indexed(readable(text, secrets)) }));
  await tx.transcripts.add(entries, last);
}

/** No run waits for this: a server does it between requests, and a search does what is left. */
export async function catchUp({ store, secrets }: Services): Promise<void> {
  const end = await store.read.journal.lastSeq();
  while ((await store.read.transcripts.cursor()) < end) {
    await store.write((tx) => indexSlice(tx, end, secrets()));
    await nextTurn();
  }
}

/** Leaves out what the asking conversation's model can still see for itself. */
export async function findPassages(
  services: Services,
  { query, project, conversationId }: { query: string; project: string; conversationId: string },
  limit: number,
): Promise<Passage[]> {
  const terms = [...new Set(termsOf(endsOf(query)))].slice(0, MAX_TERMS);
  if (terms.length === 0) return [];
  await catchUp(services);
  const { transcripts } = services.store.read;
  const except = { conversationId, seq: await transcripts.firstInView(conversationId) };
  // A whole term matches twice, itself and by its root, and so ranks above its kin.
  const prefixes = terms.flatMap((term) => [term, rootOf(term)]);
  const seqs = await transcripts.matches({ prefixes, project, except }, limit);
  return (await Promise.all(seqs.map((seq) => transcripts.between(SPOKEN, seq, seq)))).flat();
}
