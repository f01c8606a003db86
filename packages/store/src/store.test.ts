import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Kysely, sql } from 'kysely';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from './driver.ts';
import { newId, Store, tryLease } from './index.ts';
import { migrate } from './migrate.ts';
import { MIGRATIONS } from './migrations/index.ts';
import { sqliteDialect } from './sqlite.ts';

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'cadre-store-'));
  return () => rmSync(home, { recursive: true });
});

async function open(onError?) {
  const store = await Store.open(home, undefined, onError);
  onTestFinished(() => store.close());
  return store;
}

const say = (store: Store, text: string, source: 'user' | 'mail' = 'user') =>
  store.write((tx) => tx.journal.append('entry', { conversationId: 'c' }, { kind: 'message', source, text }));

test('documents and flags come back as they were stored, in a private file', async () => {
  const store = await open();
  const project = { path: "/it's", trusted: ['a'], allowed: [], gateDeclined: false, usedAt: 1 };
  await store.write((tx) => tx.projects.add(project));
  expect(await store.read.projects.all({ gateDeclined: false })).toEqual([project]);
  const updated = await store.write((tx) => tx.projects.update("/it's", { gateDeclined: true, allowed: ['x'] }));
  expect(updated).toEqual({ ...project, gateDeclined: true, allowed: ['x'] });
  expect(statSync(join(home, 'cadre.db')).mode & 0o777).toBe(0o600);
});

test('a failed transaction stores and publishes nothing', async () => {
  const store = await open();
  const seen = vi.fn();
  store.subscribe(seen);
  const failing = store.write(async (tx) => {
    await tx.journal.append('entry', { conversationId: 'c' }, { kind: 'cleared' });
    throw new Error('no');
  });
  await expect(failing).rejects.toThrow('no');
  expect([seen.mock.calls, await store.read.journal.lastSeq()]).toEqual([[], 0]);
});

test('writes that share a commit fail alone, and are committed before anyone hears of them', async () => {
  const [store, other] = [await open(), await open()];
  const heard: Promise<number>[] = [];
  store.subscribe(() => heard.push(other.read.journal.lastSeq()));
  const failing = () =>
    store.write(async (tx) => {
      await tx.journal.append('entry', { conversationId: 'c' }, { kind: 'cleared' });
      throw new Error('no');
    });
  const outcomes = await Promise.allSettled([say(store, 'first'), failing(), say(store, 'second')]);
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(await other.read.journal.entries('c', 9)).toMatchObject([
    { entry: { text: 'first' } },
    { entry: { text: 'second' } },
  ]);
  expect(await Promise.all(heard)).toEqual([2, 2]);
});

test('a listener that throws costs no write, and no other listener its event', async () => {
  const [logged, seen] = [vi.fn(), vi.fn()];
  const store = await open(logged);
  store.subscribe(() => JSON.parse('no'));
  store.subscribe(seen);
  await say(store, 'first');
  expect([logged.mock.calls.length, seen.mock.calls.length]).toEqual([1, 1]);
});

test("a write waits for another's lock without holding up the process, a user's read or a snapshot, which sees one moment", async () => {
  const store = await open();
  await say(store, 'first');
  const other = connect(join(home, 'cadre.db')).exec('begin immediate');
  const second = say(store, 'second');
  await new Promise((resolve) => setImmediate(() => setTimeout(resolve, 30)));
  expect(await store.read.journal.lastSeq()).toBe(1);
  const seen = await store.snapshot(async ({ journal }) => {
    const before = await journal.lastSeq();
    other.close();
    await second;
    return [before, await journal.lastSeq()];
  });
  expect([seen, await store.read.journal.lastSeq()]).toEqual([[1, 1], 2]);
});

test('a read sees a write that nobody has waited for', async () => {
  const store = await open();
  void say(store, 'first');
  expect(await store.read.journal.lastSeq()).toBe(1);
});

test("each handle sees its own and the other's events once and in order", async () => {
  const [one, other] = [await open(), await open()];
  const seen: number[] = [];
  one.subscribe(({ seq }) => seen.push(seq));
  for (const store of [one, other, other, one, other]) await say(store, 'x');
  await vi.waitFor(() => expect(seen).toEqual([1, 2, 3, 4, 5]));
});

test('a transcript is read in pages from its end, and mail is found in it', async () => {
  const store = await open();
  for (const text of 'abcd') await say(store, text, text === 'b' ? 'mail' : 'user');
  expect(await store.read.journal.entries('c', 2, 4)).toMatchObject([
    { entry: { text: 'b' } },
    { entry: { text: 'c' } },
  ]);
  expect(await store.read.journal.mail(['c'])).toMatchObject([{ data: { text: 'b' } }]);
});

test('the database is copied before a migration, and a newer one is refused', async () => {
  await (await Store.open(home)).close();
  const file = join(home, 'cadre.db');
  const db = new Kysely<unknown>({ dialect: sqliteDialect(file) });
  await migrate(db, file, [
    ...MIGRATIONS,
    { up: async (next) => void (await sql`create table later (a)`.execute(next)) },
  ]);
  await db.destroy();
  expect(readdirSync(home).filter((name) => name.endsWith('.backup'))).toHaveLength(1);
  await expect(Store.open(home)).rejects.toThrow(/newer Cadre/);
});

test('a lease has one holder at a time', () => {
  const lease = tryLease(home, '/repo');
  expect([lease !== undefined, tryLease(home, '/repo')]).toEqual([true, undefined]);
  lease?.release();
  const next = tryLease(home, '/repo');
  expect(next).toBeDefined();
  next?.release();
});

test('ids are unique and sort in the order in which they were made', () => {
  const ids = Array.from({ length: 20_000 }, newId);
  expect([...new Set(ids)].sort()).toEqual(ids);
});
