import type { Fact } from '@cadre/protocol';
import type { IndexedFact, Records } from '@cadre/store';
import { publicFact, recalledShelves, searchedShelves } from '../facts.ts';
import type { Services } from '../services.ts';
import { clip, factLine, fence } from '../text/fence.ts';
import { rank } from './rank.ts';

const BUDGET_CHARS = 2400;
const FACT_CHARS = 400;
const MAX_RELEVANT = 10;
const MAX_STANDING = 3;
/** Of the best match's score. */
const LEAST_SHARE = 0.3;
const RANKED_FOR_A_CONVERSATION = 1000;

export interface Recalled {
  text: string;
  facts: Pick<Fact, 'id' | 'text'>[];
}

/** What an agent wrote about the user is attached only where it is relevant. */
export async function standingFacts({ facts }: Records): Promise<IndexedFact[]> {
  const said = await facts.aboutUser('user', MAX_STANDING);
  return [...said, ...(await facts.aboutUser('import', MAX_STANDING - said.length))];
}

export async function recall(
  services: Services,
  { query, project, exclude }: { query: string; project: string; exclude: ReadonlySet<string> },
): Promise<Recalled | undefined> {
  const ranked = await rank(services, query, recalledShelves(project), MAX_RELEVANT);
  const least = (ranked[0]?.score ?? 0) * LEAST_SHARE;
  const relevant = ranked.slice(0, MAX_RELEVANT).flatMap(({ fact, score }) => (score >= least ? [fact] : []));
  const lines = new Map<string, string>();
  const facts: Recalled['facts'] = [];
  for (const fact of [...relevant, ...(await standingFacts(services.store.read))]) {
    if (exclude.has(fact.id) || lines.has(fact.fingerprint)) continue;
    const line = factLine(fact, FACT_CHARS);
    if (fence([...lines.values(), line]).length > BUDGET_CHARS) continue;
    lines.set(fact.fingerprint, line);
    facts.push({ id: fact.id, text: clip(fact.text, FACT_CHARS) });
  }
  return facts.length > 0 ? { text: fence([...lines.values()]), facts } : undefined;
}

export async function list(
  services: Services,
  { q, project, conversationId, limit }: { q?: string; project?: string; conversationId?: string; limit: number },
): Promise<Fact[]> {
  const shelves = project === undefined ? undefined : searchedShelves(project);
  if (!q?.trim()) return (await services.store.read.facts.latest({ shelves, conversationId }, limit)).map(publicFact);
  const ranked = await rank(services, q, shelves, conversationId ? RANKED_FOR_A_CONVERSATION : limit);
  return ranked
    .filter(({ fact }) => !conversationId || fact.conversationId === conversationId)
    .slice(0, limit)
    .map(({ fact }) => publicFact(fact));
}
