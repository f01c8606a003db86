/** English is stemmed well already, so a word that may be English is held to more. */
const STRICT = { shortestRoot: 4, rootShare: 0.6, leastKinship: 0.66 };
const LENIENT = { shortestRoot: 3, rootShare: 0.5, leastKinship: 0.55 };

const rulesFor = (term: string): typeof STRICT => (/^[a-z]+$/.test(term) ? STRICT : LENIENT);
const inflects = (term: string): boolean => /^[\p{L}\p{M}]{3,}$/u.test(term);

/** The beginning that the other forms of a word are taken to share. */
export function rootOf(term: string): string {
  const { shortestRoot, rootShare } = rulesFor(term);
  return inflects(term)
    ? term.slice(0, Math.max(shortestRoot, Math.ceil(term.length * rootShare))).toWellFormed()
    : term;
}

/** The forms that are too short to begin with the term's root. */
export function stubsOf(term: string): string[] {
  const shortest = Math.max(STRICT.shortestRoot - 1, Math.ceil(term.length / 2));
  const length = Math.max(0, rootOf(term).length - shortest);
  return inflects(term) ? Array.from({ length }, (_, more) => term.slice(0, shortest + more).toWellFormed()) : [];
}

/**
 * How likely two terms are to be forms of one word, from 0 to 1, judged by the share of their letters that
 * they begin with. It stands in for a stemmer in any language that inflects by endings, and forgives late typos.
 */
export function kinship(one: string, other: string): number {
  if (!inflects(one) || !inflects(other)) return 0;
  const { shortestRoot, leastKinship } = rulesFor(one + other);
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared += 1;
  if (shared < Math.min(shortestRoot, one.length, other.length)) return 0;
  const share = (2 * shared) / (one.length + other.length);
  return share >= leastKinship ? share : 0;
}
