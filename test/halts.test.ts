import { expect, test } from 'vitest';
import { FAILS, oneRound } from './support/landing.ts';
import { eventually, hang, plan, read, type Script, say, sayJson, task, use, write } from './support/script.ts';
import { openWorld, READER, type WorldOptions, WRITER } from './support/world.ts';

/** A reply that costs a little over a dollar. */
const costly = (reply: object) => ({ ...reply, usage: { output: 100_000 } });

async function serve(options: WorldOptions) {
  const world = await openWorld(options);
  const server = await world.serve();
  const cwd = world.project;
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd, home: true } });
  const atRest = () =>
    eventually(async () =>
      (await server.api('GET /conversations')).conversations.every(({ state }) => state === 'idle'),
    );
  const board = async () => (await atRest()) && (await server.api('GET /tasks', { query: { cwd } })).tasks;
  return {
    ...server,
    world,
    id,
    board,
    statuses: async () => (await board()).map(({ status }) => status),
    halts: async () => (await atRest()) && (await server.api('GET /halts')).halts,
    tell: (text: string, to = id) => server.send(to, text).then(() => server.settled(to)),
    addCard: (title: string, more = {}) => server.api('POST /tasks', { body: { cwd, title, brief: title, ...more } }),
    patch: (card: { id: string }, body: object) => server.api('PATCH /tasks/:id', { id: card.id, body }),
    resume: ({ conversationId, requestId }) =>
      server.api('POST /conversations/:id/resume', { id: conversationId, body: { requestId } }),
    async startTeam() {
      await server.send(id, '/team Build it.');
      await server.answer((await server.approvals())[0].id, 'once');
    },
  };
}

const TEAM = plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b', 't1')]);

test('a team and a card that a budget froze outlast a message and its Stop, and a day’s raise lasts', async () => {
  const { world, id, send, interrupt, tell, startTeam, addCard, board, statuses, halts, resume } = await serve({
    agents: { a: WRITER, b: READER, c: READER },
    config: { budget: { requestUsd: 1, dailyUsd: 2 } },
    script: {
      'job:plan': TEAM,
      lead: ({ latest }) => (latest.endsWith('Wait.') ? hang : undefined),
      a: [costly(write('a.txt', 'a'))],
      c: [costly(read())],
    },
  });
  await startTeam();
  const [team] = await halts();
  expect(team).toMatchObject({ title: '/team Build it.', raises: [{ name: 'requestUsd', from: 1, to: 2 }] });

  await tell('Continue.');
  await send(id, 'Wait.');
  await eventually(() => world.calls('lead')[1]);
  await interrupt(id);
  expect(await board()).toMatchObject([
    { status: 'in_progress', halt: { requestId: team.requestId } },
    { status: 'pending', halt: { requestId: team.requestId } },
  ]);

  await addCard('Read it', { agentId: 'c' });
  const { halt } = (await board())[2];
  expect(halt.raises.map(({ name }) => name)).toEqual(['requestUsd', 'dailyUsd']);
  await resume(halt);
  expect((await tell('And now?')).status).toBe('completed');
  expect(await halts()).toMatchObject([{ requestId: team.requestId, raises: [{ name: 'requestUsd' }] }]);

  await resume(team);
  expect(await statuses()).toEqual(['completed', 'completed', 'completed']);
  expect([world.file('a.txt'), world.calls('a').length, world.calls('c').length]).toEqual(['a', 2, 2]);
  expect(world.calls('lead').at(-1).latest).toContain('The team has ended');
  await expect(resume(team)).rejects.toThrow('409');
});

test('a team and a card go on after a provider’s failure or too many turns, and cards are edited and deleted', async () => {
  const script: Script = {
    'job:plan': TEAM,
    a: [write('a.txt', 'a'), FAILS],
    c: [read(), FAILS],
    slow: [read(), read('b')],
  };
  const { world, api, tell, startTeam, addCard, patch, board, statuses, halts, resume } = await serve({
    agents: { a: WRITER, b: READER, c: READER, slow: { ...READER, maxTurns: 2 } },
    files: { b: 'b' },
    script,
  });
  await startTeam();
  const [team] = await halts();
  const first = await addCard('First', { agentId: 'c' });
  const second = await addCard('Second', { agentId: 'slow', dependsOn: [first.id] });
  expect(await statuses()).toEqual(['failed', 'cancelled', 'failed', 'pending']);
  await tell('What happened?');

  Object.assign(script, { a: [], c: [] });
  await resume(team);
  await world.cadre('resume');
  const halt = await eventually(async () => (await board())[3].halt);
  expect(halt.error.code).toBe('max-turns');
  await resume(halt);
  expect([await statuses(), await halts()]).toEqual([Array(4).fill('completed'), []]);
  expect([world.file('a.txt'), world.calls('c').map(({ step }) => step)]).toEqual(['a', [0, 1, 1]]);

  await expect(patch(first, { dependsOn: [second.id] })).rejects.toThrow('would wait for itself');
  script.c = hang;
  await patch(first, { status: 'pending', brief: 'Count the quinces.' });
  expect((await eventually(() => world.calls('c')[3])).latest).toContain('Count the quinces.');
  await expect(patch(first, { brief: 'Count the pears.' })).rejects.toThrow('at work');
  await patch(second, { title: 'Renamed', agentId: 'b' });
  await api('DELETE /tasks/:id', { id: first.id });
  await eventually(() => world.calls('c')[3].abandoned);
  expect((await board()).slice(2)).toMatchObject([
    { title: 'Renamed', status: 'pending', agentId: null, dependsOn: [] },
  ]);
  await patch(second, { agentId: 'b' });
  await api('DELETE /tasks/:id', { id: (await board())[0].id });
  expect(await statuses()).toEqual(['completed', 'completed']);
});

