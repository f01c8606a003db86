import type { Match } from '@cadre/protocol';
import type { Services } from '../services.ts';
import { stemOf, termsOf, writtenWords } from '../text/terms.ts';
import { endsOf } from './query.ts';
import { catchUp, MAX_TERMS, readable, SPOKEN } from './transcripts.ts';

const TITLES_SEARCHED = 5000;
const EXCERPT = { before: 30, length: 160 };

export interface Found {
  id: string;
  /** None if only its title matches. */
  match?: Match;
}

/** For each word that counts, the beginnings that stand for it. The last may be half typed, so it always counts. */
function beginningsOf(q: string): string[][] {
  const words = writtenWords(endsOf(q));
  const telling = words.filter((word, index) => index === words.length - 1 || termsOf(word).length > 0);
  return telling.slice(0, MAX_TERMS).map((word) => {
    const stem = stemOf(word);
    return word.startsWith(stem) ? [stem] : [word, stem];
  });
}

function isInTitle(title: string, typed: string[], wanted: string[][]): boolean {
  if (typed.every((word) => title.toLowerCase().includes(word))) return true;
  const terms = termsOf(title);
  const isThere = (beginning: string): boolean => terms.some((term) => term.startsWith(beginning));
  return wanted.length > 0 && wanted.every((beginnings) => beginnings.some(isThere));
}

/** Around the longest of the beginnings that it holds, since that one says most. */
function excerptOf(text: string, wanted: string[][]): string {
  const line = text.replace(/\s+/g, ' ').trim();
  const lower = line.toLowerCase();
  const places = wanted
    .flat()
    .sort((a, b) => b.length - a.length)
    .map((beginning) => lower.indexOf(beginning));
  const place = places.find((index) => index >= 0) ?? 0;
  const earliest = place - EXCERPT.before;
  const start = earliest > 0 ? earliest + line.slice(earliest, place).indexOf(' ') + 1 : 0;
  const end = start + EXCERPT.length;
  return `${start > 0 ? '…' : ''}${line.slice(start, end).toWellFormed()}${end < line.length ? '…' : ''}`;
}

/** Root conversations: those with the words in their title, then those in or below which they were last said. */
export async function findConversations(
  services: Services,
  { q, project, limit }: { q: string; project?: string; limit: number },
): Promise<Found[]> {
  const { read } = services.store;
  const typed = q.toLowerCase().split(/\s+/).filter(Boolean);
  if (typed.length === 0) return [];
  const wanted = beginningsOf(q);
  const titles = await read.rootTitles(project, TITLES_SEARCHED);
  const titled = titles.filter(({ title }) => isInTitle(title, typed, wanted)).map(({ id }) => id);
  await catchUp(services);
  const latest = await read.transcripts.latestByRoot(wanted, project, limit);
  const withMatch = async (id: string): Promise<Found> => {
    const seq = latest.get(id);
    const [passage] = seq ? await read.transcripts.between(SPOKEN, seq, seq) : [];
    if (!passage) return { id };
    const excerpt = excerptOf(readable(passage.text, services.secrets()), wanted);
    return { id, match: { conversationId: passage.conversationId, seq: passage.seq, at: passage.at, excerpt } };
  };
  return Promise.all([...new Set([...titled, ...latest.keys()])].slice(0, limit).map(withMatch));
}
