// 1,000 agents streaming at once in one server, while a client uses the API and another never reads its events.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { TOKEN } from '../test/support/client.ts';
import { delegate, eventually } from '../test/support/script.ts';
import { READER } from '../test/support/world.ts';
import { inWorld, percentile, unlimited, vitals } from './measure.ts';

const [LEADS, EACH, WORDS, PACE_MS] = [20, 50, 400, 50];
const headers = { authorization: `Bearer ${TOKEN}` };

/** In a thread of its own, since this one is busy playing a thousand models. */
const PROBE = `
  const { parentPort, workerData: { urls, headers, untilMs } } = require('node:worker_threads');
  (async () => {
    const delays = [];
    while (Date.now() < untilMs) {
      const start = performance.now();
      await (await fetch(urls[delays.length % urls.length], { headers })).arrayBuffer();
      delays.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    parentPort.postMessage(delays.slice(1));
  })();`;

const script = {
  lead: [delegate(...Array(EACH).fill('talker'))],
  talker: { text: 'word '.repeat(WORDS), paceMs: PACE_MS },
};
await inWorld({ agents: { talker: READER }, script }, async (world) => {
  unlimited(world);
  const server = await world.serve();
  const stalled = get(`${server.url}/api/v1/events`, { headers }, (response) => response.pause()).on('error', () => {});
  const ids = await Promise.all(Array.from({ length: LEADS }, () => server.begin()));
  await eventually(() => world.calls('talker').length === LEADS * EACH);
  await sleep(500);

  const urls = ['', '/transcript'].map((part) => `${server.url}/api/v1/conversations/${ids[0]}${part}`);
  const workerData = { urls: [...urls, `${server.url}/api/v1/conversations`], headers, untilMs: Date.now() + 10_000 };
  const [delays] = await once(new Worker(PROBE, { eval: true, workerData, execArgv: [] }), 'message');
  const streaming = world.calls('talker').filter(({ endedAt }) => !endedAt).length;
  for (const id of ids) assert.equal((await server.settled(id)).status, 'completed');
  console.table({
    'Agents still streaming when the probe ended': streaming,
    'Peak memory, MiB': vitals(server.child.pid).peakMiB,
    'API median, ms': Number(percentile(delays, 0.5).toFixed(1)),
    'API 99th percentile, ms': Number(percentile(delays, 0.99).toFixed(1)),
  });
  stalled.destroy();
});
