import { describe, expect, test } from 'vitest';
import {
  after,
  delegate,
  edit,
  eventually,
  hang,
  inOneReply,
  meeting,
  read,
  say,
  sh,
  use,
  write,
} from './support/script.ts';
import { openWorld, READER, WRITER } from './support/world.ts';

const bindingOf = ({ provider, model }: { provider: string; model: string }) => `${provider}/${model}`;

test.each(['claude/large', 'gpt/medium', 'local/tiny'])(
  'on %s, two writers work apart and land together, verified',
  async (model) => {
    const meet = meeting(2);
    const world = await openWorld({
      agents: { api: WRITER, ui: WRITER },
      config: { agent: { verifyCommands: ['cat *.txt | tr -d "\\n" >> $ROOT/gated; echo >> $ROOT/gated'] } },
      files: { 'base.txt': 'base\n' },
      script: {
        lead: [delegate('api', 'ui'), say('Both are in.')],
        api: [write('api.txt', 'api\n'), meet(sh('pwd; ls'))],
        ui: [write('ui.txt', 'ui\n'), meet(sh('pwd; ls'))],
      },
    });
    const report = await world.run('Go.', '--model', model);
    expect(report).toMatchObject({ code: 0, status: 'completed', text: 'Both are in.' });
    expect(report.changes.map(({ status, files }) => [status, ...files]).sort()).toEqual([
      ['landed', 'api.txt'],
      ['landed', 'ui.txt'],
    ]);
    expect(world.calls('api')[2]?.latest).toMatch(/\.eyas-worktrees/);
    expect(world.calls('api')[2]?.latest).not.toMatch(/ui\.txt/);
    expect(world.file('../gated')).toMatch(/apibaseui/);
    expect(world.git('status', '--porcelain')).toBe('?? api.txt\n?? ui.txt\n');
    expect(world.calls('lead')[1]?.results[0]).toMatch(
      /Landed in the project, uncommitted: api\.txt\. The checks passed/,
    );
  },
);

test('the tour shows two writers, a red gate, the repair and the landing, and is no fallback for a missing model', async () => {
  const world = await openWorld({ config: { providers: undefined, routing: undefined } });
  const { code, stderr } = await world.cadre('tour');
  expect(code).toBe(0);
  expect(stderr).toMatch(/scripted tour.*add up to 999.*backend: sent back.*backend: landed split\.mjs/s);
  expect(stderr).toMatch(/frontend: landed receipt\.mjs/);
  expect(await world.run()).toMatchObject({
    code: 1,
    error: { code: 'no-model-configured' },
    runs: [{ status: 'failed' }],
  });
});

