import { expect, test } from 'vitest';
import { FAILS, gate, openProject } from './support/landing.ts';
import { after, delegate, eventually, hang, read, type Script, say, write } from './support/script.ts';

test('a failed request goes on from the same step, with its work, by the API or by resume', async () => {
  const script: Script = { lead: [write('a.txt', 'a'), FAILS] };
  const world = await openProject({ script, config: gate('test -f a.txt -a -f b.txt') });
  const { conversationId: id, status } = await world.run('Count the quinces.');
  expect([status, (await world.json('resume')).status]).toEqual(['failed', 'failed']);
  script.lead = [FAILS, write('b.txt', 'b'), say('Through.')];
  const server = await world.serve();
  await server.api('POST /conversations/:id/resume', { id, body: {} });
  expect(await server.settled(id)).toMatchObject({ status: 'completed', changes: [{ files: ['a.txt', 'b.txt'] }] });
  expect(world.calls('lead').map(({ text }) => text.match(/quinces/g)?.length)).toEqual([1, 1, 1, 1, 1]);
  await expect(server.api('POST /conversations/:id/resume', { id, body: {} })).rejects.toThrow('409');
});

test('Stop in a colleague’s chat leaves the user’s cards alone, at work or not', async () => {
  let isStopped = false;
  const world = await openProject({ script: { lead: [hang], a: [after(() => isStopped, say('Done.'))] } });
  const server = await world.serve();
  const add = (agentId?: string) =>
    server.api('POST /tasks', { body: { cwd: world.project, title: 'T', brief: 'B', agentId } });
  const [{ assignerId: id }] = [await add(), await add('a')];
  await server.send(id, 'Something else.');
  await eventually(() => world.calls('lead')[0] && world.calls('a')[0]);
  await server.interrupt(id);
  isStopped = true;
  const statuses = async () =>
    (await server.api('GET /tasks', { query: { cwd: world.project } })).tasks.map(({ status }) => status);
  await eventually(async () => (await statuses())[1] !== 'in_progress');
  expect(await statuses()).toEqual(['pending', 'completed']);
});

test.each([
  ['does nothing about it', [], 'partial'],
  ['only reads', [read()], 'partial'],
  ['delegates again', [delegate('b')], 'completed'],
  ['lands work itself', [write('a.txt', 'a')], 'completed'],
])('when a specialist fails and its caller %s', async (_, then, status) => {
  const world = await openProject({ script: { lead: [delegate('a'), ...then], a: [FAILS] } });
  expect((await world.run()).status).toBe(status);
});

test('a short message is captured only if it asks to be remembered', async () => {
  const world = await openProject();
  await world.run('I use pnpm.');
  await world.run('Remember: I use pnpm.');
  expect(world.calls('job:capture').map(({ text }) => text.includes('Remember: I'))).toEqual([true]);
});
