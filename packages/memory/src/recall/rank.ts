import type { Fact } from '@cadre/protocol';
import type { Shelves } from '@cadre/store';
import type { Services } from '../services.ts';
import { maskSecrets } from '../text/secrets.ts';
import { withContext } from './context.ts';
import { endsOf } from './query.ts';
import { relevantByText, type Scored } from './relevance.ts';

const TRUST: Record<Fact['source'], number> = { user: 1, import: 0.95, agent: 0.8, brief: 0.7 };
const FRESH_BONUS = 0.15;
const HALF_LIFE_MS = 90 * 24 * 60 * 60 * 1000;

function standingOf(fact: Fact, now: number): number {
  return TRUST[fact.source] * (1 + FRESH_BONUS * 0.5 ** (Math.max(0, now - fact.updatedAt) / HALF_LIFE_MS));
}

/** Best first. The best match by text and the best by meaning each earn 1, before context, recency and trust. */
export async function rank(services: Services, text: string, shelves: Shelves, wanted: number): Promise<Scored[]> {
  const { store, meanings, secrets } = services;
  const query = endsOf(text);
  const byMeaning = withContext(await meanings.closest(() => maskSecrets(query, secrets()), shelves));
  const byText = await relevantByText(store.read, query, shelves, wanted);
  const best = byText.reduce((most, { score }) => Math.max(most, score), 0);
  const matches = new Map(byText.map(({ fact, score }) => [fact.seq, { fact, score: score / best }]));
  for (const fact of await store.read.facts.withAny('seq', [...byMeaning.keys()])) {
    matches.set(fact.seq, { fact, score: (matches.get(fact.seq)?.score ?? 0) + (byMeaning.get(fact.seq) ?? 0) });
  }
  const now = Date.now();
  return Array.from(matches.values(), ({ fact, score }) => ({ fact, score: score * standingOf(fact, now) })).sort(
    (a, b) => b.score - a.score || b.fact.seq - a.fact.seq,
  );
}
