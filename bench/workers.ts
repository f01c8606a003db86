// What workers gain, and what a command on one costs. It needs redis-server or valkey-server.
import assert from 'node:assert/strict';

import { setTimeout as sleep } from 'node:timers/promises';
import { FAILS, gate, sandboxed } from '../test/support/landing.ts';
import { type Step, sh, write } from '../test/support/script.ts';
import type { World, WorldOptions } from '../test/support/world.ts';
import { Fleet, freePort } from '../test/workers/fleet.ts';
import { elapsedMs, inWorld, median } from './measure.ts';

const BRANCHES = 16;
const GATE_S = Number(process.env.GATE_S ?? 10);
const FILES = Number(process.env.FILES ?? 5000);
const ROUNDS = 15;
const LOOK_INTERVAL_MS = 250;

async function withWorkers<Value>(
  count: number,
  options: WorldOptions,
  job: (world: World, fleet: Fleet) => Promise<Value>,
): Promise<Value> {
  const fleet = new Fleet(await freePort());
  try {
    await fleet.startQueue();
    await Promise.all(Array.from({ length: count }, (_, number) => fleet.startWorker(`worker-${number}`)));
    const config = sandboxed({ ...options.config, ...(count > 0 && { workers: { url: fleet.url } }) });
    return await inWorld({ ...options, config }, (world) => job(world, fleet));
  } finally {
    await fleet.close();
  }
}

/** From the first message until all have landed, each worker with one slot. */
function branchesMs(workers: number): Promise<number> {
  const options = {
    config: gate(`sleep ${GATE_S}`),
    script: { lead: [write('new.txt', 'new\n')], 'job:describe': FAILS },
  };
  return withWorkers(workers, options, async (world) => {
    const server = await world.serve();
    const land = async (_: unknown, number: number): Promise<void> => {
      const id = await server.begin('Go.', { branch: `task-${number}` });
      while ((await server.report(id)).status === 'running') await sleep(LOOK_INTERVAL_MS);
    };
    const ms = await elapsedMs(() => Promise.all(Array.from({ length: BRANCHES }, land)));
    const { changes } = await server.api('GET /changes');
    assert.equal(
      changes.filter(({ status, gate }) => status === 'landed' && gate?.status === 'green').length,
      BRANCHES,
    );
    return ms;
  });
}

/** The medians of warm calls, from the model's reply to its next request, and of the bytes that the queue got meanwhile. */
function commandCosts(workers: number): Promise<Record<string, { ms: number; kB: number }>> {
  const kinds: Record<string, (round: number) => Step[]> = {
    'a command that changes nothing': (round) => [sh(`true ${round}`)],
    'a command after an edit': (round) => [write('src/p1/edited.js', `${round}`), sh(`: ${round}`)],
    'a command that edits a file': (round) => [sh(`echo ${round} > src/p1/made.js`)],
  };
  const steps: Step[] = [sh('true')];
  const measured = Object.entries(kinds).map(([name, round]) => {
    const ends = Array.from({ length: ROUNDS }, (_, number) => steps.push(...round(number)));
    return { name, ends };
  });
  const received: number[] = [];
  let fleetInUse: Fleet;
  const lead: Step = ({ step }) => {
    received[step] = Number(/total_net_input_bytes:(\d+)/.exec(fleetInUse.info())?.[1]);
    return steps[step] as ReturnType<typeof sh>;
  };
  return withWorkers(workers, { script: { lead } }, async (world, fleet) => {
    fleetInUse = fleet;
    for (let n = 0; n < FILES; n += 1)
      world.put(`src/p${Math.floor(n / 50)}/${n}.js`, `// ${n}\n`.padEnd(8000, '// filler\n'));
    world.git('add', '--all');
    world.git('-c', 'gc.auto=0', 'commit', '--quiet', '--message=Grow');
    assert.equal((await world.run()).status, 'completed');
    const calls = world.calls('lead');
    const costOf = (ends: number[]): { ms: number; kB: number } => ({
      ms: Math.round(median(ends.map((end) => (calls[end]?.startedAt ?? 0) - (calls[end - 1]?.endedAt ?? 0)))),
      kB: Math.round(median(ends.map((end) => (received[end] ?? 0) - (received[end - 1] ?? 0))) / 1000),
    });
    return Object.fromEntries([
      ['the first command', costOf([1])],
      ...measured.map(({ name, ends }) => [name, costOf(ends)]),
    ]);
  });
}

const [here, away] = [await commandCosts(0), await commandCosts(1)];
console.log(`Commands on ${FILES} files`);
console.table(
  Object.fromEntries(
    Object.entries(away).map(([name, { ms, kB }]) => [
      name,
      { hereMs: here[name]?.ms, onWorkerMs: ms, addedMs: ms - (here[name]?.ms ?? 0), sentKB: kB },
    ]),
  ),
);

if (GATE_S > 0) {
  const [one, four] = [await branchesMs(1), await branchesMs(4)];
  console.log(`${BRANCHES} branches, with a gate that waits ${GATE_S} s`);
  console.table({
    oneWorkerS: (one / 1000).toFixed(1),
    fourWorkersS: (four / 1000).toFixed(1),
    timesSooner: (one / four).toFixed(2),
  });
}
