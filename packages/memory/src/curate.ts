import { setImmediate as nextTurn } from 'node:timers/promises';
import { CadreError, type Fact } from '@cadre/protocol';
import { type IndexedFact, newId, type Records } from '@cadre/store';
import { append, indexed, MAX_FACT_CHARS, type NewFact, projectShelf, publicFact, retire } from './facts.ts';
import { tombstonesOfPassages } from './recall/forgotten.ts';
import type { Services } from './services.ts';
import { holdsSecret } from './text/secrets.ts';

/** Facts to a transaction; runs and other processes get their turn in between. */
const SLICE = 4000;
const LATEST_TIME = Date.UTC(9999, 0);

export type ImportedFact = Pick<Fact, 'text'> & Partial<Fact>;

const tidy = (text: string): string => text.replace(/\r\n?/g, '\n').replaceAll('\0', '').trim().toWellFormed();

function flawOf({ text, scope, project, source, createdAt = 0, updatedAt = 0 }: ImportedFact): string | undefined {
  if (text.length > MAX_FACT_CHARS) return `is longer than ${MAX_FACT_CHARS} characters. Split it into shorter facts`;
  if ((scope === 'project' || source === 'brief') && !project) return 'belongs to a project but names none. Name one';
  const dated = [createdAt, updatedAt].every((time) => time >= 0 && time <= LATEST_TIME);
  return dated ? undefined : 'has an impossible date. Give milliseconds since 1970';
}

function completed(given: ImportedFact, now: number): Fact {
  const { scope = 'user', source = 'import', createdAt = now } = given;
  return {
    id: given.id && /^[a-z\d]{15}$/.test(given.id) ? given.id : newId(),
    text: tidy(given.text),
    scope,
    project: scope === 'project' || source === 'brief' ? (given.project ?? null) : null,
    source,
    conversationId: given.conversationId ?? null,
    runId: given.runId ?? null,
    createdAt,
    updatedAt: given.updatedAt ?? createdAt,
  };
}

/** Leaves out duplicates, and gives a new id to a fact whose own is taken. */
export async function unknownAmong(tx: Records, facts: NewFact[]): Promise<NewFact[]> {
  const keyOf = ({ shelf, fingerprint }: NewFact): string => shelf + fingerprint;
  const storedWith = (key: 'id' | 'fingerprint'): Promise<IndexedFact[]> =>
    tx.facts.withAny(
      key,
      facts.map((fact) => fact[key]),
    );
  const known = new Set((await storedWith('fingerprint')).map(keyOf));
  const taken = new Set((await storedWith('id')).map(({ id }) => id));
  const unknown: NewFact[] = [];
  for (const fact of facts) {
    if (known.has(keyOf(fact))) continue;
    unknown.push(taken.has(fact.id) ? { ...fact, id: newId() } : fact);
    known.add(keyOf(fact));
    taken.add(fact.id);
  }
  return unknown;
}

export async function importFacts(
  { store, secrets }: Services,
  given: ImportedFact[],
): Promise<{ imported: number; skipped: number }> {
  for (const [at, fact] of given.entries()) {
    const flaw = flawOf(fact);
    if (flaw) throw new CadreError('invalid-input', `Nothing was imported: fact ${at + 1} ${flaw}.`);
  }
  const [now, known] = [Date.now(), secrets()];
  let imported = 0;
  for (let start = 0; start < given.length; start += SLICE) {
    const slice = given.slice(start, start + SLICE).map((fact) => completed(fact, now));
    const facts = slice.filter(({ text }) => text !== '' && !holdsSecret(text, known)).map(indexed);
    imported += await store.write(async (tx) => {
      const unknown = await unknownAmong(tx, facts);
      await append(tx, unknown, imported > 0);
      return unknown.length;
    });
    await nextTurn();
  }
  return { imported, skipped: given.length - imported };
}

export async function exportFacts({ store }: Services): Promise<Fact[]> {
  const facts: IndexedFact[] = [];
  for (;;) {
    const slice = await store.read.facts.after(facts.at(-1)?.seq ?? 0, SLICE);
    facts.push(...slice);
    if (slice.length < SLICE) return facts.map(publicFact);
    await nextTurn();
  }
}

async function factWithId(tx: Records, id: string): Promise<IndexedFact> {
  const [fact] = await tx.facts.withAny('id', [id.trim().toLowerCase()]);
  if (fact) return fact;
  throw new CadreError('not-found', `No fact has the id ${JSON.stringify(id)}. \`cadre memory list\` shows the ids.`);
}

export async function edit({ store, secrets }: Services, id: string, given: string): Promise<Fact> {
  const text = tidy(given);
  const refuse = (flaw: string): CadreError => new CadreError('invalid-input', `The new text ${flaw}.`);
  const flaw = flawOf({ text });
  if (flaw) throw refuse(flaw);
  if (text === '') throw refuse('is empty. To remove the fact, forget it');
  if (holdsSecret(text, secrets())) throw refuse('holds what looks like a secret. Say where it is kept instead');
  return store.write(async (tx) => {
    const old = await factWithId(tx, id);
    const source = old.source === 'brief' ? 'brief' : 'user';
    const fact: Fact = { ...publicFact(old), text, source, updatedAt: Date.now() };
    const rewritten = indexed(fact);
    await retire(tx, old, 'corrected');
    for (const twin of await tx.facts.withAny('fingerprint', [rewritten.fingerprint])) {
      if (twin.shelf === rewritten.shelf) await tx.facts.remove(twin);
    }
    await append(tx, [rewritten]);
    return fact;
  });
}

export async function forget(services: Services, id: string): Promise<void> {
  const { store } = services;
  const passages = await tombstonesOfPassages(services, await factWithId(store.read, id));
  await store.write(async (tx) => {
    await retire(tx, await factWithId(tx, id), 'forgotten');
    for (const tombstone of passages) await tx.facts.bury(tombstone);
  });
}

/** A shelf is named after its project's path, so each fact is filed anew. */
export async function moveProject({ store }: Services, from: string, to: string): Promise<void> {
  await store.write(async (tx) => {
    const facts = (await tx.facts.withAny('project', [from])).sort((a, b) => a.seq - b.seq);
    for (const fact of facts) await tx.facts.remove(fact);
    const moved = facts.map((fact) => indexed({ ...publicFact(fact), project: to }));
    await append(tx, await unknownAmong(tx, moved));
    await tx.facts.moveTombstones(projectShelf(from), projectShelf(to));
  });
}