describe('delegation', () => {
  test('a wrong name, a colleague, a cycle and a bad argument are each refused with what to do instead', async () => {
    const to = (agentId: unknown) => use('run_specialist', { agentId, task: 'Do it.' });
    const world = await openWorld({
      agents: { finder: { tools: ['run_specialist'] }, peer: { tier: 'team' }, off: { enabled: false } },
      script: {
        lead: [
          inOneReply(
            to(' FINDER '),
            to('nobody'),
            to({ id: 1 }),
            to('peer'),
            to('off'),
            use('run_specialist', { agentId: 'finder' }),
          ),
        ],
        finder: [to('finder')],
      },
    });
    expect((await world.run()).status).toBe('completed');
    const [found, ...refusals] = world.calls('lead')[1]?.results ?? [];
    expect(found).toBe('finder has finished.');
    for (const refusal of refusals.slice(0, 4)) expect(refusal).toMatch(/The specialists are: finder\./);
    expect(refusals[4]).toMatch(/task/);
    expect(world.calls('finder')[1]?.latest).toMatch(/already in this chain/);
  });

  test('a colleague who cannot write is told so in solo mode, and the terminal names the mode and a failed call', async () => {
    const world = await openWorld({ script: { lead: [say('Hello.'), write('no.txt', 'x')] } });
    world.hire('lead', { tier: 'primary', tools: ['read_file', 'assign_task'] });
    await world.run('Go.', '--mode', 'solo');
    expect(world.calls('lead')[0]?.latest).toContain('Your tools change no file.');
    const { stderr } = await world.cadre('run', 'Write.');
    expect(stderr).toMatch(/This thread is in solo mode[\s\S]*lead: a call failed\. You have no tool write_file/);
  });

  test('solo mode withholds delegation, a call to what was not offered never runs, and the alias works', async () => {
    const call = use('delegate_to_agent', { agentId: 'a', task: 'Do it.' });
    const world = await openWorld({
      agents: { a: READER },
      script: { lead: [inOneReply(call, use('list_tasks'))], a: [write('no.txt', 'x')] },
    });
    await world.run('Go.', '--new', '--mode', 'solo');
    expect(world.calls('lead')[0]?.toolNames.filter((name) => /specialist|handoff|propose|assign/.test(name))).toEqual([
      'assign_task',
    ]);
    expect([world.calls('a'), world.calls('lead')[1]?.results[1]]).toEqual([[], 'There are no tasks.']);
    await world.run('Go.', '--new');
    expect([world.calls('a')[1]?.latest, world.file('no.txt')]).toEqual([
      expect.stringMatching(/no tool write_file/),
      undefined,
    ]);
  });

  test('the report says which model and effort each run asked for and got', async () => {
    const world = await openWorld({
      agents: { heir: READER, stranded: { ...READER, model: 'gone/big', effort: 'low' } },
      script: { lead: [delegate('heir', 'stranded')] },
    });
    expect((await world.run('Go.', '--mode', 'deep', '--model', 'gpt/medium')).runs.slice(1)).toMatchObject([
      { model: 'medium', effort: { requested: 'max', used: 'high' }, notes: [] },
      { model: 'medium', effort: { requested: 'low', used: 'low' }, notes: ['agent-binding-unavailable'] },
    ]);
  });

  test('a handoff to a colleague at work is refused as busy', async () => {
    const handoff = use('handoff_to_colleague', { agentId: 'engineer', reason: 'Yours.', summary: 'Work.' });
    const world = await openWorld({
      agents: { engineer: { tier: 'primary' } },
      script: { lead: [handoff, handoff], engineer: [after(() => world.calls('lead')[2], say('Done.'))] },
    });
    await world.run();
    expect([world.calls('lead')[2]?.latest, world.calls('engineer').length]).toEqual([
      expect.stringMatching(/busy/),
      1,
    ]);
  });

  test('a retry does not deadlock one slot against a provider that takes one call', async () => {
    const world = await openWorld({
      agents: { a: READER },
      script: {
        lead: [delegate('a', 'a')],
        a: (call) =>
          call === world.calls('a')[0]
            ? { status: 503, error: { message: 'Busy' } }
            : call.step < 4
              ? { ...read(), delayMs: 200 }
              : undefined,
      },
    });
    const one = {
      type: 'openai-compatible',
      baseUrl: `${world.model.url}/one/v1`,
      maxConcurrent: 1,
      models: [{ id: 'm' }],
    };
    world.configure({ providers: { one }, agent: { maxParallel: 1 } });
    expect((await world.run('Go.', '--model', 'one/m')).status).toBe('completed');
  });

  test('a chain ends at five levels', async () => {
    const ids = ['s1', 's2', 's3', 's4', 's5', 's6'];
    const world = await openWorld({
      agents: Object.fromEntries(ids.map((id) => [id, { tools: ['run_specialist'] }])),
      script: Object.fromEntries(
        ['lead', ...ids.slice(0, -1)].map((id, index) => [id, [delegate(ids[index] as string)]]),
      ),
    });
    expect((await world.run()).runs.map(({ agent }) => agent)).toEqual(['lead', ...ids.slice(0, 5)]);
    expect(world.calls('s5')[1]?.latest).toMatch(/5 levels deep/);
  });

  test('thirty specialists, some failing, all get one of two slots', async () => {
    let [atWork, most] = [0, 0];
    const world = await openWorld({
      agents: { worker: READER },
      config: { agent: { maxParallel: 2 } },
      script: {
        lead: [delegate(...Array(30).fill('worker'))],
        worker: ({ step }) => {
          atWork += step === 0 ? 1 : -1;
          most = Math.max(most, atWork);
          if (step === 0) return read();
          return world.calls('worker').length % 3 ? say('ok') : { status: 400, error: { message: 'Bad request' } };
        },
      },
    });
    const { runs } = await world.run();
    expect([runs.length, most]).toEqual([31, 2]);
    expect(world.calls('lead')[1]?.results.filter((text) => /It failed/.test(text))).toHaveLength(
      runs.filter(({ error }) => error).length,
    );
  });

  test('a sub-conversation runs beside its parent, inherits its turn, and reports back', async () => {
    const world = await openWorld({
      agents: { helper: READER },
      script: {
        lead: [use('create_sub_conversation', { title: 'Aside', goalDescription: 'Count.', agentId: 'helper' })],
        helper: [after(() => world.calls('lead')[1], say('eleven'))],
      },
    });
    await world.run('Go.', '--model', 'gpt/medium', '--effort', 'max');
    expect(world.calls('helper').map((call) => [bindingOf(call), call.effort])).toEqual([['gpt/medium', 'high']]);
    expect(world.calls('lead').at(-1)?.latest).toMatch(/"Aside" has ended.*eleven/s);
  });

  test('a handoff belongs to the request, and lands in the colleague’s home thread', async () => {
    const handoff = use('handoff_to_colleague', { agentId: 'engineer', reason: 'Yours.', summary: 'Mend the roof.' });
    const world = await openWorld({
      agents: { engineer: { tier: 'primary' } },
      script: { lead: [handoff], engineer: [write('roof.txt', 'mended')] },
    });
    const { changes } = await world.run();
    expect(changes).toMatchObject([{ agent: 'engineer', status: 'landed' }]);
    const later = await world.json('run', '--agent', 'engineer', 'And now?');
    expect(JSON.parse(world.calls('lead')[1]?.results[0] ?? '').conversationId).toBe(later.conversationId);
  });

  test('a card waits for its dependency, and does not run when that fails', async () => {
    const card = (agentId: string, dependsOn?: string[]) =>
      use('assign_task', { title: agentId, goalDescription: 'Work.', agentId, dependsOn });
    const lastId = ({ results }: { results: string[] }) => [JSON.parse(results[0] ?? '').taskId];
    const world = await openWorld({
      agents: { first: READER, second: READER, third: READER },
      script: {
        lead: [card('first'), (call) => card('second', lastId(call)), (call) => card('third', lastId(call))],
        first: [after(() => world.calls('lead')[3], say('port 4711'))],
        second: { status: 401, error: { type: 'authentication_error', message: 'No' } },
      },
    });
    expect((await world.run()).status).toBe('partial');
    expect(world.calls('second')[0]?.text).toMatch(/port 4711/);
    expect(world.calls('third')).toEqual([]);
    expect(world.calls('lead').at(-1)?.text).toMatch(/\(second\) failed/);
  });
});

