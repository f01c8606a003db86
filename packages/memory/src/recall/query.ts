import type { Records, Shelves, TermCount } from '@cadre/store';
import { kinship, rootOf, stubsOf } from '../text/kinship.ts';
import { termsOf } from '../text/terms.ts';

const MAX_QUERY_CHARS = 8000;
const MAX_WORDS = 24;
/** Words that no fact holds may still have kin, but each costs a look-up. */
const UNKNOWN_AT_EACH_END = 16;
const KIN_LOOKED_AT = 6;
const MAX_KIN = 3;
const KIN_SHARE = 0.6;
const REPEAT_BONUS = 0.25;

/** One of the terms that stand for a word of the query, and what a fact earns by holding it. */
export interface Form extends TermCount {
  weight: number;
}

/** A word's own term and its kin, the heaviest first. A fact earns the weight of the first that it holds. */
export type Word = [Form, ...Form[]];

/** People put the question before or after what they paste. */
export function endsOf(query: string): string {
  const half = MAX_QUERY_CHARS / 2;
  return query.length <= MAX_QUERY_CHARS ? query : `${query.slice(0, half)}\n${query.slice(-half)}`;
}

const rarity = (holders: number, size: number): number => Math.log(1 + (size - holders + 0.5) / (holders + 0.5));

async function kinOf({ facts }: Records, term: string, shelves: Shelves): Promise<(TermCount & { kinship: number })[]> {
  const nearby = await facts.index.around(term, rootOf(term), shelves, KIN_LOOKED_AT);
  const stubs = await facts.index.counts(stubsOf(term), shelves);
  return [...nearby, ...stubs]
    .map((other) => ({ kinship: kinship(term, other.term), ...other }))
    .filter((other) => other.kinship > 0)
    .sort((a, b) => b.kinship - a.kinship)
    .slice(0, MAX_KIN);
}

function mentionsIn(query: string): Map<string, number> {
  const mentions = new Map<string, number>();
  for (const term of termsOf(query)) mentions.set(term, (mentions.get(term) ?? 0) + 1);
  return mentions;
}

const heaviestFirst = (one: Form, other: Form): number => other.weight - one.weight;

/** The most telling words of a text, so that a page costs little more than a question. */
export async function wordsToFind(records: Records, query: string, shelves: Shelves): Promise<Word[]> {
  const mentions = mentionsIn(query);
  const size = await records.facts.index.size(shelves);
  const weigh = (term: string, holders: number): number =>
    rarity(Math.min(holders, size), size) * (1 + REPEAT_BONUS * Math.log(mentions.get(term) ?? 1));

  const counts = await records.facts.index.counts([...mentions.keys()], shelves);
  const known = counts.map(({ term, facts }) => ({ term, facts, weight: weigh(term, facts) })).sort(heaviestFirst);
  const found = new Set(counts.map(({ term }) => term));
  const unknown = [...mentions.keys()]
    .filter((term) => !found.has(term))
    .map((term) => ({ term, facts: 0, weight: 0 }));
  unknown.splice(UNKNOWN_AT_EACH_END, unknown.length - 2 * UNKNOWN_AT_EACH_END);

  const words: Word[] = [];
  for (const own of [...known.slice(0, MAX_WORDS), ...unknown]) {
    const forms = (await kinOf(records, own.term, shelves))
      .filter(({ term }) => !mentions.has(term))
      .map(({ term, facts, kinship }) => ({
        term,
        facts,
        weight: KIN_SHARE * kinship * weigh(own.term, facts + own.facts),
      }));
    const [first, ...rest] = (own.facts > 0 ? [own, ...forms] : forms).sort(heaviestFirst);
    if (first) words.push([first, ...rest]);
  }
  return words.sort(([one], [other]) => heaviestFirst(one, other)).slice(0, MAX_WORDS);
}
