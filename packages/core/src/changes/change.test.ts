import fc from 'fast-check';
import { expect, test } from 'vitest';
import { queueJob } from '../requests/mail.ts';
import { scratch } from '../requests/scratch.test-support.ts';
import { workToGoOnFrom } from './beginning.ts';
import { changeInWorktree, dropChange, move, openChange, reserve } from './change.ts';
import { recordLanded } from './landed.ts';
import { endOrders } from './orders/carry-out.ts';
import { redReason } from './wording.ts';

const WORK = { base: 'before', tree: 'after' };
const RED = { status: 'red', checks: [{ name: 'test', status: 'failed', output: '', durationMs: 1 }] };

async function withChanges() {
  const world = await scratch();
  const { store, conversationId, requestId } = world;
  const origin = {
    requestId,
    conversationId,
    runId: 'run',
    taskId: null,
    agent: 'ada',
    title: 'Work',
    project: '/',
    head: null,
  };
  const progress = { base: WORK.base, conflicts: {}, resetTo: null, written: [] };
  const after = (...moves) =>
    store.write(async (tx) => {
      let change = await openChange(tx, origin, progress);
      for (const name of moves)
        change = await move(tx, change.id, name, { work: WORK, ...(name === 'hold' && { progress: null }) });
      return change;
    });
  return { ...world, after };
}

test('whatever happens to a change, what has landed only ever becomes undone, and what is given up stays so', async () => {
  const { store, after } = await withChanges();
  const moves = fc.constantFrom('submit', 'offer', 'reopen', 'hold', 'land', 'merge', 'discard', 'undo');
  const steps = new Set();
  const property = fc.asyncProperty(fc.array(moves, { maxLength: 12, size: 'max' }), async (names) => {
    let change = await after();
    for (const name of names) {
      const next = await store.write((tx) => move(tx, change.id, name)).catch(() => undefined);
      if (next) steps.add(`${change.status}>${next.status}`);
      change = next ?? change;
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
  expect([...steps].filter((step) => /^(landed|merged|discarded)>/.test(step))).toEqual(['landed>undone']);
});

test('the user’s orders exclude each other and the writer, until their job has ended however it did', async () => {
  const { store, after, conversationId } = await withChanges();
  const { id } = await after('hold');
  const order = (action) =>
    store.write(async (tx) =>
      queueJob(tx, await reserve(tx, id, { action }), { kind: 'change', changeId: id, order: { action } }),
    );
  await expect(order('undo')).rejects.toThrow('This work is held; undo is for work that is landed.');
  const job = await order('land');
  await expect(order('discard')).rejects.toThrow('land is under way');
  expect(await workToGoOnFrom(store.read, { id: conversationId, branch: null }, async () => '')).toBeUndefined();

  await store.write(async (tx) => {
    await tx.jobs.update(job, { status: 'failed' });
    await endOrders(tx, [...tx.journal.appended]);
  });
  expect(await workToGoOnFrom(store.read, { id: conversationId, branch: null }, async () => '')).toMatchObject({
    id,
    order: null,
  });
});

test('when work lands along with a sibling’s during its repair, its writer goes on in a new change from there', async () => {
  const { store, after, conversationId } = await withChanges();
  const { id } = await after('submit', 'reopen');
  const landed = { piece: { id, work: WORK }, work: WORK, files: ['a.txt'], isAlong: true };
  await store.write((tx) => recordLanded(tx, landed, { gate: null, head: null }));
  expect(await store.read.changes.get(id)).toMatchObject({ status: 'landed', progress: null, files: ['a.txt'] });
  expect(await changeInWorktree(store.read, conversationId)).toMatchObject({
    status: 'open',
    progress: { base: 'after' },
  });
});

test('a change that comes to nothing leaves a record only if it had been submitted', async () => {
  const { store, after } = await withChanges();
  const [blank, repaired] = [await after(), await after('submit', 'reopen')];
  await store.write((tx) => dropChange(tx, blank.id).then(() => dropChange(tx, repaired.id, WORK)));
  expect(await store.read.changes.all({})).toMatchObject([{ id: repaired.id, status: 'discarded', work: WORK }]);
});

test('a checkout is called red already only when nothing points at the sandbox', () => {
  const hinted = { ...RED, checks: [{ ...RED.checks[0], hint: 'The sandbox hides /x.' }] };
  expect([undefined, RED, hinted].map((baseline) => redReason(RED, baseline))).toEqual([
    'The check `test` failed.',
    'The check `test` failed. The checks were failing before this work began.',
    'The check `test` failed. In the sandbox it fails without this work too. The sandbox hides /x.',
  ]);
});
