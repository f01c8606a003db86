import type { IndexedFact, Records, Shelves } from '@cadre/store';
import { candidates, type Posting, type Postings } from './candidates.ts';
import { shareLentAt } from './context.ts';
import { wordsToFind } from './query.ts';

const SHORTLIST = 150;
const USUAL_TERMS = 10;
const LENGTH_PENALTY = 0.15;
/** What is left of a loan for a word that the fact holds itself. */
const ECHO_SHARE = 0.5;
const PHRASE_SHARE = 0.3;

export interface Scored {
  fact: IndexedFact;
  score: number;
}

/** A word of the query, found at a place among a fact's terms. */
interface Hit {
  word: number;
  place: number;
  weight: number;
}

function distanceToNearestOther(descending: number[], seq: number): number {
  let [low, high] = [0, descending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((descending[middle] ?? 0) > seq) low = middle + 1;
    else high = middle;
  }
  const later = low > 0 ? descending[low - 1] : undefined;
  const earlier = descending[descending[low] === seq ? low + 1 : low];
  return Math.min((later ?? Infinity) - seq, seq - (earlier ?? -Infinity));
}

function lent(word: Posting[], seq: number): number {
  let best = 0;
  for (const { seqs, weight } of word) {
    best = Math.max(best, weight * shareLentAt(distanceToNearestOther(seqs, seq)));
  }
  return best;
}

/** In the order of the fact's terms. */
function hitsAmong(terms: string[], postings: Postings): Hit[] {
  const hits: Hit[] = [];
  for (const [word, forms] of postings.entries()) {
    const form = forms.find(({ term }) => terms.includes(term));
    if (form) hits.push({ word, place: terms.indexOf(form.term), weight: form.weight });
  }
  return hits.sort((a, b) => a.place - b.place);
}

/** A fact is about what it begins with, and words that stand together say more than the same words apart. */
function placement(hits: Hit[]): number {
  let bonus = hits[0]?.place === 0 ? hits[0].weight : 0;
  for (const [at, next] of hits.slice(1).entries()) {
    const { place, weight } = hits[at] as Hit;
    if (next.place > place) bonus += (PHRASE_SHARE * Math.min(weight, next.weight)) / (next.place - place) ** 2;
  }
  return bonus;
}

function relevanceOf(fact: IndexedFact, postings: Postings): number {
  const terms = fact.terms.split(' ');
  const hits = hitsAmong(terms, postings);
  const brevity = 1 / (1 + LENGTH_PENALTY * (terms.length / USUAL_TERMS - 1));
  return postings.reduce((score, forms, word) => {
    const [own, loan] = [hits.find((hit) => hit.word === word), lent(forms, fact.seq)];
    return score + (own ? Math.max(own.weight * brevity, loan) + ECHO_SHARE * loan : loan);
  }, placement(hits));
}

/** Facts that share a word with the query, in no order. */
export async function relevantByText(
  records: Records,
  query: string,
  shelves: Shelves,
  wanted: number,
): Promise<Scored[]> {
  const words = await wordsToFind(records, query, shelves);
  const { seqs, postings } = await candidates(records, words, shelves, Math.max(SHORTLIST, wanted));
  const facts = await records.facts.withAny('seq', seqs);
  return facts.map((fact) => ({ fact, score: relevanceOf(fact, postings) }));
}
