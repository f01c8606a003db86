import type { Fact } from '@cadre/protocol';
import type { IndexedFact, Records } from '@cadre/store';
import { publicFact, recalledShelves, searchedShelves } from '../facts.ts';
import type { Services } from '../services.ts';
import { clip, factLine, factsShownIn, fence, withdrawalLine } from '../text/fence.ts';
import { outdatedAmong } from './outdated.ts';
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

export interface RecallRequest {
  query: string;
  project: string;
  /** The earlier blocks and results of memory's tools that the model still sees, oldest first. */
  told: readonly string[];
}

async function worthAttaching(services: Services, { query, project }: RecallRequest): Promise<IndexedFact[]> {
  if (query === '') return [];
  const ranked = await rank(services, query, recalledShelves(project), MAX_RELEVANT);
  const least = (ranked[0]?.score ?? 0) * LEAST_SHARE;
  const relevant = ranked.slice(0, MAX_RELEVANT).flatMap(({ fact, score }) => (score >= least ? [fact] : []));
  return [...relevant, ...(await standingFacts(services.store.read))];
}

/** What has changed of the facts told so far comes first, whatever the query and the budget. */
export async function recall(services: Services, request: RecallRequest): Promise<Recalled | undefined> {
  const shown = factsShownIn(request.told);
  const { corrected, withdrawn } = await outdatedAmong(services.store.read, shown, request.project);
  const lines = [...withdrawn.map(withdrawalLine), ...corrected.map((fact) => factLine(fact, FACT_CHARS, true))];
  const attached = [...corrected];
  for (const fact of await worthAttaching(services, request)) {
    if (shown.has(fact.id) || attached.some(({ fingerprint }) => fingerprint === fact.fingerprint)) continue;
    const line = factLine(fact, FACT_CHARS);
    if (fence([...lines, line]).length > BUDGET_CHARS) continue;
    lines.push(line);
    attached.push(fact);
  }
  if (lines.length === 0) return undefined;
  return { text: fence(lines), facts: attached.map(({ id, text }) => ({ id, text: clip(text, FACT_CHARS) })) };
}

export async function list(
  services: Services,
  { q, project, conversationId, limit }: { q?: string; project?: string; conversationId?: string; limit: number },
): Promise<Fact[]> {
  const shelves = project === undefined ? undefined : searchedShelves(project);
  if (!q?.trim()) {
    const except = conversationId ? undefined : 'brief';
    return (await services.store.read.facts.latest({ shelves, conversationId, except }, limit)).map(publicFact);
  }
  const ranked = await rank(services, q, shelves, conversationId ? RANKED_FOR_A_CONVERSATION : limit);
  return ranked
    .filter(({ fact }) => !conversationId || fact.conversationId === conversationId)
    .slice(0, limit)
    .map(({ fact }) => publicFact(fact));
}
