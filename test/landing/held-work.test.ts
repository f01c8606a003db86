import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { needsProgram } from '@cadre/testkit';
import { expect, test } from 'vitest';
import {
  card,
  changesOf,
  DONE,
  FAILS,
  gate,
  meanwhile,
  NOTHING_BAD,
  oneRound,
  openProject,
  PAUSE,
  paused,
  putProgram,
  release,
  sandboxed,
  statusesOf,
} from '../support/landing.ts';
import { delegate, edit, eventually, hang, read, type Script, say, sh, write } from '../support/script.ts';
import type { WorldOptions } from '../support/world.ts';

/** `a` writes what the gate refuses, and is held at once; `b` lands. */
async function withHeldWork(options: WorldOptions = {}) {
  const world = await openProject({
    config: oneRound(),
    script: {
      lead: [delegate('a', 'b')],
      a: [write('a.txt', 'bad\n'), DONE, edit('a.txt', 'bad', 'good')],
      b: [write('b.txt', 'b')],
    },
    ...options,
  });
  const report = await world.run();
  expect([report.code, report.status, statusesOf(report)]).toEqual([1, 'partial', ['a held', 'b landed']]);
  const { id = '', ref = '' } = report.changes.find(({ status }) => status === 'held') ?? {};
  return { world, id, ref };
}

test('held work is shown with its diff and the gate’s output, and lands only without the gate', async () => {
  const { world, id, ref } = await withHeldWork();
  expect(world.calls('lead')[1]?.results[0]).toContain(`held at ${ref}`);
  expect((await world.cadre('changes', 'show', id)).stdout).toMatch(/failed\n.*bad.*\+bad/s);
  expect(await world.cadre('changes', 'land')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/without the gate/),
  });
  expect(world.file('a.txt')).toBeUndefined();
  expect((await world.cadre('changes', 'land', '--skip-gate')).code).toBe(0);
  expect([world.file('a.txt'), world.git('for-each-ref', 'refs/cadre/held')]).toEqual(['bad\n', '']);
});

test('a landing under way shows, excludes discard and retry, and can be called off', async () => {
  const { world, id } = await withHeldWork();
  world.configure(sandboxed(gate(PAUSE)));
  const landing = world.start('changes', 'land');
  await paused(world);
  expect(await changesOf(world)).toContainEqual(expect.objectContaining({ id, order: 'land' }));
  for (const act of ['discard', 'retry'])
    expect(await world.cadre('changes', act, id)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/under way/),
    });
  await landing.kill('SIGINT');
  release(world);
  expect([(await world.json('resume')).runs, world.file('a.txt')]).toEqual([[], undefined]);
  expect([(await world.cadre('changes', 'land', id)).code, world.file('a.txt')]).toEqual([0, 'bad\n']);
});

test('held work is retried by its writer, with the user’s comment, on the latest checkout', async () => {
  const { world, id } = await withHeldWork();
  const report = await world.json('changes', 'retry', id, '--comment', 'Say good.');
  expect([report.status, statusesOf(report)]).toEqual(['completed', ['a landed', 'b landed']]);
  expect(world.calls('a')[2]?.latest).toMatch(/Say good/);
  expect(['a.txt', 'b.txt'].map((path) => world.file(path))).toEqual(['good\n', 'b']);
});

test('held work goes to a branch without the user’s uncommitted files, and can be discarded', async () => {
  const { world, id, ref } = await withHeldWork();
  await world.cadre('changes', 'branch', ref, '--name', 'rescued');
  expect(world.git('diff', '--name-only', 'main', 'rescued')).toBe('a.txt\n');
  await world.cadre('changes', 'discard', id.slice(-5));
  expect(statusesOf({ changes: await changesOf(world) })).toEqual(['a discarded', 'b landed']);
  expect(world.git('for-each-ref', 'refs/cadre/held')).toBe('');
});

