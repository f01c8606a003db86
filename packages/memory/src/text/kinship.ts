const SHORTEST_ROOT = 4;
const LEAST_KINSHIP = 0.66;

const inflects = (term: string): boolean => /^[\p{L}\p{M}]{3,}$/u.test(term);

/** The beginning that the other forms of a word are taken to share. */
export function rootOf(term: string): string {
  return inflects(term) ? term.slice(0, Math.max(SHORTEST_ROOT, Math.ceil(term.length * 0.6))).toWellFormed() : term;
}

/** The forms that are too short to begin with the term's root. */
export function stubsOf(term: string): string[] {
  const shortest = Math.max(SHORTEST_ROOT - 1, Math.ceil(term.length / 2));
  const length = Math.max(0, rootOf(term).length - shortest);
  return inflects(term) ? Array.from({ length }, (_, more) => term.slice(0, shortest + more).toWellFormed()) : [];
}

/**
 * How likely two terms are to be forms of one word, from 0 to 1, judged by the share of their letters that
 * they begin with. It stands in for a stemmer in any language that inflects by endings, and forgives late typos.
 */
export function kinship(one: string, other: string): number {
  if (!inflects(one) || !inflects(other)) return 0;
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared += 1;
  if (shared < Math.min(SHORTEST_ROOT, one.length, other.length)) return 0;
  const share = (2 * shared) / (one.length + other.length);
  return share >= LEAST_KINSHIP ? share : 0;
}