describe('work that sets off more work', () => {
  const card = (agentId: string) => use('assign_task', { title: agentId, goalDescription: 'Work.', agentId });

  test.each([
    ['a specialist', delegate('mid')],
    ['a card', card('mid')],
  ])('as %s, has ended only when that has', async (_, start) => {
    const world = await openWorld({
      agents: { mid: { tools: ['assign_task'] }, leaf: READER },
      script: {
        lead: [start],
        mid: [card('leaf'), say('Assigned.'), say('All is done.')],
        leaf: [after(() => world.calls('mid')[1]?.endedAt, { ...say('Done.'), delayMs: 200 })],
      },
    });
    await world.run();
    expect(world.calls('lead').at(-1)?.latest).toMatch(/All is done/);
    expect(world.calls('lead').filter(({ latest }) => /Assigned/.test(latest))).toHaveLength(1);
  });

  const aside = (agentId: string) =>
    use('create_sub_conversation', { title: agentId, goalDescription: 'Work.', agentId });
  const starters = {
    top: { tools: ['create_sub_conversation'] },
    mid: { tools: ['create_sub_conversation'] },
    leaf: READER,
  };

  test('is awaited at any depth, and a later reply hides no failure', async () => {
    let hasFailed = false;
    const failOnce = () => {
      if (hasFailed) return say('Noted.');
      hasFailed = true;
      return { status: 400, error: { message: 'Teapot' } };
    };
    const world = await openWorld({
      agents: starters,
      script: {
        lead: [delegate('top')],
        top: [aside('mid'), failOnce],
        mid: [aside('leaf')],
        leaf: [{ ...say('Deep result.'), delayMs: 300 }],
      },
    });
    await world.run();
    expect(world.calls('lead')[1]?.latest).toMatch(/It failed.*Teapot.*Noted/s);
    expect(world.calls('lead')[1]?.startedAt).toBeGreaterThan(world.calls('leaf')[0]?.endedAt ?? Infinity);
  });

  test('is no success when it is stopped while it waits', async () => {
    const world = await openWorld({
      agents: starters,
      script: { lead: [delegate('top')], top: [aside('leaf')], leaf: hang },
    });
    const server = await world.serve();
    const id = await server.begin();
    const waiting = await eventually(async () =>
      (await server.report(id)).runs.find(({ agent, status }) => agent === 'top' && status === 'completed'),
    );
    await server.interrupt(waiting.conversationId);
    await server.settled(id);
    expect(world.calls('lead')[1]?.results).toEqual(['It was interrupted.']);
  });

  test('does not hide that the colleague failed', async () => {
    const world = await openWorld({
      agents: { lead: { maxTurns: 1 }, a: READER },
      script: { lead: [card('a')], a: [{ ...say('Done.'), delayMs: 300 }] },
    });
    expect((await world.run()).error?.code).toBe('max-turns');
  });

  test('tells the assigner when the user stops its card', async () => {
    const world = await openWorld({ agents: { a: READER }, script: { lead: [card('a')], a: hang } });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(() => world.calls('a')[0]);
    await server.interrupt((await server.overview(id)).tasks[0]?.conversationId ?? '');
    expect([(await server.settled(id)).status, world.calls('lead').at(-1)?.latest]).toEqual([
      'partial',
      expect.stringMatching(/The user stopped task/),
    ]);
  });
});

