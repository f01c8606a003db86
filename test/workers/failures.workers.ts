import { expect, test } from 'vitest';
import { gate, signal } from '../support/landing.ts';
import { like, resultsOf } from '../support/results.ts';
import { eventually, sh, write } from '../support/script.ts';
import { HOLD, onWorkers } from './fleet.ts';

const BOTH = ['one', 'two'];
const other = (name?: string) => (name === 'one' ? 'two' : 'one');

test('a command whose worker dies is interrupted, and the writer goes on elsewhere from its last tree', async () => {
  const { world, fleet, workers } = await onWorkers(BOTH, {
    script: {
      lead: [sh('echo first > a.txt'), sh(`echo so far; echo half > b.txt; ${HOLD}`), sh('echo $PLACE; ls *.txt')],
    },
  });
  const running = world.run();
  const first = await eventually(() => fleet.notes('began', ...BOTH)[0]);
  await workers[first]?.kill();
  expect(await running).toMatchObject({ status: 'completed' });
  expect(resultsOf(world).slice(1)).toEqual([like(/Interrupted.*has not been run again/), `${other(first)}\na.txt\n`]);
  expect([fleet.notes('began', ...BOTH), world.file('a.txt')]).toEqual([[first], 'first\n']);
});

test('a gate runs again when its worker is stopped, and when the queue restarts', async () => {
  const { world, fleet, workers } = await onWorkers(BOTH, {
    config: gate(HOLD),
    script: { lead: [write('a.txt', 'a')] },
  });
  const running = world.run();
  const first = await eventually(() => fleet.notes('began', ...BOTH)[0]);
  await workers[first]?.kill('SIGTERM');
  await eventually(() => fleet.notes('began', other(first)).length === 1);
  await fleet.killQueue();
  await fleet.startQueue();
  await eventually(() => fleet.notes('began', other(first)).length === 2);
  fleet.note('go', other(first));
  expect([(await running).status, world.file('a.txt')]).toEqual(['completed', 'a']);
});

test('when the server is killed its command ends on the worker, and is not repeated', async () => {
  const { world, fleet } = await onWorkers(['box'], {
    script: { lead: [write('a.txt', 'a'), sh(HOLD), sh('cat a.txt')] },
  });
  const server = await world.serve();
  const id = await server.begin();
  await eventually(() => fleet.notes('began', 'box').length);
  await server.kill();
  // The worker's one slot is free only once it has ended that command.
  expect(await (await world.serve()).settled(id)).toMatchObject({ status: 'completed' });
  expect([resultsOf(world).slice(1), fleet.notes('began', 'box')]).toEqual([[like(/^Interrupted/), 'a'], ['box']]);
});

test('with no worker a command waits and says so, also across a crash, and runs once one is there', async () => {
  const { world, fleet } = await onWorkers([], { script: { lead: [sh('echo $PLACE; touch ~/signals/here; true')] } });
  const waiting = world.start('run', '--agent', 'lead', 'Go.');
  await eventually(() => waiting.output.stderr.includes('No worker is running'));
  await waiting.kill();
  const resumed = world.json('resume');
  await fleet.startWorker('box');
  expect([(await resumed).status, resultsOf(world), signal(world, 'here')]).toEqual([
    'completed',
    [like(/^box\n/)],
    undefined,
  ]);
});
