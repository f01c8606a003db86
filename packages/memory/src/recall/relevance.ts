import type { IndexedFact, Records, Shelves } from '@cadre/store';
import { CONTEXT_REACH } from '../facts.ts';
import { type Form, type Word, wordsToFind } from './query.ts';

/** How many entries of the index one query may read. Rare terms are read whole, common ones from the latest back. */
const READ_BUDGET = 16_000;
const SHORTLIST = 150;

export interface Scored {
  fact: IndexedFact;
  score: number;
}

/** For one word, what each fact that holds it earns, by `seq`. */
type Holders = Map<number, number>;

interface Reading {
  holders: Holders[];
  /** The terms that had more facts than their share of the budget. */
  cutShort: Form[];
}

async function readIndex({ facts }: Records, words: Word[], shelves: Shelves): Promise<Reading> {
  const holders = words.map((): Holders => new Map());
  const forms = words.flatMap((word, at) => word.map((form) => ({ form, earned: holders[at] as Holders })));
  const cutShort: Form[] = [];
  let budget = READ_BUDGET;
  for (const [at, { form, earned }] of forms.sort((a, b) => a.form.facts - b.form.facts).entries()) {
    const share = Math.floor(budget / (forms.length - at));
    const seqs = await facts.index.holding([form.term], shelves, share);
    for (const seq of seqs) earned.set(seq, Math.max(form.weight, earned.get(seq) ?? 0));
    if (seqs.length === share) cutShort.push(form);
    budget -= seqs.length;
  }
  return { holders, cutShort };
}

function shortlist(holders: Holders[], length: number): number[] {
  const totals = new Map<number, number>();
  for (const earned of holders) earned.forEach((weight, seq) => void totals.set(seq, (totals.get(seq) ?? 0) + weight));
  const least = Float64Array.from(totals.values()).sort().at(-length) ?? 0;
  const [above, level]: [number[], number[]] = [[], []];
  totals.forEach((total, seq) => {
    if (total >= least) (total > least ? above : level).push(seq);
  });
  return [...above, ...level].slice(0, length);
}

/** A fact often leaves unsaid what the ones learned beside it have said, so it earns a part of their words. */
function lent(earned: Holders, seq: number): number {
  let best = 0;
  for (let distance = 1; distance <= CONTEXT_REACH; distance += 1) {
    const weight = Math.max(earned.get(seq - distance) ?? 0, earned.get(seq + distance) ?? 0);
    best = Math.max(best, weight * 0.5 * 0.7 ** (distance - 1));
  }
  return best;
}

function relevanceOf(fact: IndexedFact, words: Word[], holders: Holders[]): number {
  const terms = fact.terms.split(' ');
  const held = new Set(terms);
  const brevity = 1 / (1 + 0.15 * (terms.length / 10 - 1));
  let score = 0;
  for (const [at, word] of words.entries()) {
    const own = word.reduce((best, { term, weight }) => (held.has(term) ? Math.max(best, weight) : best), 0);
    const l = lent(holders[at] as Holders, fact.seq);
    score += own > 0 ? Math.max(own * brevity, l) + 0.3 * l : l;
  }
  return score;
}

/** The facts that share a word with the query, scored in the manner of BM25, in no order. */
export async function relevantByText(
  records: Records,
  query: string,
  shelves: Shelves,
  wanted: number,
): Promise<Scored[]> {
  const words = await wordsToFind(records, query);
  const { holders, cutShort } = await readIndex(records, words, shelves);
  const seqs = shortlist(holders, Math.max(SHORTLIST, wanted));
  if (cutShort.length > 1) {
    const common = cutShort.filter((form) => words.some(([first]) => first === form)).map(({ term }) => term);
    if (common.length > 1) seqs.push(...(await records.facts.index.holding(common.slice(0, 3), shelves, 30)));
  }
  const facts = await records.facts.withAny('seq', seqs);
  return facts.map((fact) => ({ fact, score: relevanceOf(fact, words, holders) }));
}
