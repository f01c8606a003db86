import { MODEL_TIERS, type ModelTier } from '@cadre/protocol';
import { clip } from '../base/text.ts';
import type { Actor } from '../requests/actor.ts';
import type { Background } from '../requests/background.ts';

const SYSTEM = `Job: triage
Rate the request that an AI developer has been given. quick: a greeting, a lookup or a one-line change. \
complex: design, hard debugging, or a change across many files. standard: anything else, or if unsure. \
Answer with JSON only: {"tier": "quick" | "standard" | "complex"}`;

async function tierFor(run: Actor, background: Background): Promise<ModelTier> {
  const mail = await run.store.read.inbox.all({
    conversationId: run.conversation.id,
    requestId: run.requestId,
  });
  const input = clip(mail.map(({ message }) => message.text).join('\n'), 4000);
  const answer = await background.ask({ system: SYSTEM, input: input || '(no text)' }).catch(() => '');
  run.signal.throwIfAborted();
  const rating = /"tier"\s*:\s*"(\w+)"/i.exec(answer)?.[1] ?? answer;
  const [named, another] = MODEL_TIERS.filter((tier) => rating.toLowerCase().includes(tier));
  return named && !another ? named : 'standard';
}

/** The model for a request under automatic routing, chosen once. Null when no tier is set for it. */
export async function routeRequest(run: Actor, background: Background): Promise<string | null> {
  const { store } = run;
  const { tiers } = run.settings().config.routing;
  const { routedModel } = await store.read.requests.get(run.requestId);
  if (routedModel || Object.keys(tiers).length === 0) return routedModel;
  const chosen = tiers[await tierFor(run, background)] ?? tiers.standard ?? null;
  await store.write((tx) => tx.requests.update(run.requestId, { routedModel: chosen }));
  return chosen;
}
