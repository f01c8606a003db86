import type { IndexedFact, Records } from '@cadre/store';
import { append, gistOf, type NewFact, overlap, recalledShelves, retire } from '../facts.ts';

/** The share of a fact's terms that a message must hold to count as having stated it. */
const LEAST_STATED = 0.5;

export interface Occasion {
  project: string;
  /** The ids of the stored facts that the model was shown. */
  shown: string[];
  /** The terms of the message. */
  said: ReadonlySet<string>;
}

export type Verdict = { kept: string } | { skipped: string };

/** Tells a fact that the message repeats from one that the model merely copied from what it was shown. */
function isStated(fact: NewFact, { said }: Occasion): boolean {
  const terms = fact.terms.split(' ');
  return terms.filter((term) => said.has(term)).length >= terms.length * LEAST_STATED;
}

/** The user may change their mind back, but an agent that repeats an outdated fact may not revive it. */
async function objectionTo(tx: Records, fact: NewFact): Promise<string | undefined> {
  const tombstones = (await tx.facts.tombstones(gistOf(fact.text))).filter(({ shelf }) => overlap(shelf, fact.shelf));
  if (tombstones.some(({ reason }) => reason === 'forgotten')) return 'forgotten by the user';
  return tombstones.length > 0 && fact.source === 'agent' ? 'corrected earlier' : undefined;
}

async function twinOf(
  tx: Records,
  fact: NewFact,
  others: IndexedFact[],
  project: string,
): Promise<IndexedFact | undefined> {
  const shelves = recalledShelves(project);
  const exact = (await tx.facts.withAny('fingerprint', [fact.fingerprint])).filter(({ shelf }) =>
    shelves.includes(shelf),
  );
  const gist = gistOf(fact.text);
  return (
    exact.find(({ shelf }) => shelf === fact.shelf) ?? exact[0] ?? others.find(({ text }) => gistOf(text) === gist)
  );
}

/** The user has said it again, so it is recent and theirs, and holds as widely as they now say. */
async function restate(tx: Records, twin: IndexedFact, fact: NewFact): Promise<void> {
  if (twin.project === null || fact.project !== null)
    return void (await tx.facts.update(twin.id, { source: 'user', updatedAt: fact.updatedAt }));
  await tx.facts.remove(twin);
  await append(tx, [{ ...fact, id: twin.id }]);
}

/** Stores a captured fact, merges it with its duplicate, or says why not. */
export async function admit(
  tx: Records,
  fact: NewFact,
  replaces: string | null | undefined,
  occasion: Occasion,
): Promise<Verdict> {
  const shown = await tx.facts.withAny('id', occasion.shown);
  const outdated = shown.find(({ id, fingerprint }) => id === replaces && fingerprint !== fact.fingerprint);
  if (outdated && fact.source === 'agent' && outdated.source !== 'agent') {
    return { skipped: 'an agent may not replace what the user said' };
  }
  const twin = await twinOf(
    tx,
    fact,
    shown.filter((other) => other !== outdated),
    occasion.project,
  );
  const objection = twin ? undefined : await objectionTo(tx, fact);
  if (objection) return { skipped: objection };
  if (outdated) await retire(tx, outdated, 'corrected');
  // A replacement takes the id over, by which conversations that had the old fact find it.
  const { id } = twin ?? outdated ?? fact;
  if (!twin) await append(tx, [{ ...fact, id }]);
  else if (fact.source === 'user' && isStated(fact, occasion)) await restate(tx, twin, fact);
  if (outdated) return { kept: twin ? `${id} in place of ${outdated.id}` : `${id}, corrected` };
  return twin ? { skipped: `already known as ${id}` } : { kept: id };
}
