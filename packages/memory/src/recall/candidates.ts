import type { Records, Shelves } from '@cadre/store';
import type { Form, Word } from './query.ts';

/** How many entries of the index one query may read. Rare terms are read whole, common ones from the latest back. */
const READ_BUDGET = 8000;
const COMMON_TERMS_JOINED = 3;
const JOINT_HOLDERS = 30;

/** A term with the `seq` of the facts that hold it, in descending order. */
export interface Posting extends Form {
  seqs: number[];
}

/** For each word of the query its postings, the heaviest first. */
export type Postings = Posting[][];

async function readIndex({ facts }: Records, postings: Postings, shelves: Shelves): Promise<Set<Posting>> {
  const rarestFirst = postings.flat().sort((a, b) => a.facts - b.facts);
  const cutShort = new Set<Posting>();
  let budget = READ_BUDGET;
  for (const [at, posting] of rarestFirst.entries()) {
    const share = Math.floor(budget / (rarestFirst.length - at));
    posting.seqs = await facts.index.holding([posting.term], shelves, share);
    if (posting.seqs.length === share) cutShort.add(posting);
    budget -= posting.seqs.length;
  }
  return cutShort;
}

function heaviest(postings: Postings, length: number): number[] {
  const size = postings.flat().reduce((most, { seqs }) => Math.max(most, seqs[0] ?? 0), 0) + 1;
  const [totals, lastWord] = [new Float32Array(size), new Uint8Array(size)];
  const found: number[] = [];
  for (const [at, word] of postings.entries()) {
    for (const { seqs, weight } of word) {
      for (const seq of seqs) {
        if (lastWord[seq] === 0) found.push(seq);
        if (lastWord[seq] !== at + 1) totals[seq] = (totals[seq] ?? 0) + weight;
        lastWord[seq] = at + 1;
      }
    }
  }
  const totalOf = (seq: number): number => totals[seq] ?? 0;
  const least = new Float32Array(found.map(totalOf)).sort().at(-length) ?? 0;
  const above = found.filter((seq) => totalOf(seq) > least);
  return above.concat(found.filter((seq) => totalOf(seq) === least).slice(0, length - above.length));
}

/** The facts worth scoring in full, found with work that does not grow with the store. */
export async function candidates(
  records: Records,
  words: Word[],
  shelves: Shelves,
  length: number,
): Promise<{ seqs: number[]; postings: Postings }> {
  const postings: Postings = words.map((word) => word.map((form) => ({ ...form, seqs: [] })));
  const cutShort = await readIndex(records, postings, shelves);
  const seqs = heaviest(postings, length);
  // An old fact that only its combination of common words sets apart lies beyond what was read.
  const common = postings.flatMap(([first]) => (first && cutShort.has(first) ? [first.term] : []));
  if (common.length > 1) {
    seqs.push(...(await records.facts.index.holding(common.slice(0, COMMON_TERMS_JOINED), shelves, JOINT_HOLDERS)));
  }
  return { seqs, postings };
}
