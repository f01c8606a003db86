import type { Records, TermCount } from '@cadre/store';
import { kinship, rootOf } from '../text/kinship.ts';
import { termsOf } from '../text/terms.ts';

const MAX_QUERY_CHARS = 8000;
const MAX_WORDS = 24;
const MAX_UNKNOWN_WORDS = 24;
const KIN_LOOKED_AT = 6;
const MAX_KIN = 3;
const KIN_SHARE = 0.6;

/** One of the terms that stand for a word of the query, and what a fact earns by holding it. */
export interface Form extends TermCount {
  weight: number;
}

/** A word's own term and its kin. A fact earns the weight of the best one that it holds. */
export type Word = Form[];

/** People put the question before or after what they paste. */
export function endsOf(query: string): string {
  const half = MAX_QUERY_CHARS / 2;
  return query.length <= MAX_QUERY_CHARS ? query : `${query.slice(0, half)}\n${query.slice(-half)}`;
}

const rarity = (holders: number, size: number): number => Math.log(1 + (size - holders + 0.5) / (holders + 0.5));

async function kinOf({ facts }: Records, term: string): Promise<(TermCount & { kinship: number })[]> {
  const shortest = term.slice(0, 3).toWellFormed();
  const nearby = await facts.index.around(term, rootOf(term), KIN_LOOKED_AT);
  const stubs = term.length > 3 && term.length <= 6 ? await facts.index.counts([shortest]) : [];
  return [...nearby, ...stubs]
    .map((other) => ({ ...other, kinship: kinship(term, other.term) }))
    .filter((other) => other.kinship > 0)
    .sort((a, b) => b.kinship - a.kinship)
    .slice(0, MAX_KIN);
}

const heaviest = (word: Word): number => Math.max(...word.map(({ weight }) => weight));

/** The most telling words of a text, so that a page costs little more than a question. */
export async function wordsToFind(records: Records, query: string): Promise<Word[]> {
  const mentions = new Map<string, number>();
  for (const term of termsOf(query)) mentions.set(term, (mentions.get(term) ?? 0) + 1);
  const size = await records.facts.index.size();
  const weigh = (term: string, holders: number): number =>
    rarity(holders, size) * (1 + Math.log(mentions.get(term) ?? 1) / 4);

  const counts = await records.facts.index.counts([...mentions.keys()]);
  const known = counts.map((count) => ({ ...count, weight: weigh(count.term, count.facts) }));
  const found = new Set(counts.map(({ term }) => term));
  const unknown = [...mentions.keys()].filter((term) => !found.has(term)).slice(0, MAX_UNKNOWN_WORDS);
  const chosen = [
    ...known.sort((a, b) => b.weight - a.weight).slice(0, MAX_WORDS),
    ...unknown.map((term) => ({ term, facts: 0, weight: 0 })),
  ];

  const words: Word[] = [];
  for (const own of chosen) {
    const kin = (await kinOf(records, own.term)).filter(({ term }) => !mentions.has(term));
    const forms = kin.map(({ term, facts, kinship }) => ({
      term,
      facts,
      weight: KIN_SHARE * kinship * weigh(own.term, facts + own.facts),
    }));
    words.push(own.facts > 0 ? [own, ...forms] : forms);
  }
  return words
    .filter((word) => word.length > 0)
    .sort((a, b) => heaviest(b) - heaviest(a))
    .slice(0, MAX_WORDS);
}
