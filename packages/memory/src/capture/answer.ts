import { CadreError, Fact } from '@cadre/protocol';
import * as z from 'zod';
import { oneLine } from '../text/fence.ts';
import { holdsSecret, isMasked } from '../text/secrets.ts';
import { wordsOf } from '../text/terms.ts';
import { MAX_CAPTURED_CHARS, MAX_CAPTURED_FACTS } from './prompt.ts';

const Answer = z.object({ facts: z.array(z.unknown()) });

const Candidate = z.object({
  text: z.string().transform((text) => oneLine(text.replaceAll('\0', '')).toWellFormed()),
  quote: z.string().nullish(),
  // The narrowest scope does the least harm when the model names none.
  scope: z.string().trim().toLowerCase().pipe(Fact.shape.scope).catch('project'),
  replaces: z.string().trim().toLowerCase().nullish(),
});
export type Candidate = z.infer<typeof Candidate>;

/** What a model writes when it has found nothing, refuses, or talks about the message itself. */
const NOT_FACTS = [
  /\S[?？]$/,
  /^(?:none|null|nothing|unknown|n\/a|yes|no)\.?$/i,
  /^(?:sorry[,.!]|as an ai\b|i(?:'m| am) (?:sorry|unable|not able)|i (?:apologi[sz]e|(?:cannot|can't) (?:help|assist|extract|comply)))/i,
  /^(?:there (?:is|are) )?no (?:\w+,? ){0,3}(?:facts?|memories|information)(?:\.?$| (?:to (?!be)|found|were|was|in (?:the|this) |worth))/i,
  /^nothing (?:\w+ )?(?:to|worth) (?:remember|extract|captur|stor|sav)/i,
  /^(?:hi|hello|hey|thanks|thank you|ok|okay|good (?:morning|evening))(?: there)?(?:[,!.]|$)/i,
  /^(?:the )?user (?:(?:greet|thank)(?:s|ed)(?: the (?:assistant|agent|AI)\b| me\b| you\b|\.?$)|sa(?:ys|id) ["']?(?:hi|hello|thanks|ok)\b)/i,
];

function flawOf({ text }: Candidate, secrets: string[]): string | undefined {
  if (text.length > MAX_CAPTURED_CHARS) return 'too long';
  if (isMasked(text) || holdsSecret(text, secrets)) return 'holds a secret';
  const plain = text.replaceAll('’', "'");
  return wordsOf(text).length === 0 || NOT_FACTS.some((pattern) => pattern.test(plain)) ? 'not a fact' : undefined;
}

/** One bad entry does not cost the others. `skipped` has a reason for each that is left out. */
export function readAnswer(answer: unknown, secrets: string[]): { candidates: Candidate[]; skipped: string[] } {
  const entries = Answer.safeParse(answer).data?.facts;
  if (!entries) {
    throw new CadreError(
      'provider-error',
      'The capture model did not answer with a list of facts. If this persists, set routing.tiers.quick to another model.',
    );
  }
  const [candidates, skipped]: [Candidate[], string[]] = [[], []];
  for (const entry of entries) {
    const candidate = Candidate.safeParse(entry).data;
    const flaw = candidate ? flawOf(candidate, secrets) : 'malformed';
    if (candidate && !flaw && candidates.length < MAX_CAPTURED_FACTS) candidates.push(candidate);
    else skipped.push(flaw ?? 'too many at once');
  }
  return { candidates, skipped };
}
