import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  card,
  DONE,
  FAILS,
  gate,
  HAS_SANDBOX,
  NOTHING_BAD,
  oneRound,
  openProject,
  PAUSE,
  paused,
  release,
  sandboxed,
  statusesOf,
} from '../support/landing.ts';
import { after, delegate, edit, eventually, inOneReply, plan, sh, task, use, write } from '../support/script.ts';

test('a colleague’s red work goes back to it in paths that it can use, and never reaches the checkout', async () => {
  const world = await openProject({
    config: gate('! grep -Hs bad "$PWD/a.txt"', { verifyMaxRounds: 2 }),
    script: {
      lead: [write('a.txt', 'bad'), DONE, ({ latest }) => use('read_file', { path: /\S+(?=:bad)/.exec(latest)?.[0] })],
    },
  });
  const report = await world.run();
  expect([report.status, statusesOf(report), world.git('status', '--porcelain')]).toEqual([
    'partial',
    ['lead held'],
    '',
  ]);
  expect(world.calls('lead')[3]?.results).toEqual(['bad']);
});

test('a gate that was red already re-opens each writer once, everyone is told, and the mend lands', async () => {
  const world = await openProject({
    config: gate('ls *.txt; test -f mend.txt', { verifyMaxRounds: 5 }),
    script: {
      lead: [delegate('a', 'b'), write('a.txt', 'mine'), write('b.txt', 'mine'), write('mend.txt', 'x')],
      a: [write('a.txt', 'a')],
      b: [write('b.txt', 'b')],
    },
  });
  expect(statusesOf(await world.run())).toEqual(['a held', 'b held', 'lead landed']);
  expect([world.calls('a').length, world.calls('b').length]).toEqual([3, 3]);
  for (const call of [world.calls('a')[2], world.calls('lead')[1]])
    expect(call?.latest).toMatch(/failing before this work began/);
});

test('a gate that passes only in the checkout is reported as that, and doctor --gate shows it', async () => {
  const world = await openProject({ script: { lead: [write('a.txt', 'a')] }, config: gate('cat .git/only-here') });
  world.put('.git/only-here', '');
  const { changes } = await world.run();
  expect(changes).toMatchObject([
    { status: 'held', reason: expect.stringMatching(/pass in the checkout.*doctor --gate/) },
  ]);
  expect(world.calls('lead').at(-1)?.text).not.toMatch(/failing before/);
  expect(await world.cadre('doctor', '--gate')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/only-here.*passes in the checkout/s),
  });
  world.configure(sandboxed(gate('test -f README.md')));
  expect((await world.cadre('doctor', '--gate')).stdout).toMatch(/every check passes in a worktree/);
});

test('the copy of a killed trial of the gate goes with the next request', async () => {
  const world = await openProject({ config: gate(PAUSE) });
  const trials = () => readdirSync(join(world.root, 'user/.local/state/cadre')).filter((name) => /^trial-/.test(name));
  const doctor = world.start('doctor', '--gate');
  await paused(world);
  await doctor.kill('SIGKILL');
  expect(trials()).toHaveLength(1);
  await world.run();
  expect(trials()).toEqual([]);
});

test.runIf(HAS_SANDBOX)('output that reads like a denial decides nothing: the writer gets its round', async () => {
  const world = await openProject({
    config: gate('! grep -s Read-only a.txt'),
    script: { lead: [write('a.txt', 'touch: /etc/x: Read-only file system'), DONE, write('a.txt', 'good')] },
  });
  expect([statusesOf(await world.run()), world.file('a.txt')]).toEqual([['lead landed'], 'good']);
});

test('work that passes by changing the gate is held until the user lands it, and lost tests are named', async () => {
  const tests = 'test("adds", () => {});\ntest("divides", () => {});\n';
  const world = await openProject({
    config: gate('sh check.sh'),
    files: { 'check.sh': NOTHING_BAD, 'sums.test.js': tests, 'old.test.js': 'test("rounds", () => {});\n' },
    script: {
      lead: [delegate('a'), delegate('b')],
      a: [inOneReply(write('a.txt', 'bad'), write('check.sh', 'true'))],
      b: [edit('sums.test.js', 'test("divides"', 'test.skip("divides"'), sh('rm old.test.js')],
    },
  });
  const { changes } = await world.run();
  expect(changes).toMatchObject([{ status: 'held', reason: expect.stringMatching(/check\.sh/) }, { status: 'landed' }]);
  for (const told of [changes[1]?.notes?.join(' '), world.calls('lead')[2]?.latest])
    expect(told).toMatch(/Deleted tests: .*old\.test\.js.*skipped tests: divides/);
  await world.cadre('changes', 'land', changes[0]?.id ?? '');
  expect(world.file('check.sh')).toBe('true');
});