test.each([true, false])('held work and memory outlive a move of the project (in git: %s)', async (git) => {
  const { world, id } = await withHeldWork({ git });
  const { api } = await world.serve();
  const before = world.project;
  const fact = { text: 'Billing uses port 4711.', scope: 'project', project: before };
  await api('POST /memories', { body: { memories: [fact] } });
  world.project = join(world.root, 'moved');
  renameSync(before, world.project);
  await expect(api('GET /changes/:id', { id })).rejects.toThrow(/If you have moved it/);
  const changes = await changesOf(world);
  expect(statusesOf({ changes })).toEqual(['a held', 'b landed']);
  expect((await api('GET /memories', { query: { cwd: world.project } })).memories).toMatchObject([{ text: fact.text }]);
  expect((await api('GET /changes/:id', { id })).diff).toMatch(/\+bad/);
  expect((await world.json('changes', 'retry', id)).status).toBe('completed');
  await world.cadre('changes', 'undo', changes.find(({ agent }) => agent === 'b')?.id ?? '');
  expect([world.file('a.txt'), world.file('b.txt'), world.file(join(before, 'a.txt'))]).toEqual([
    'good\n',
    undefined,
    undefined,
  ]);
});

test('a stopped or failed writer leaves held work, which could be read as a diff while it was under way', async () => {
  const world = await openProject({
    script: { lead: [delegate('a', 'b')], a: [sh('echo a > a.txt'), hang], b: [write('b.txt', 'b\n'), FAILS] },
  });
  const server = await world.serve();
  const id = await server.begin();
  await eventually(async () => world.calls('a')[1] && statusesOf(await server.report(id)).includes('b held'));
  const open = (await changesOf(world)).find(({ status }) => status === 'open');
  expect((await world.cadre('changes', 'show', open?.id ?? '')).stdout).toMatch(/a\.txt.*\+a\n/s);
  await server.interrupt(id);
  const { status, changes } = await server.settled(id);
  expect([status, world.git('status', '--porcelain')]).toEqual(['interrupted', '']);
  expect(changes.map(({ ref, agent }) => world.git('show', `${ref}:${agent}.txt`)).sort()).toEqual(['a\n', 'b\n']);
});

test('after Stop, a question lands nothing, and "no, do it this way" goes on from the held work', async () => {
  const world = await openProject({
    config: gate(NOTHING_BAD),
    script: {
      lead: ({ step, latest }) => {
        if (/What have you/.test(latest)) return read('a.txt');
        if (/this way/.test(latest)) return edit('a.txt', 'that way', 'a better way');
        return [write('a.txt', 'that way\n'), write('kept.txt', 'kept'), hang][step] ?? say(latest);
      },
    },
  });
  const server = await world.serve();
  const id = await server.begin();
  await eventually(() => world.calls('lead')[2]);
  await server.interrupt(id);
  expect(statusesOf(await server.settled(id))).toEqual(['lead held']);

  await server.send(id, 'What have you written?');
  expect(await server.settled(id)).toMatchObject({ status: 'completed', text: expect.stringMatching(/that way/) });
  expect(world.calls('lead')[3]?.text).toMatch(/has not landed/);
  expect(await changesOf(world)).toMatchObject([{ status: 'held', ref: expect.any(String) }]);
  expect(world.git('status', '--porcelain')).toBe('');

  await server.send(id, 'No, do it this way.');
  expect(statusesOf(await server.settled(id))).toEqual(['lead landed']);
  expect([world.file('a.txt'), world.file('kept.txt'), world.git('for-each-ref', 'refs/cadre/held')]).toEqual([
    'a better way\n',
    'kept',
    '',
  ]);
});

test('after Stop, a colleague is told of its specialist’s held work, and can build on it', async () => {
  const script: Script = { lead: [delegate('a')], a: [write('a.txt', 'begun'), hang] };
  const world = await openProject({ script });
  const server = await world.serve();
  const id = await server.begin();
  await eventually(() => world.calls('a')[1]);
  await server.interrupt(id);
  expect(statusesOf(await server.settled(id))).toEqual(['a held']);
  script.lead = ({ latest }) => {
    const line = /Its work on a\.txt is held.* run `(.+?)`/.exec(latest)?.[1];
    return line ? sh(`${line} && printf ', and done' >> a.txt`) : DONE;
  };
  await server.send(id, 'No, do it this way.');
  expect(statusesOf(await server.settled(id))).toEqual(['lead landed']);
  expect(world.file('a.txt')).toBe('begun, and done');
});

