import type { IndexedFact, Passage, Records, Tombstone } from '@cadre/store';
import { gistOf } from '../facts.ts';
import type { Services } from '../services.ts';
import { termsOf } from '../text/terms.ts';
import { catchUp, readable, SPOKEN } from './transcripts.ts';

const PASSAGE_SHELF = 'passages';
const MOST_PASSAGES = 200;
const MOST_TERMS = 32;
/** The share of a fact's terms that a sentence must hold to state it. It is lower where the fact was captured. */
const STATED = { atSource: 0.5, elsewhere: 0.75 };
/** A fact says "the user" where a message says "I" or "you". */
const THE_USER = 'user';

const gistOfPassage = ({ text }: Passage): string => gistOf(readable(text, []));

function states({ text }: Passage, terms: string[], share: number): boolean {
  return readable(text, [])
    .split(/(?<=[.!?]\s|[。\n])/)
    .map(termsOf)
    .some((said) => terms.filter((term) => said.includes(term)).length >= terms.length * share);
}

/** Tombstones for the messages and replies that state a fact, in which a search would otherwise find it again. */
export async function tombstonesOfPassages(services: Services, fact: IndexedFact): Promise<Tombstone[]> {
  const terms = [...new Set(termsOf(fact.text))].filter((term) => term !== THE_USER).slice(0, MOST_TERMS);
  if (terms.length === 0) return [];
  await catchUp(services);
  const { transcripts } = services.store.read;
  const seqs = await transcripts.matches({ prefixes: terms, project: fact.project ?? undefined }, MOST_PASSAGES);
  const passages = await Promise.all(seqs.map((seq) => transcripts.between(SPOKEN, seq, seq)));
  return passages
    .flat()
    .filter((each) =>
      states(each, terms, STATED[each.conversationId === fact.conversationId ? 'atSource' : 'elsewhere']),
    )
    .map((passage) => ({ gist: gistOfPassage(passage), shelf: PASSAGE_SHELF, reason: 'forgotten' }));
}

export async function withoutForgotten({ facts }: Records, passages: Passage[]): Promise<Passage[]> {
  const tombstones = await Promise.all(passages.map((passage) => facts.tombstones(gistOfPassage(passage))));
  return passages.filter((_, at) => !tombstones[at]?.some(({ shelf }) => shelf === PASSAGE_SHELF));
}
