import { expect, test } from 'vitest';
import { say } from './support/script.ts';
import { openWorld } from './support/world.ts';

test("a summary waits for a busy provider, and a provider's test, on its routed model, does not", async () => {
  const busy = { status: 529, headers: { 'retry-after-ms': '1' } };
  const replies = [...Array(6).fill(busy), say('We said hello.')];
  const world = await openWorld({
    config: { routing: { tiers: { standard: 'claude/small' } } },
    script: { lead: say('Hello.'), 'job:compact': () => replies.shift(), 'job:test': () => busy },
  });
  const server = await world.serve();
  const id = await server.begin();
  await server.settled(id);
  await server.send(id, '/compact');
  expect([(await server.settled(id)).status, replies]).toEqual(['completed', []]);
  expect(await server.api('POST /providers/:id/test', { id: 'claude' })).toMatchObject({ ok: false });
  expect(world.calls('job:test').map(({ model }) => model)).toEqual(['small', 'small', 'small']);
});