test('a writer is told that the gate ran without the ignored files that its commands built', async () => {
  const world = await openProject({
    config: gate('grep new dist/out'),
    files: { '.gitignore': 'dist\n' },
    script: { lead: [sh('echo new > source; mkdir dist; cp source dist/out')] },
  });
  await world.run();
  expect(world.calls('lead')[2]?.latest).toMatch(/ran without .* git ignores \(dist\/\)/);
});

test('a writer whose stopped work was discarded is told so when its task starts again', async () => {
  const script: Script = { lead: [card('a')], a: [write('a.txt', 'a'), hang] };
  const world = await openProject({ script });
  const server = await world.serve();
  const id = await server.begin();
  await eventually(() => world.calls('a')[1]);
  const [task] = (await server.overview(id)).tasks;
  await server.interrupt(task?.conversationId ?? '');
  await server.settled(id);
  expect((await world.cadre('changes', 'discard', (await changesOf(world))[0]?.id ?? '')).code).toBe(0);
  script.a = ({ latest }) => (/discarded the work/.test(latest) ? write('a.txt', 'again') : DONE);
  await server.api('PATCH /tasks/:id', { id: task?.id, body: { status: 'pending' } });
  await eventually(async () => (await server.overview(id)).tasks[0]?.status === 'completed');
  expect(world.file('a.txt')).toBe('again');
});

test('work stays in its worktree while git fails, and lands once git works', async () => {
  const realGit = needsProgram('git', 'apt-get install git');
  const world = await openProject({
    script: { lead: [delegate('a')], a: [write('a.txt', 'precious'), meanwhile(() => world.put('../broken', ''))] },
  });
  const path = world.env.PATH;
  putProgram(
    world,
    'git',
    `test -f ${world.root}/broken && echo "git is broken" >&2 && exit 128\nexec ${realGit} "$@"`,
  );
  const { status, changes } = await world.run();
  expect([status, changes]).toMatchObject(['partial', [{ reason: expect.stringMatching(/git is broken/) }]]);
  const worktree = /stay in (\S+)\.$/.exec(changes[0]?.reason ?? '')?.[1] ?? '';
  expect([worktree, world.file(join(worktree, 'a.txt'))]).toEqual([
    expect.stringContaining('/.eyas-worktrees/'),
    'precious',
  ]);
  world.env.PATH = path;
  await world.json('changes', 'retry', changes[0]?.id ?? '');
  expect(world.file('a.txt')).toBe('precious');
});

test('work is held when the user has switched branch, and lands there if they say so', async () => {
  const world = await openProject({
    script: { lead: [write('a.txt', 'a'), meanwhile(() => world.git('switch', '-c', 'other'))] },
  });
  expect((await world.run()).changes).toMatchObject([{ status: 'held', reason: expect.stringMatching(/branch/) }]);
  await world.cadre('changes', 'land');
  expect(world.file('a.txt')).toBe('a');
});

test('a specialist’s stopped work that lands on a retry is a success, though its request stays stopped', async () => {
  let isStopped = false;
  const world = await openProject({
    script: { lead: [delegate('a')], a: ({ step }) => (isStopped ? DONE : step === 0 ? write('a.txt', 'a') : hang) },
  });
  const running = world.start('run', '--agent', 'lead', 'Go.');
  await eventually(() => world.calls('a').length === 2);
  await running.kill('SIGINT');
  isStopped = true;
  expect([(await world.cadre('changes', 'retry')).code, world.file('a.txt')]).toEqual([0, 'a']);
});

test('after a crash the lists say that a request is unfinished, until it is resumed', async () => {
  const script: Script = { lead: [write('a.txt', 'a'), hang] };
  const world = await openProject({ script });
  const advised = () =>
    Promise.all(
      ['changes', 'conversations'].map(async (list) =>
        /"Go\." is unfinished.*cadre resume/.test((await world.cadre(list)).stderr),
      ),
    );
  const run = world.start('run', 'Go.');
  await eventually(() => world.calls('lead')[1]);
  expect(await advised()).toEqual([false, false]);
  await run.kill();
  expect(await advised()).toEqual([true, true]);
  script.lead = () => DONE;
  await world.json('resume');
  expect(await advised()).toEqual([false, false]);
});
