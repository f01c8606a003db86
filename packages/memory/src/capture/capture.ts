import type { Fact } from '@cadre/protocol';
import { newId } from '@cadre/store';
import { unknownAmong } from '../curate.ts';
import { append, gistOf, indexed, MAX_FACT_CHARS, type NewFact, recalledShelves } from '../facts.ts';
import { rank } from '../recall/rank.ts';
import { standingFacts } from '../recall/recall.ts';
import type { Services } from '../services.ts';
import { clip, withoutRecalled } from '../text/fence.ts';
import { maskSecrets } from '../text/secrets.ts';
import { termsOf } from '../text/terms.ts';
import { admit, type Occasion } from './admit.ts';
import { readAnswer } from './answer.ts';
import { capturePrompt, type Prompt } from './prompt.ts';
import { isSupported } from './support.ts';

const MAX_RELATED = 8;

export interface CaptureRequest {
  text: string;
  author: 'user' | 'agent';
  project: string;
  conversationId: string;
  runId: string;
  maxInputChars: number;
  /** Gives the model's parsed JSON, or throws. */
  ask: (prompt: Prompt) => Promise<unknown>;
}

/** Masked before it is cut, since half a secret is no longer recognised. */
const cleaned = (text: string, secrets: string[], length: number): string =>
  clip(maskSecrets(withoutRecalled(text), secrets).trim(), length);

function learnedNow(fact: Omit<Fact, 'id' | 'createdAt' | 'updatedAt'>): NewFact {
  const now = Date.now();
  return indexed({ ...fact, id: newId(), createdAt: now, updatedAt: now });
}

/** Names facts by id, so that the log keeps no text that the user may want forgotten. */
function summary(kept: string[], skipped: string[]): string {
  const counted = (items: string[]): string => `${items.length} (${[...new Set(items)].join(', ')})`;
  const keptPart = `Kept ${kept.length > 0 ? counted(kept) : 'nothing'}`;
  if (skipped.length > 0) return `${keptPart}; skipped ${counted(skipped)}.`;
  return kept.length > 0 ? `${keptPart}.` : `${keptPart}: the message holds no lasting fact.`;
}

export async function capture(services: Services, request: CaptureRequest): Promise<string> {
  const { author, project, conversationId, runId } = request;
  const secrets = services.secrets();
  const message = cleaned(request.text, secrets, request.maxInputChars);
  if (message === '') return summary([], []);
  const ranked = await rank(services, message, recalledShelves(project), MAX_RELATED);
  // "I have moved" shares no word with "The user lives in Berlin".
  const standing = author === 'user' ? await standingFacts(services.store.read) : [];
  const shown = [...ranked.slice(0, MAX_RELATED).map(({ fact }) => fact), ...standing];
  const related = [...new Map(shown.map((fact) => [fact.id, fact])).values()];
  const { candidates, skipped } = readAnswer(await request.ask(capturePrompt(message, author, related)), secrets);
  if (candidates.length === 0) return summary([], skipped);

  const occasion: Occasion = { project, shown: related.map(({ id }) => id), said: new Set(termsOf(message)) };
  const kept: string[] = [];
  await services.store.write(async (tx) => {
    for (const { text, quote, scope, replaces } of candidates) {
      const replaced = related.find(({ id }) => id === replaces)?.text;
      if (typeof quote === 'string' && !isSupported(text, quote, message, replaced)) {
        skipped.push('not in the message');
        continue;
      }
      const place = { scope, project: scope === 'project' ? project : null };
      const verdict = await admit(
        tx,
        learnedNow({ text, ...place, source: author, conversationId, runId }),
        replaces,
        occasion,
      );
      if ('kept' in verdict) kept.push(verdict.kept);
      else skipped.push(verdict.skipped);
    }
  });
  return summary(kept, skipped);
}

export async function rememberBrief(
  { store, secrets }: Services,
  { text: given, project, conversationId }: { text: string; project: string; conversationId: string },
): Promise<void> {
  const text = cleaned(given, secrets(), MAX_FACT_CHARS);
  if (text === '') return;
  const brief = learnedNow({ text, scope: 'project', project, source: 'brief', conversationId, runId: null });
  await store.write(async (tx) => {
    const forgotten = (await tx.facts.tombstones(gistOf(text))).some(({ shelf }) => shelf === brief.shelf);
    if (!forgotten) await append(tx, await unknownAmong(tx, [brief]));
  });
}
