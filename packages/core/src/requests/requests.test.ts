import { expect, test } from 'vitest';
import { askUser } from './approvals.ts';
import { overspend, raiseBudget } from './budget.ts';
import { addChild } from './conversations.ts';
import { post } from './mail.ts';
import { resume } from './resume.ts';
import { beginRun, endRun, requireRunning } from './runs.ts';
import { NO_LIMITS, scratch } from './scratch.test-support.ts';
import { Seat } from './seat.ts';
import { stopConversation, stopRequest } from './stop.ts';
import { until } from './until.ts';

const DONE = { status: 'completed', text: '', notes: [], error: null };
const QUESTION = { kind: 'tool', tool: 'run_command', detail: 'ls', why: 'Why not.', rule: 'run_command(ls)' };

test('a conversation has one run at a time, and none without mail', async () => {
  const { store, begin } = await scratch();
  const [first, again] = [await begin(), await begin()];
  await store.write(async (tx) => {
    await tx.inbox.remove({});
    await endRun(tx, first.id, DONE);
  });
  expect([again.id, await begin()]).toEqual([first.id, undefined]);
});

test('a spent budget freezes mail, and a raised one lets exactly that mail through', async () => {
  const world = await scratch();
  const { store, begin, requestId } = world;
  const budget = { ...NO_LIMITS, requestRuns: 1 };
  const { id } = await begin(budget);
  await store.write((tx) => endRun(tx, id, DONE));
  expect(await begin(budget)).toBeUndefined();
  await store.write((tx) =>
    post(tx, { conversationId: world.conversationId, requestId }, { source: 'mail', text: 'More.' }),
  );
  const frozen = await store.read.requests.get(requestId);
  expect([frozen.halted, frozen.error.code, await store.read.inbox.count({ state: 'frozen' })]).toEqual([
    'budget',
    'budget-exceeded',
    2,
  ]);

  await expect(store.write((tx) => raiseBudget(tx, frozen, budget, { requestRuns: 1 }))).rejects.toThrow(
    /already spent/,
  );
  await store.write(async (tx) => {
    await raiseBudget(tx, frozen, budget, {});
    await resume(tx, { conversationId: world.conversationId, requestId });
  });
  expect([(await begin(budget)).requestId, await store.read.inbox.count({ state: 'waking' })]).toEqual([requestId, 2]);
});

test.each([
  [5, {}, /\$5\.00 of \$5\.00/],
  [5, { requestUsd: 6 }, undefined],
  [8, { requestUsd: 4 }, undefined],
  [null, { requestUsd: 4 }, undefined],
])('with a limit of %s, raised to %o, $5 gives %s', (requestUsd, raised, said) => {
  expect(overspend({ requestUsd: 5 }, { ...NO_LIMITS, requestUsd }, raised)).toEqual(
    said && expect.stringMatching(said),
  );
});

test('an approval is asked for once, however often its call is made again, and Stop withdraws it', async () => {
  const { store, begin, requestId } = await scratch();
  const actor = await begin();
  const pending = () => until(store, ['approval'], () => store.read.approvals.last({ status: 'pending' }));
  const asked = actor.seat.work(() => askUser(actor, 'first', QUESTION));
  const { id } = await pending();
  await store.write((tx) =>
    tx.approvals.update(id, { status: 'answered', answer: { decision: 'deny', reason: 'No.' } }),
  );
  expect([await asked, await askUser(actor, 'first', QUESTION)]).toEqual(
    Array(2).fill({ decision: 'deny', reason: 'No.' }),
  );

  const second = expect(actor.seat.work(() => askUser(actor, 'second', QUESTION))).rejects.toThrow('It was stopped.');
  await pending();
  await store.write((tx) => stopRequest(tx, requestId));
  await second;
  await expect(store.write((tx) => requireRunning(tx, actor.id))).rejects.toThrow('It was stopped.');
  expect((await store.read.approvals.all({})).map(({ status }) => status)).toEqual(['answered', 'withdrawn']);
});

test('a child that is stopped with its parent has no outcome to pass on, and one stopped alone has', async () => {
  const { store, conversation, requestId } = await scratch();
  const outcomeAfterStopping = (whom) =>
    store.write(async (tx) => {
      const child = await addChild(tx, conversation, requestId, { kind: 'sub', agentId: 'bo', title: 'Side' });
      await post(tx, { conversationId: child.id, requestId }, { source: 'brief', text: 'Go.' });
      const { record } = await beginRun(tx, child.id, () => NO_LIMITS);
      await stopConversation(tx, whom === 'child' ? child : conversation);
      return (await endRun(tx, record.id, { ...DONE, status: 'interrupted' }))?.status;
    });
  expect([await outcomeAfterStopping('child'), await outcomeAfterStopping('parent')]).toEqual([
    'interrupted',
    undefined,
  ]);
});

test('a seat is given up while all of its strands wait, and taken again', async () => {
  const log = [];
  let freed = () => {};
  const seat = new Seat(async () => {
    log.push('taken');
    return () => freed(log.push('given up'));
  });
  await seat.work(() => seat.wait(new Promise((resolve) => (freed = resolve))));
  expect(log).toEqual(['taken', 'given up', 'taken']);
});
