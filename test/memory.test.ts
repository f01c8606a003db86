import { join } from 'node:path';
import type { Fact } from '@cadre/protocol';
import { expect, test } from 'vitest';
import { connect } from '../packages/store/src/driver.ts';
import { eventually, hang, inOneReply, plan, read, say, sayJson, task, use } from './support/script.ts';
import { openWorld, READER } from './support/world.ts';

const LONG = 'For the record, we deploy the billing service with Nomad on Thursdays.';
const fact = (text: string, more = {}) => sayJson({ facts: [{ text, scope: 'project', ...more }] });
const textsOf = ({ memories }: { memories: Fact[] }) => memories.map(({ text }) => text);

test('a fact is captured from the instruction alone, and recalled once for chats, specialists, cards and members', async () => {
  const goal = 'Prepare the billing deploy.';
  const everyone = inOneReply(
    use('run_specialist', { agentId: 'specialist', task: goal }),
    use('assign_task', { agentId: 'card', title: 'Card', goalDescription: goal }),
    use('propose_team', { goalDescription: goal, complexity: 'simple' }),
  );
  const world = await openWorld({
    agents: { specialist: READER, card: READER, member: READER },
    script: {
      'job:capture': ({ latest }) => (/For the record/.test(latest) ? fact('Billing deploys with Nomad.') : undefined),
      'job:plan': plan(['member'], [{ ...task('t1'), brief: goal }]),
      lead: ({ latest }) => (/For the record/.test(latest) ? read() : /Ship/.test(latest) ? everyone : undefined),
    },
  });
  await world.run(LONG, '--new');
  expect(world.calls('job:capture')[0]?.text).not.toMatch(/A project to test with|has finished/);
  await world.run('Ship billing.');
  await world.run('And billing again?');
  for (const who of ['lead', 'specialist', 'card', 'member'])
    expect(
      world
        .calls(who)
        .at(-1)
        ?.text.match(/deploys with Nomad/g),
      who,
    ).toHaveLength(1);
});

test('capture never delays the reply, survives kill -9, and its failure fails nothing', async () => {
  const script = { 'job:capture': hang };
  const world = await openWorld({ script });
  const first = await world.serve();
  const id = await first.begin(LONG);
  await eventually(() => world.calls('job:capture')[0]);
  expect(await first.report(id)).toMatchObject({ status: 'running', text: 'lead has finished.' });
  await first.kill();
  script['job:capture'] = fact('Billing deploys with Nomad.');
  const server = await world.serve();
  await server.settled(id);
  expect((await server.api('GET /memories', { query: { conversationId: id } })).memories).toMatchObject([
    { source: 'user', project: world.project },
  ]);

  script['job:capture'] = { status: 500, error: { message: 'Down' } };
  expect((await world.run(LONG)).status).toBe('completed');
});

test('memory_search finds an earlier conversation and a member’s brief, which are never attached unasked', async () => {
  const world = await openWorld({
    agents: { member: READER },
    script: {
      'job:plan': plan(['member'], [{ ...task('t1'), brief: 'Polish the gargoyle.' }]),
      lead: ({ latest }) => {
        if (/Look up/.test(latest))
          return inOneReply(
            use('memory_search', { query: 'gargoyle' }),
            use('memory_search', { query: 'weathervane' }),
          );
        return /vane/.test(latest) ? say('The weathervane is copper.') : undefined;
      },
    },
  });
  await world.run('/team Tidy the roof.');
  await world.run('What of the vane?');
  await world.run('Look up the gargoyle.', '--new');
  const [asking, answered] = world.calls('lead').slice(-2);
  expect(asking?.text).not.toMatch(/Polish/);
  expect(answered?.results).toEqual([expect.stringMatching(/Polish the gargoyle/), expect.stringMatching(/is copper/)]);
});

test('a home thread is told of corrected and forgotten facts, and its captures count per day', async () => {
  const script = {
    'job:capture': fact('Billing deploys with Nomad.'),
    lead: ({ latest }) => (/Look it up/.test(latest) ? use('memory_search', { query: 'Nomad office' }) : undefined),
  };
  const world = await openWorld({ script, config: { memory: { capture: { maxPerConversation: 1 } } } });
  const server = await world.serve();
  const { api } = server;
  const open = (home: boolean) => api('POST /conversations', { body: { agentId: 'lead', cwd: world.project, home } });
  const [home, chat] = [await open(true), await open(false)];
  const answerTo = async (text: string, { id } = home) => {
    await server.send(id, text);
    await server.settled(id);
    return world.calls('lead').at(-1)?.latest;
  };
  await answerTo(LONG);
  expect(await answerTo('The office is in Tartu, and billing is done there too.')).toContain('deploys with Nomad');
  expect(world.calls('job:capture')).toHaveLength(1);
  const [{ id }] = (await api('GET /memories')).memories;

  await api('PATCH /memories/:id', { id, body: { text: 'Billing deploys with Nomad on Fridays.' } });
  expect(await answerTo('Thanks.')).toMatch(/corrects the earlier note.*Nomad on Fridays/);
  expect(await answerTo('Look it up.', chat)).toContain('For the record');
  await api('DELETE /memories/:id', { id });
  expect(await answerTo('Thanks again.')).toContain(`[${id}] is withdrawn`);
  const found = await answerTo('Look it up.', await open(false));
  expect([/Tartu/.test(found), /Nomad/.test(found)]).toEqual([true, false]);

  const database = connect(join(world.home, 'cadre.db'));
  database.exec('update requests set "createdAt" = "createdAt" - 25 * 3600 * 1000').close();
  await answerTo(`A day later: ${LONG}`);
  await answerTo(`And once more: ${LONG}`);
  expect(world.calls('job:capture')).toHaveLength(2);
});

test('the command line adds, searches, forgets, exports and imports', async () => {
  const [world, other] = [await openWorld(), await openWorld()];
  const listed = (from: typeof world, ...args: string[]) => from.json<{ memories: Fact[] }>('memory', ...args);
  world.put('../facts.txt', '\uFEFF- Tabs are preferred.\r\n\r\n- The office is in Tartu.\r\n');
  await world.cadre('memory', 'import', '../facts.txt');
  await world.cadre('memory', 'add', 'Releases', 'need two reviews.');
  const found = await listed(world, 'search', 'offices');
  expect(textsOf(found)[0]).toBe('The office is in Tartu.');
  await world.cadre('memory', 'forget', found.memories[0]?.id ?? '');

  other.put('../export.json', (await world.cadre('memory', 'export')).stdout);
  await other.cadre('memory', 'import', '../export.json');
  expect(await listed(other)).toEqual(await listed(world));
  expect(textsOf(await listed(other)).sort()).toEqual(['Releases need two reviews.', 'Tabs are preferred.']);
});
