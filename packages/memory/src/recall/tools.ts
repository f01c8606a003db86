import { CadreError } from '@cadre/protocol';
import type { Passage } from '@cadre/store';
import { searchedShelves } from '../facts.ts';
import type { Services } from '../services.ts';
import { clip, dayOf, factLine, fence, oneLine } from '../text/fence.ts';
import { rootOf } from '../text/kinship.ts';
import { termsOf } from '../text/terms.ts';
import { withoutForgotten } from './forgotten.ts';
import { rank } from './rank.ts';
import { findPassages, readable, SPOKEN } from './transcripts.ts';

const DEFAULT_LIMIT = 8;
const MAX_LIMIT = 30;
const EXCERPT_CHARS = 400;
const BESIDE_CHARS = 1500;
const WHOLE_CHARS = 20_000;
const FACTS_BESIDE = 3;
const PASSAGES_BESIDE = 2;
const PASSAGE_ID = /^m(\d{1,12})$/;

/** Begins at the sentence that holds the most words of the query. */
function excerpt(text: string, query: string): string {
  if (text.length <= EXCERPT_CHARS) return text;
  const roots = [...new Set(termsOf(query).map(rootOf))];
  const sentences = text.match(/[^\n]{1,200}?(?:[.!?]\s|[。\n]|$)|[\s\S]{1,200}/g) ?? [];
  const hits = sentences.map((sentence) => {
    const terms = termsOf(sentence);
    return roots.filter((root) => terms.some((term) => term.startsWith(root))).length;
  });
  const first = hits.indexOf(Math.max(...hits));
  return (first > 0 ? '…' : '') + sentences.slice(first).join('');
}

function passageLine({ seq, at, source, agentId, title }: Passage, text: string, length: number): string {
  const speaker = source === 'user' ? 'the user' : source === 'reply' ? agentId : `an agent's ${source} to ${agentId}`;
  const place = title ? ` in ${JSON.stringify(clip(title, 60))}` : '';
  return `[m${seq}] (${speaker}${place}, ${dayOf(at)}) ${clip(oneLine(text), length)}`;
}

const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? [heading, ...lines] : []);

export async function search(
  services: Services,
  args: { query: string; project: string; conversationId: string; limit?: number },
): Promise<string> {
  const limit = Math.max(1, Math.min(Math.floor(args.limit ?? DEFAULT_LIMIT), MAX_LIMIT));
  const ranked = await rank(services, args.query, searchedShelves(args.project), limit);
  const facts = ranked.slice(0, limit).map(({ fact }) => fact);
  const shown = new Set(facts.map(({ text }) => oneLine(text)));
  const found = await withoutForgotten(services.store.read, await findPassages(services, args, limit));
  const passages = found.flatMap((passage) => {
    const text = readable(passage.text, services.secrets());
    return shown.has(oneLine(text)) ? [] : [passageLine(passage, excerpt(text, args.query), EXCERPT_CHARS)];
  });
  const factLines = facts.map((fact) => factLine({ ...fact, text: excerpt(fact.text, args.query) }, EXCERPT_CHARS));
  const lines = [...section('Facts:', factLines), ...section('Earlier conversations:', passages)];
  return lines.length > 0 ? fence(lines) : 'Nothing in memory matches. Try other words.';
}

async function expandPassage({ store, secrets }: Services, seq: number, project: string): Promise<string[]> {
  const [passage] = await store.read.transcripts.between(SPOKEN, seq, seq);
  if (passage?.project !== project) return [];
  const { before, after } = await store.read.transcripts.beside(SPOKEN, passage, PASSAGES_BESIDE);
  return (await withoutForgotten(store.read, [...before, passage, ...after])).map((each) =>
    passageLine(each, readable(each.text, secrets()), each === passage ? WHOLE_CHARS : BESIDE_CHARS),
  );
}

async function expandFact({ store }: Services, id: string, project: string): Promise<string[]> {
  const shelves = searchedShelves(project);
  const [fact] = await store.read.facts.withAny('id', [id]);
  if (!fact || !shelves.includes(fact.shelf)) return [];
  const nearby = await store.read.facts.after(fact.seq - FACTS_BESIDE - 1, 2 * FACTS_BESIDE + 1);
  const beside = nearby
    .filter(({ seq, shelf }) => seq !== fact.seq && seq <= fact.seq + FACTS_BESIDE && shelves.includes(shelf))
    .map((other) => factLine(other, EXCERPT_CHARS));
  return [factLine(fact, WHOLE_CHARS), ...section('Learned with it:', beside)];
}

export async function expand(services: Services, args: { id: string; project: string }): Promise<string> {
  const id = args.id.replace(/[\s[\]]/g, '').toLowerCase();
  const seq = PASSAGE_ID.exec(id)?.[1];
  const lines = await (seq
    ? expandPassage(services, Number(seq), args.project)
    : expandFact(services, id, args.project));
  if (lines.length > 0) return fence(lines);
  throw new CadreError('not-found', `No memory has the id ${JSON.stringify(args.id)}. Use an id from memory_search.`);
}