describe('a conversation', () => {
  test('that waits to retry holds no slot, and its retry has the message that came meanwhile', async () => {
    const limited = { status: 429, headers: { 'retry-after': '2' }, error: { message: 'Slow down' } };
    const world = await openWorld({
      config: { agent: { maxParallel: 1 } },
      script: { lead: (call) => (call === world.calls('lead')[0] ? limited : undefined) },
    });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(() => world.calls('lead')[0]?.endedAt);
    await server.begin('Meanwhile.', { model: 'gpt/medium' });
    await server.send(id, 'One more thing.');
    await server.settled(id);
    expect(world.calls('lead').map(({ latest }) => latest.split('\n').at(-1))).toEqual([
      'Go.',
      'Meanwhile.',
      'One more thing.',
    ]);
  });

  test('keeps the default model of its first run, and starts afresh after /clear', async () => {
    const world = await openWorld();
    await world.run('Remember the quince.');
    world.configure({ routing: { tiers: { standard: 'gpt/medium' } } });
    await world.run('Again.');
    await world.run('/clear');
    await world.run('Anew.');
    expect(world.calls('lead').map((call) => [bindingOf(call), /quince/.test(call.text)])).toEqual([
      ['claude/large', true],
      ['claude/large', true],
      ['gpt/medium', false],
    ]);
  });

  test('learns of a new agent by message, and drops its thinking for good when its prompt changes', async () => {
    const world = await openWorld();
    await world.run();
    world.hire('newcomer', READER);
    await world.run();
    world.hire('lead', { tier: 'primary', soul: 'Terse.' });
    await world.run();
    world.hire('lead', { tier: 'primary' });
    await world.run();
    const calls = world.calls('lead');
    expect([calls[1]?.system, /newcomer/.test(calls[1]?.latest ?? '')]).toEqual([calls[0]?.system, true]);
    expect(calls.map(({ turns }) => turns.flatMap(({ thinking }) => thinking).length)).toEqual([0, 1, 0, 0]);
  });

  test('gets a message and a change of mode before its next model call', async () => {
    let hasWritten = false;
    const world = await openWorld({ script: { lead: [after(() => hasWritten, write('no.txt', 'x'))] } });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(() => world.calls('lead')[0]);
    await server.api('PATCH /conversations/:id', { id, body: { delegate: true } });
    await server.send(id, 'Use blue.');
    hasWritten = true;
    expect((await server.settled(id)).runs).toHaveLength(1);
    expect(world.calls('lead')[1]?.latest).toMatch(/rules out write_file.*Delegate mode is on.*Use blue/s);
    expect(world.file('no.txt')).toBeUndefined();
  });

  test('reads another request’s mail only in a run of its own', async () => {
    const card = use('assign_task', { title: 'Slow', goalDescription: 'Work.', agentId: 'slow' });
    const cardIsDone = async () => (await server.overview(id)).tasks[0]?.status === 'completed';
    const world = await openWorld({
      agents: { slow: READER },
      script: {
        lead: [card, say('Queued.'), after(cardIsDone, read())],
        slow: [after(() => world.calls('lead')[2], say('card result'))],
      },
    });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(async () => (await server.report(id)).text === 'Queued.');
    await server.send(id, 'Something else.');
    await eventually(() => world.calls('lead')[4]);
    expect(
      world
        .calls('lead')
        .slice(3)
        .map(({ latest }) => /card result/.test(latest)),
    ).toEqual([false, true]);
  });

  test('runs calls in order after a write, joins a reply that was cut short, and cuts a huge result', async () => {
    const steps = [
      inOneReply(write('a.txt', 'one'), edit('a.txt', 'one', 'two'), read('a.txt'), sh('yes | head -c 900000')),
      { text: 'First half, ', truncated: true },
      say('second half.'),
    ];
    const world = await openWorld({ script: { lead: steps } });
    expect((await world.run()).text).toBe('First half, second half.');
    const results = world.calls('lead')[1]?.results ?? [];
    expect(results[2]).toBe('two');
    expect(results[3]?.length).toBeLessThanOrEqual(100_000);
  });

  test('stays usable on each wire after a stop in the middle of its calls', async () => {
    const world = await openWorld({
      agents: { slow: READER },
      script: {
        lead: ({ latest }) => (/Go\./.test(latest) ? inOneReply(read(), delegate('slow'), read()) : say('Still here.')),
        slow: hang,
      },
    });
    const server = await world.serve();
    for (const [index, model] of ['claude/large', 'gpt/medium', 'local/tiny'].entries()) {
      const id = await server.begin('Go.', { model });
      await eventually(() => world.calls('slow')[index]);
      await server.interrupt(id);
      expect((await server.settled(id)).runs.map(({ status }) => status)).toEqual(['interrupted', 'interrupted']);
      await server.send(id, 'Hello?');
      expect((await server.settled(id)).text).toBe('Still here.');
    }
  });
});

describe('the command line', () => {
  test('lists the roster that a new home gets', async () => {
    const world = await openWorld({ env: { CADRE_HOME: '../fresh-home' } });
    const { agents } = await world.json<{ agents: { id: string; tier: string; tools: string[] }[] }>('agents', 'list');
    expect(
      agents.filter(({ tier }) => tier === 'primary').map(({ id, tools }) => [id, tools.includes('write_file')]),
    ).toEqual([
      ['assistant', false],
      ['engineer', true],
    ]);
  });

  test.each([
    [['run', '--agent', 'nobody', 'Go.'], /no agent "nobody".*lead/],
    [['run', '--model', 'claude/huge', 'Go.'], /claude\/huge is not available.*claude\/large/],
    [['run', '--effort', 'extreme', 'Go.'], /Use one of none/],
    [['run', '--cwd', 'missing', 'Go.'], /missing" does not exist/],
    [['run', ' '], /empty/],
    [['run', '/team'], /\/team GOAL/],
    [['changes', 'land', 'nothing'], /nothing/],
  ])('refuses %j with exit code 2 and the cause', async (args, cause) => {
    const { code, stdout, stderr } = await (await openWorld()).cadre(...args);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(cause);
  });
});
