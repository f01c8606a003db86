import { kinship } from '../text/kinship.ts';
import { termsOf, wordsOf } from '../text/terms.ts';

/** In most languages a shorter word is grammar, which a fact may add. */
const SHORTEST_CLAIM = 4;
const SUBJECT = 'user';

const isAmong = (term: string, terms: string[]): boolean =>
  terms.some((other) => other === term || kinship(term, other) > 0);

/** Models change a quotation's case and punctuation, and leave out its middle. */
function isQuoted(quote: string, message: string): boolean {
  const words = new Set(wordsOf(message));
  return wordsOf(quote).every((word) => words.has(word));
}

/**
 * Whether the message holds the words that the model quotes, and they bear the fact out: it adds no number, and no
 * more words than it takes from them. A correction may also take words from the fact that it replaces.
 */
export function isSupported(fact: string, quote: string, message: string, replaced = ''): boolean {
  const terms = [...new Set(termsOf(fact))].filter((term) => term !== SUBJECT);
  const [quoted, known] = [termsOf(quote), termsOf(`${message}\n${replaced}`)];
  const added = terms.filter((term) => !isAmong(term, known));
  return (
    isQuoted(quote, message) &&
    terms.some((term) => isAmong(term, quoted)) &&
    !added.some((term) => /^\d+$/.test(term) && !message.includes(term)) &&
    added.filter(({ length }) => length >= SHORTEST_CLAIM).length <= terms.length - added.length
  );
}
