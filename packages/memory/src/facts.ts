import { hash } from 'node:crypto';
import type { Fact } from '@cadre/protocol';
import type { IndexedFact, Records, Tombstone } from '@cadre/store';
import { stemOf, termsOf, wordsOf } from './text/terms.ts';

export const MAX_FACT_CHARS = 100_000;

/** Facts this close in `seq` were learned together, and lend each other context. */
export const CONTEXT_REACH = 8;

export type NewFact = Omit<IndexedFact, 'seq'>;

const ONE_SITTING_MS = 60 * 60 * 1000;
const SHARED_SHELF = '0';
const FILLER = /^(?:an?|the|is|are|that|currently|also|on|in|at|of|with)$/;

const digest = (text: string, length: number): string => hash('sha256', text).slice(0, length);

export const projectShelf = (project: string): string => digest(`facts ${project}`, 12);
const briefShelf = (project: string | null): string => digest(`briefs ${project}`, 12);

/** What recall may attach in a project. */
export const recalledShelves = (project: string): string[] => [SHARED_SHELF, projectShelf(project)];

/** What a search may find in a project. */
export const searchedShelves = (project: string): string[] => [...recalledShelves(project), briefShelf(project)];

function shelfOf({ source, project }: Fact): string {
  if (source === 'brief') return briefShelf(project);
  return project === null ? SHARED_SHELF : projectShelf(project);
}

/** Ignores case, spacing and the punctuation of a sentence, but not signs that carry meaning, as in `x > -1`. */
export function fingerprintOf(text: string): string {
  const plain = text.normalize('NFKC').toLowerCase();
  return digest(plain.replace(/(?:[\s"“”`。]|[.,;!](?![^\s"“”`]))+/g, ' ').trim(), 20);
}

/** Equal for slight rewordings. Order, negation and comparisons count, since they can reverse a fact. */
export function gistOf(text: string): string {
  const words = wordsOf(text).filter((word) => !FILLER.test(word));
  const signs = text.match(/[<>=%\p{Sc}]|n['’]t\b|(?<!\w)-(?=\d)/gu) ?? [];
  return digest([...words.map(stemOf), ...signs].join(' '), 20);
}

export function indexed(fact: Fact): NewFact {
  return { shelf: shelfOf(fact), fingerprint: fingerprintOf(fact.text), terms: termsOf(fact.text).join(' '), ...fact };
}

export function publicFact({ seq, shelf, fingerprint, terms, ...fact }: IndexedFact): Fact {
  return fact;
}

function learnedTogether(one: NewFact, other: NewFact): boolean {
  return one.conversationId === other.conversationId && Math.abs(one.createdAt - other.createdAt) < ONE_SITTING_MS;
}

/** Stores facts as the latest learned, each out of reach of the one before unless they were learned together. */
export async function append(tx: Records, facts: NewFact[], continuesImport = false): Promise<void> {
  const [last] = await tx.facts.latest({}, 1);
  let seq = last?.seq ?? 0;
  let previous: NewFact | undefined = continuesImport || last?.conversationId ? last : undefined;
  const placed = facts.map((fact) => {
    seq += previous && learnedTogether(previous, fact) ? 1 : CONTEXT_REACH + 1;
    previous = fact;
    return { seq, ...fact };
  });
  await tx.facts.add(placed);
}

export async function retire(tx: Records, fact: IndexedFact, reason: Tombstone['reason']): Promise<void> {
  await tx.facts.remove(fact);
  await tx.facts.bury({ gist: gistOf(fact.text), shelf: fact.shelf, reason });
}

/** Whether a fact on one shelf can meet a fact on the other in the same recall. */
export function overlap(one: string, other: string): boolean {
  return one === other || one === SHARED_SHELF || other === SHARED_SHELF;
}