test('work keeps a way on through a failure, a stall, the gate, and a Stop or giving up before its run', async () => {
  const script: Script = { 'job:plan': plan(['a'], [task('t1', 'a')]), a: FAILS, b: [write('b.txt', 'bad')] };
  const { id, api, overview, interrupt, addCard, approvals, answer, startTeam, patch, board, statuses, halts, resume } =
    await serve({
      agents: { a: WRITER, b: WRITER },
      config: oneRound(),
      script,
    });
  const once = (...replies: object[]) => Object.assign(script, { a: () => replies.shift() });
  await startTeam();
  const [failure] = await halts();
  once(use('report_blocked', { reason: 'Which port?' }));
  await resume(failure);
  await answer((await approvals())[0].id, 'deny');
  expect([await statuses(), await halts()]).toEqual([['failed'], []]);

  once(write('a.txt', 'bad'));
  await patch((await board())[0], { status: 'pending' });
  expect([await statuses(), await halts()]).toEqual([['failed'], []]);

  await api('PUT /budget', { body: { requestRuns: 1 } });
  await patch((await board())[0], { status: 'pending' });
  await interrupt((await board())[0].conversationId);
  await api('POST /conversations/:id/resume', { id, body: { requestRuns: 100 } });
  await answer((await approvals())[0].id, 'once');
  expect(await statuses()).toEqual(['failed']);

  await api('PUT /budget', { body: { requestRuns: 2 } });
  await addCard('Card', { agentId: 'b' });
  await board();
  const held = (await overview(id)).changes.at(-1).id;
  await api('POST /changes/:id', { id: held, body: { action: 'retry' } });
  await api('POST /conversations/:id/interrupt', { id, query: { requestId: (await halts())[0].requestId } });
  expect((await overview(id)).changes.at(-1)).toMatchObject({ id: held, status: 'held' });
});

test('a conversation is compacted, forked, rewound and deleted', async () => {
  const { world, api, id, begin, settled, tell, report } = await serve({
    script: {
      lead: ({ latest }) =>
        latest.endsWith('Write.')
          ? write('a.txt', 'a')
          : latest.endsWith('Look.')
            ? use('memory_search', { query: 'quinces' })
            : undefined,
      'job:compact': say('Fruit was discussed.'),
      'job:capture': ({ latest }) =>
        sayJson({ facts: /Remember/.test(latest) ? [{ text: 'The quinces are ripe.', scope: 'project' }] : [] }),
    },
  });
  const told = () =>
    world
      .calls('lead')
      .at(-1)
      .text.match(/(?<!\[user\] )Remember the|Fruit was|Write\.|Plums\.|keep the edits/g);
  const rewind = async (where: string, text: string, options = {}) => {
    const { entries } = await api('GET /conversations/:id/transcript', { id: where });
    const { seq } = entries.find(({ entry }) => entry.text === text);
    return api('POST /conversations/:id/rewind', { id: where, body: { seq, ...options } });
  };
  const found = async (q: string) =>
    (await api('GET /conversations', { query: { q } })).conversations.map((each) => each.id);

  const chat = await begin('Remember the quinces in the cellar.');
  await settled(chat);
  await tell('/compact', chat);
  await tell('Write.', chat);
  await tell('Plums.', chat);
  expect(told()).toEqual(['Fruit was', 'Write.', 'Plums.']);

  const fork = await rewind(chat, 'Plums.', { fork: true });
  await tell('Pears.', fork.id);
  expect([fork.text, told()]).toEqual(['Plums.', ['Fruit was', 'Write.']]);
  await rewind(fork.id, 'Write.');
  await api('DELETE /conversations/:id', { id: fork.id });
  expect([world.file('a.txt'), await found('plums')]).toEqual(['a', [chat]]);

  await rewind(chat, 'Write.', { undo: true });
  await tell('Pears.', chat);
  expect([told(), world.file('a.txt'), await found('plums')]).toEqual([['Fruit was'], undefined, []]);

  await tell('Are the quinces ready? Look.');
  expect(world.calls('lead').at(-2).latest).toContain('are ripe');
  expect(world.calls('lead').at(-1).results[0]).toMatch(/are ripe.*cellar/s);
  await api('DELETE /conversations/:id', { id: chat });
  await api('DELETE /conversations/:id', { id });
  await expect(report(chat)).rejects.toThrow('404');
  await tell('Are the quinces ready? Look.');
  expect(world.calls('lead').at(-1).text).not.toMatch(/ripe|cellar/);
  expect([await found('cellar'), (await api('GET /memories')).memories]).toEqual([[], []]);
});

test('a rewind that can undo only the later work says so, and keeps the conversation', async () => {
  const { world, api, id, tell } = await serve({
    script: {
      lead: ({ latest }) => (/Write [ab]$/.test(latest) ? write(`${latest.at(-1)}.txt`, 'theirs') : undefined),
    },
  });
  await tell('Write a');
  await tell('Write b');
  world.put('a.txt', 'mine');
  const transcript = async () => (await api('GET /conversations/:id/transcript', { id })).entries;
  const entries = await transcript();
  const { seq } = entries.find(({ entry }) => entry.text === 'Write a');
  await expect(api('POST /conversations/:id/rewind', { id, body: { seq, undo: true } })).rejects.toThrow(
    /later edits to: a.txt.*as it was.*Write b.* has been undone/,
  );
  expect([world.file('a.txt'), world.file('b.txt')]).toEqual(['mine', undefined]);
  expect(await transcript()).toMatchObject([...entries, { entry: { text: expect.stringContaining('undid') } }]);
});
