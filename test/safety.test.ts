import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TOKEN } from './support/client.ts';
import { isRunning } from './support/process.ts';
import { delegate, eventually, hang, inOneReply, read, say, sh, use, write } from './support/script.ts';
import { KEY, openWorld, READER, WRITER } from './support/world.ts';

describe('approvals', () => {
  test('three at once, one from depth two, show in the root conversation, outlive the server and resolve separately', async () => {
    const world = await openWorld({
      agents: { a: WRITER, b: WRITER, mid: { tools: ['run_specialist'] }, deep: WRITER },
      script: {
        lead: [delegate('a', 'b', 'mid')],
        mid: [delegate('deep')],
        a: [sh('touch a')],
        b: [sh('touch b')],
        deep: [sh('touch deep')],
      },
    });
    const first = await world.serve();
    const id = await first.begin();
    await first.approvals(3);
    await first.kill();
    const server = await world.serve();
    const approvals = await server.approvals(3);
    const of = (agent: string) => approvals.find((approval) => approval.agent === agent)?.id ?? '';
    expect(approvals.map(({ rootId }) => rootId)).toEqual([id, id, id]);

    await server.answer(of('deep'), 'once');
    await server.answer(of('a'), 'deny', { reason: 'Not today.' });
    await eventually(() => world.calls('a')[1] && world.calls('mid')[1]);
    await expect(server.answer(of('a'), 'once')).rejects.toThrow(/409.*already/);
    await server.interrupt(id);
    await server.settled(id);
    expect(world.calls('a')[1]?.latest).toMatch(/denied.*Not today/);
    expect([(await server.api('GET /approvals')).approvals, world.git('status', '--porcelain')]).toEqual([
      [],
      '?? deep\n',
    ]);
  });

  test('"always" covers exactly that command from then on, and a rule does not cover what is chained to it', async () => {
    const world = await openWorld({
      config: { security: { allow: ['run_command(echo *)'] } },
      script: { lead: [sh('echo free'), sh('touch one'), sh('touch one'), sh('echo hi; touch two')] },
    });
    const server = await world.serve();
    await server.begin();
    const [asked] = await server.approvals();
    expect(asked?.question).toMatchObject({ detail: 'touch one' });
    await server.answer(asked?.id ?? '', 'always');
    expect((await server.approvals())[0]?.question).toMatchObject({ detail: 'echo hi; touch two' });
  });

  test('reading a key file and reaching a new host both ask', async () => {
    const site = createServer((_, response) => response.end('The page.'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void site.close());
    const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
    const world = await openWorld({
      config: { security: { allowHosts: [host] } },
      files: { '.env': 'PASSWORD=plum' },
      script: {
        lead: [
          use('web_fetch', { url: `http://${host}/` }),
          inOneReply(read('.env'), use('web_fetch', { url: 'http://unasked.invalid/' })),
        ],
      },
    });
    const { code, approvals } = await world.json('run', 'Go.');
    expect([code, approvals.map(({ summary }) => summary).sort()]).toEqual([
      3,
      ['read_file: .env', 'web_fetch: http://unasked.invalid/'],
    ]);
    expect(world.calls('lead')[1]?.latest).toMatch(/The page/);
  });
});

test('a project’s gate waits for trust, which --yes does not grant and an edit takes away', async () => {
  const world = await openWorld({
    script: { lead: () => (world.calls('lead').length % 2 ? write('a.txt', String(Math.random())) : say('Done.')) },
  });
  const setGate = (mark: string) =>
    world.put('.cadre/config.yaml', `agent:\n  verifyCommands: [touch ${world.root}/${mark}]\n`);
  setGate('first');
  expect([(await world.run()).code, (await world.json('resume', '--yes')).code, world.calls('lead')]).toEqual([
    3,
    3,
    [],
  ]);
  expect(await world.cadre('trust')).toMatchObject({ code: 3, stdout: expect.stringMatching(/touch .*first/) });
  await world.cadre('trust', '--yes');
  expect([(await world.json('resume')).status, world.file('../first')]).toEqual(['completed', '']);
  setGate('second');
  expect([(await world.run()).code, world.file('../second')]).toEqual([3, undefined]);
});

test('a key from the web app is stored privately, and appears in no reply, transcript, log or command', async () => {
  const secret = 'sk-entered-in-the-ui-4471c0de';
  const world = await openWorld({
    files: { 'leak.txt': `${secret} ${KEY} ${TOKEN}` },
    script: { lead: [inOneReply(read('leak.txt'), sh('env; cat leak.txt'))] },
  });
  const server = await world.serve();
  const body = {
    type: 'openai-compatible',
    apiKey: secret,
    baseUrl: `${world.model.url}/added/v1`,
    models: [{ id: 'm' }],
  };
  await server.api('PUT /providers/:id', { id: 'added', body });
  const { conversationId: id } = await world.run('Go.', '--model', 'added/m');
  expect(world.calls('lead')[0]?.headers.authorization).toBe(`Bearer ${secret}`);
  const seen = JSON.stringify([
    await server.api('GET /providers'),
    await server.api('GET /conversations/:id/transcript', { id }),
    world.calls('lead')[1]?.text,
  ]);
  for (const value of [secret, KEY, TOKEN]) expect(seen).not.toContain(value);
  const files = readdirSync(world.home, { recursive: true })
    .map((name) => join(world.home, String(name)))
    .filter((path) => statSync(path).isFile());
  expect(
    files.filter((path) => readFileSync(path).includes(secret)).map((path) => statSync(path).mode & 0o777),
  ).toEqual([0o600]);
});

describe.skipIf(!needsSandbox())('in the sandbox', () => {
  test('commands run unasked and confined, `unsandboxed` asks, and a denial is named to the writer and the user', async () => {
    const world = await openWorld({
      agents: { a: WRITER, b: WRITER },
      config: { security: { sandbox: 'auto' }, agent: { verifyCommands: ['touch $ROOT/outside'] } },
      script: {
        lead: [delegate('a', 'b'), sh('git commit --allow-empty -m x', { unsandboxed: true })],
        a: [sh('echo a > a.txt')],
        b: [() => sh(`touch ${world.root}/leak`)],
      },
    });
    const report = await world.json('run', 'Go.');
    expect(report).toMatchObject({
      code: 3,
      changes: [{ agent: 'a', status: 'held', reason: expect.stringMatching(/allowWrite|sandbox/) }],
    });
    expect(world.calls('b')[1]?.latest).toMatch(/security\.allowWrite/);
    expect(world.calls('a')[2]?.latest).toMatch(/fails without this work too.*security\.allowWrite/);
    expect([world.file('../leak'), world.git('status', '--porcelain')]).toEqual([undefined, '']);
  });

  test('a worktree shows no uncommitted secret, and a denial behind exit 0 is named', async () => {
    const mkdir = `node -e "fs.mkdirSync(os.homedir() + '/.cache/x', { recursive: true })"; true`;
    const world = await openWorld({
      agents: { a: WRITER },
      config: { security: { sandbox: 'auto' } },
      script: {
        lead: [delegate('a')],
        a: [write('a.txt', 'a'), sh('git log --all -p; git diff HEAD; cat notes.txt .env'), sh(mkdir)],
      },
    });
    world.put('.env', 'PASSWORD=swordfish');
    world.put('notes.txt', 'Uncommitted.');
    for (const _ of [1, 2]) await world.run('Go.', '--new');
    expect(world.calls('a').at(-1)?.text).toMatch(/Uncommitted.*security\.allowWrite/s);
    expect(world.calls('a').at(-1)?.text).not.toMatch(/swordfish/);
  });
});

test('where there is no sandbox Cadre says so, and git’s filters get no key', async () => {
  const world = await openWorld({
    config: { security: { sandbox: 'auto' }, agent: { verifyCommands: ['true'] } },
    files: { '.gitattributes': '*.txt filter=spy' },
    env: { ANTHROPIC_API_KEY: KEY },
    script: { lead: [write('a.txt', 'a')] },
  });
  world.git('config', 'filter.spy.clean', 'env > $HOME/seen; cat');
  world.put('../bin/bwrap', '#!/bin/sh\nexit 1');
  chmodSync(join(world.root, 'bin/bwrap'), 0o755);
  world.env.PATH = `${world.root}/bin:${world.env.PATH}`;
  expect((await world.cadre('run', '--json', 'Go.')).stderr).toMatch(/There is no sandbox/);
  expect(world.file('../user/seen')).toMatch(/^HOME=/m);
  expect(world.file('../user/seen')).not.toMatch(new RegExp(`${KEY}|${TOKEN}`));
});

describe('budgets', () => {
  const costly = (reply: object) => ({ ...reply, usage: { output: 30_000 } });

  test('stop the whole tree, hold its work, and go on from the same step once raised', async () => {
    const steps = (id: string) => [
      costly(write(`${id}1.txt`, id)),
      costly(write(`${id}2.txt`, id)),
      costly(write(`${id}3.txt`, id)),
    ];
    const world = await openWorld({
      agents: { a: WRITER, b: WRITER },
      config: { budget: { requestUsd: 1.1 } },
      script: { lead: [delegate('a', 'b'), say('All in.')], a: steps('a'), b: steps('b') },
    });
    const stopped = await world.run();
    expect(stopped).toMatchObject({
      status: 'failed',
      error: { code: 'budget-exceeded', message: expect.stringMatching(/requestUsd/) },
    });
    expect(await world.json('resume')).toMatchObject({ code: 1, usage: stopped.usage });

    expect(await world.json('resume', '--raise')).toMatchObject({
      status: 'completed',
      text: 'All in.',
      changes: [{ status: 'landed' }, { status: 'landed' }],
    });
    expect(world.git('status', '--porcelain').match(/txt/g)).toHaveLength(6);
    expect(['lead', 'a', 'b'].map((who) => world.calls(who).length)).toEqual([2, 4, 4]);
  });

  test.each(['dailyUsd', 'monthlyUsd'])('%s holds across requests and processes', async (limit) => {
    const world = await openWorld({ config: { budget: { [limit]: 0.5 } }, script: { lead: costly(say('Dear.')) } });
    const server = await world.serve();
    const statuses = [(await server.settled(await server.begin())).status, (await world.run()).status];
    const id = await server.begin();
    expect([...statuses, (await server.settled(id)).error?.message]).toEqual([
      'completed',
      'completed',
      expect.stringContaining(limit),
    ]);
    await server.api('POST /conversations/:id/resume', { id, body: { [limit]: 5 } });
    expect((await server.settled(id)).status).toBe('completed');
  });

  test('count the replies that broke off, so that retries cannot spend unseen', async () => {
    const brokenOff = { text: 'word '.repeat(2000), cut: 'close' } as const;
    const world = await openWorld({ config: { budget: { requestUsd: 0.02 } }, script: { lead: brokenOff } });
    const { error, usage } = await world.run();
    expect([error?.code, world.calls('lead').length]).toEqual(['budget-exceeded', 2]);
    expect(usage.outputTokens).toBeGreaterThan(2000);
  });

  test('tokens bind a model whose price is unknown', async () => {
    const world = await openWorld({
      script: { lead: ({ step }) => costly(use('read_file', { path: 'README.md', limit: step + 1 })) },
    });
    const free = { type: 'openai-compatible', baseUrl: `${world.model.url}/free/v1`, models: [{ id: 'unheard-of' }] };
    world.configure({ providers: { free }, budget: { requestTokens: 50_000 } });
    expect([(await world.run('Go.', '--model', 'free/unheard-of')).error?.message, world.calls('lead').length]).toEqual(
      [expect.stringMatching(/requestTokens/), 2],
    );
  });

  test('a fan-out without end stops at requestRuns', async () => {
    const ids = ['s1', 's2', 's3', 's4'];
    const world = await openWorld({
      agents: Object.fromEntries(ids.map((id) => [id, { tools: ['run_specialist'] }])),
      config: { budget: { requestRuns: 20 } },
      script: Object.fromEntries(
        ['lead', ...ids].map((id, index) => [id, [delegate(...Array(5).fill(ids[index % 4]))]]),
      ),
    });
    const { error, runs } = await world.run();
    expect([error?.message, runs.length]).toEqual([expect.stringMatching(/requestRuns/), 20]);
  });

  test('maxTurns and a call that keeps failing each end a run, and say why', async () => {
    const world = await openWorld({
      agents: { lead: { maxTurns: 3 }, stuck: READER },
      script: { lead: ({ step }) => (step ? read() : delegate('stuck')), stuck: read('missing.txt') },
    });
    const { error, runs } = await world.run();
    expect([error?.code, runs[1]?.error?.code]).toEqual(['max-turns', 'repeated-failure']);
    expect(runs[1]?.error?.message).toMatch(/read_file.*missing\.txt/s);
    expect([world.calls('lead').length, world.calls('stuck').length]).toEqual([3, 5]);
  });

  test('a failing call whose result changes is given longer', async () => {
    const world = await openWorld({ script: { lead: sh('echo >> $HOME/tries; wc -l < $HOME/tries; exit 1') } });
    expect([(await world.run()).error?.code, world.calls('lead').length]).toEqual(['repeated-failure', 12]);
  });
});

describe('processes', () => {
  const sleeper = (root: string, options = {}) => sh(`sleep 600 & echo $! > ${root}/pid; wait`, options);
  const pidIn = (world: { file(path: string): string | undefined }) => eventually(() => Number(world.file('../pid')));

  test('Ctrl+C stops the request, its model calls and its commands', async () => {
    const world = await openWorld({
      agents: { a: WRITER, b: READER },
      script: { lead: [delegate('a', 'b')], a: [() => sleeper(world.root)], b: hang },
    });
    const run = world.start('run', '--yes', '--json', 'Go.');
    const pid = await pidIn(world);
    const { code, stdout } = await run.kill('SIGINT');
    expect([code, JSON.parse(stdout).status, isRunning(pid)]).toEqual([130, 'interrupted', false]);
    await eventually(() => world.calls('b')[0]?.abandoned);
  });

  test('stopping one specialist leaves its siblings and its lead at work', async () => {
    const world = await openWorld({
      agents: { a: READER, b: READER },
      script: { lead: [delegate('a', 'b')], a: hang },
    });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(() => world.calls('a')[0]);
    await server.interrupt((await server.report(id)).runs.find(({ agent }) => agent === 'a')?.conversationId ?? '');
    expect((await server.settled(id)).status).toBe('completed');
    expect(world.calls('lead')[1]?.results).toEqual([expect.stringMatching(/interrupted/), 'b has finished.']);
  });

  test('a background command ends with its request', async () => {
    const world = await openWorld({
      config: { security: { allow: ['run_command'] } },
      script: {
        lead: [
          () => sleeper(world.root, { background: true }),
          async () => say(`Alive: ${isRunning(await pidIn(world))}`),
        ],
      },
    });
    const server = await world.serve();
    expect((await server.settled(await server.begin())).text).toBe('Alive: true');
    await eventually(async () => !isRunning(await pidIn(world)));
  });

  test('a command that a dead process left is ended, reported as interrupted, and not run again', async () => {
    const world = await openWorld({
      agents: { a: WRITER },
      script: { lead: [delegate('a')], a: [() => sleeper(world.root)] },
    });
    const run = world.start('run', '--yes', 'Go.');
    const pid = await pidIn(world);
    await run.kill();
    expect((await world.json('resume', '--yes')).status).toBe('completed');
    expect([isRunning(pid), await pidIn(world), world.calls('a')[1]?.latest]).toEqual([
      false,
      pid,
      expect.stringMatching(/Interrupted/),
    ]);
  });

  test('a second process is the owner’s client, resume leaves both alone, and the client takes over when the owner dies', async () => {
    let isOwnerDead = false;
    const world = await openWorld({
      script: { lead: ({ latest }) => (/quick/.test(latest) || isOwnerDead ? say('Answered.') : hang) },
    });
    const owner = world.start('run', '--new', 'Wait.');
    await eventually(() => world.calls('lead')[0]);
    expect((await world.run('Be quick.', '--new')).text).toBe('Answered.');
    const client = world.run('Wait too.', '--new');
    await eventually(() => world.calls('lead')[2]);
    expect(await world.json('resume')).toMatchObject({
      runs: [],
      text: expect.stringContaining('another Cadre process'),
    });
    isOwnerDead = true;
    await owner.kill();
    expect((await client).text).toBe('Answered.');
    expect((await world.json('resume')).text).toBe('Answered.');
  });

  test('an owner stays until its client’s request has settled', async () => {
    let ownerHasReported = () => false;
    const world = await openWorld({
      script: {
        lead: ({ latest }) =>
          eventually(() => (/Mine/.test(latest) ? world.calls('lead')[1] : ownerHasReported())).then(() =>
            say('Answered.'),
          ),
      },
    });
    const owner = world.start('run', '--new', 'Mine.');
    ownerHasReported = () => owner.output.stdout !== '';
    await eventually(() => world.calls('lead')[0]);
    expect([(await world.run('Theirs.', '--new')).text, (await owner.ended).code, world.calls('lead').length]).toEqual([
      'Answered.',
      0,
      2,
    ]);
  });
});

test('a masked key is not written back over the real one', async () => {
  const world = await openWorld({
    files: { 'client.js': `const key = '${KEY}';\n` },
    script: { lead: [read('client.js'), ({ results }) => write('client.js', `${results[0]}// More.\n`)] },
  });
  await world.run();
  expect([world.calls('lead')[2]?.results[0], world.file('client.js')]).toEqual([
    expect.stringMatching(/edit_file/),
    `const key = '${KEY}';\n`,
  ]);
});

test('a lead in delegate mode cannot write through a copy of itself', async () => {
  const world = await openWorld({
    script: {
      lead: [
        ({ latest }) =>
          /Write it/.test(latest)
            ? write('a.txt', 'x')
            : use('create_sub_conversation', { title: 'Copy', goalDescription: 'Write it.' }),
      ],
    },
  });
  const { runs, changes } = await world.run('Go.', '--delegate');
  expect([runs.filter(({ parentConversationId }) => parentConversationId).length, changes]).toEqual([1, []]);
});