test('a project that switches the user’s gate off needs trust', async () => {
  const world = await openProject({
    config: oneRound(),
    files: { '.cadre/config.yaml': 'agent:\n  verifyCommands: []\n' },
    script: { lead: [write('a.txt', 'bad')] },
  });
  expect(await world.run()).toMatchObject({ code: 3, approvals: [{ summary: expect.stringMatching(/Trust/) }] });
  expect(world.file('a.txt')).toBeUndefined();
});

test('the gate covers what a command wrote before a crash, by the checks for those paths', async () => {
  const check = { name: 'web', command: 'sh', args: ['-c', 'test ! -f web/bad'], paths: ['web/**'] };
  const world = await openProject({
    config: oneRound(check),
    script: { lead: [write('a.txt', 'a'), sh(`rm README.md; mkdir web; touch web/bad; ${PAUSE}`)] },
  });
  const run = world.start('run', '--yes', 'Go.');
  await paused(world);
  await run.kill();
  expect((await world.json('resume')).changes).toMatchObject([
    { status: 'held', files: ['README.md', 'a.txt', 'web/bad'] },
  ]);
  expect(world.git('status', '--porcelain')).toBe('');
});

test('the gate covers what a background command wrote, and work that a budget had stopped', async () => {
  const late = sh(`echo up; ${PAUSE}; echo bad > a.txt; touch "$HOME/signals/wrote"`, { background: true });
  const costly = { ...write('b.txt', 'b'), usage: { output: 30_000 } };
  const hasWritten = () => release(world) ?? world.file('../user/signals/wrote') === '';
  const world = await openProject({
    config: { ...oneRound(), budget: { requestUsd: 0.2 } },
    script: { lead: [late, after(hasWritten, costly)] },
  });
  expect((await world.run()).error?.code).toBe('budget-exceeded');
  expect((await world.json('resume', '--raise')).changes).toMatchObject([
    { status: 'held', files: ['a.txt', 'b.txt'] },
  ]);
});

test('the gate is skipped for one message, and offered to a project that has none', async () => {
  const world = await openProject({
    files: { 'package.json': '{"scripts":{"test":"vitest"}}' },
    script: { lead: [write('a.txt', 'a')] },
  });
  expect((await world.cadre('run', '--new', 'Go.')).stderr).toMatch(/no gate.*npm (run )?test/s);
  const { api } = await world.serve();
  const project = await api('PUT /project/gate', { body: { cwd: world.project, commands: ['false'] } });
  expect(project).toMatchObject({ gate: [{ name: 'false' }], suggestedGate: [], trust: { trusted: true } });
  world.git('clean', '-f', 'a.txt');
  expect([(await world.run('Go.', '--new', '--skip-gate')).status, world.file('a.txt')]).toEqual(['completed', 'a']);
});

test('the gate must pass before a task reads as done', async () => {
  const world = await openProject({ config: gate(PAUSE), script: { lead: [card('a')], a: [write('a.txt', 'a')] } });
  const first = await world.serve();
  const id = await first.begin();
  await paused(world);
  await first.kill();
  const second = await world.serve();
  expect([(await second.overview(id)).tasks[0]?.status, world.file('a.txt')]).toEqual(['in_progress', undefined]);
  release(world);
  await second.settled(id);
  expect([(await second.overview(id)).tasks[0]?.status, world.file('a.txt')]).toEqual(['completed', 'a']);
});

test('a task that has landed is complete, though mail came during its gate and the next turn fails', async () => {
  const world = await openProject({
    config: gate(PAUSE),
    script: {
      lead: [use('propose_team', { goalDescription: 'Finish.', complexity: 'simple' })],
      'job:plan': plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b', 't1')]),
      a: [write('a.txt', 'a'), DONE, FAILS],
      b: [write('b.txt', 'b')],
    },
  });
  const server = await world.serve();
  const id = await server.begin();
  await server.answer((await server.approvals())[0]?.id ?? '', 'once');
  await paused(world);
  const { runs } = await server.report(id);
  await server.send(runs.find(({ agent }) => agent === 'a')?.conversationId ?? '', 'One more thing.');
  release(world);
  await eventually(() => world.calls('a')[2]);
  await server.settled(id);
  expect((await server.overview(id)).tasks.map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect([world.file('a.txt'), world.file('b.txt')]).toEqual(['a', 'b']);
});

test('a missing, hanging or crashing check is red', async () => {
  const hanging = { name: 'hanging', command: 'sleep', args: ['600'], timeoutMs: 200 };
  const world = await openProject({
    config: { agent: { verifyCommands: ['nonesuch', hanging, 'kill -9 $$'], verifyMaxRounds: 1 } },
    script: { lead: [write('a.txt', 'a')] },
  });
  expect((await world.run()).changes).toMatchObject([
    { status: 'held', reason: expect.stringMatching(/nonesuch` failed.*hanging` timed out.*kill -9 \$\$` failed/) },
  ]);
});
