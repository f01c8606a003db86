import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '@cadre/protocol';
import { needsProgram } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import {
  after,
  delegate,
  edit,
  eventually,
  hang,
  meeting,
  read,
  type Script,
  say,
  sh,
  use,
  write,
} from './support/script.ts';
import { openWorld, type World, type WorldOptions, WRITER } from './support/world.ts';

const agents = { a: WRITER, b: WRITER };
const LINES = Array.from({ length: 20 }, (_, n) => `line ${n};\n`).join('');
const gate = (command: string, more = {}) => ({ agent: { verifyCommands: [command], ...more } });

/** `a` writes what the gate refuses, and is held at once; `b` lands. */
async function worldWithHeldWork(script: WorldOptions['script'] = {}) {
  const world = await openWorld({
    agents,
    config: gate('! grep -s bad a.txt', { verifyMaxRounds: 1 }),
    script: {
      lead: [delegate('a', 'b')],
      a: [write('a.txt', 'bad\n'), say('Done.'), edit('a.txt', 'bad', 'good')],
      b: [write('b.txt', 'b')],
      ...script,
    },
  });
  const report = await world.run();
  expect(report).toMatchObject({ code: 1, status: 'partial' });
  return { world, held: report.changes.find(({ status }) => status === 'held') as (typeof report.changes)[number] };
}

describe('held work', () => {
  test('is shown with its diff and the gate’s output, and lands only without the gate', async () => {
    const { world, held } = await worldWithHeldWork();
    expect(world.calls('lead')[1]?.results[0]).toContain(`held at ${held.ref}`);
    expect((await world.cadre('changes', 'show', held.id)).stdout).toMatch(/failed\nbad.*\+bad/s);
    expect(await world.cadre('changes', 'land')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/without the gate/),
    });
    expect(world.file('a.txt')).toBeUndefined();
    expect((await world.cadre('changes', 'land', '--skip-gate')).code).toBe(0);
    expect([world.file('a.txt'), world.git('for-each-ref', 'refs/cadre/held')]).toEqual(['bad\n', '']);
  });

  test('stays held when the user calls off its landing', async () => {
    const { world } = await worldWithHeldWork();
    world.configure(gate('touch $ROOT/began; sleep 600'));
    const landing = world.start('changes', 'land');
    await eventually(() => world.file('../began') === '');
    await landing.kill('SIGINT');
    world.configure();
    expect([(await world.json('resume')).runs, world.file('a.txt')]).toEqual([[], undefined]);
  });

  test('is retried by its writer, with the user’s comment, on the latest checkout', async () => {
    const { world, held } = await worldWithHeldWork();
    const report = await world.json('changes', 'retry', held.id, '--comment', 'Say good.');
    expect([report.status, ...report.changes.map(({ status }) => status)]).toEqual(['completed', 'landed', 'landed']);
    expect(world.calls('a')[2]?.latest).toMatch(/Say good/);
    expect(['a.txt', 'b.txt'].map((path) => world.file(path))).toEqual(['good\n', 'b']);
  });

  test('goes to a branch without the user’s uncommitted files, and can be discarded', async () => {
    const { world, held } = await worldWithHeldWork();
    await world.cadre('changes', 'branch', held.ref ?? '', '--name', 'rescued');
    expect(world.git('diff', '--name-only', 'main', 'rescued')).toBe('a.txt\n');
    await world.cadre('changes', 'discard', held.id.slice(-5));
    const { changes } = await world.json<{ changes: Change[] }>('changes');
    expect(changes.map(({ status }) => status).sort()).toEqual(['discarded', 'landed']);
    expect(world.git('for-each-ref', 'refs/cadre/held')).toBe('');
  });

  test('is what a stopped or failed writer leaves', async () => {
    const world = await openWorld({
      agents,
      script: {
        lead: [delegate('a', 'b')],
        a: [write('a.txt', 'a'), hang],
        b: [write('b.txt', 'b'), { status: 401, error: { message: 'No' } }],
      },
    });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(async () => world.calls('a')[1] && (await server.report(id)).changes.length > 0);
    await server.interrupt(id);
    const { status, changes } = await server.settled(id);
    expect([status, world.git('status', '--porcelain')]).toEqual(['interrupted', '']);
    expect(changes.map(({ ref, agent }) => world.git('show', `${ref}:${agent}.txt`)).sort()).toEqual(['a', 'b']);
  });

  test('stays in its worktree while git fails, and lands once git works', async () => {
    const realGit = needsProgram('git', 'apt-get install git');
    const world = await openWorld({
      agents,
      config: { agent: { worktrees: { always: true } } },
      script: {
        lead: [delegate('a')],
        a: [
          write('a.txt', 'precious'),
          () => {
            world.put('../broken', '');
            return say('Done.');
          },
        ],
      },
    });
    world.put(
      '../bin/git',
      `#!/bin/sh\nif [ -f ${world.root}/broken ]; then echo "git is broken" >&2; exit 128; fi\nexec ${realGit} "$@"\n`,
    );
    chmodSync(join(world.root, 'bin/git'), 0o755);
    const path = world.env.PATH;
    world.env.PATH = `${join(world.root, 'bin')}:${path}`;
    const { status, changes } = await world.run();
    const held = changes.find(({ agent }) => agent === 'a');
    const worktree = /stay in (\S+)\.$/.exec(held?.reason ?? '')?.[1] ?? '';
    expect([status, held?.reason, readdirSync(worktree)]).toEqual([
      'partial',
      expect.stringMatching(/git is broken/),
      expect.arrayContaining(['a.txt']),
    ]);
    expect(changes).toHaveLength(1);

    world.env.PATH = path;
    await world.json('changes', 'retry', held?.id ?? '');
    expect(world.file('a.txt')).toBe('precious');
  });

  test('is what the user’s switch of branch makes of it', async () => {
    const world = await openWorld({
      agents,
      script: {
        lead: [delegate('a', 'b')],
        a: [
          write('a.txt', 'a'),
          () => {
            world.git('switch', '-c', 'other');
            return say('Done.');
          },
        ],
      },
    });
    expect((await world.run()).changes).toMatchObject([{ status: 'held', reason: expect.stringMatching(/branch/) }]);
    await world.cadre('changes', 'land');
    expect(world.file('a.txt')).toBe('a');
  });
});

describe('undo', () => {
  test('reverses one landing and keeps what came after, or names the file that prevents it', async () => {
    const world = await openWorld({
      agents,
      files: { 'shared.txt': LINES },
      script: {
        lead: [delegate('a', 'b')],
        a: [edit('shared.txt', 'line 2;', 'a;')],
        b: [edit('shared.txt', 'line 17;', 'b;')],
      },
    });
    const { changes } = await world.run();
    const idOf = (agent: string) => changes.find((change) => change.agent === agent)?.id ?? '';
    world.put('shared.txt', world.file('shared.txt')?.replace('b;', 'mine;') ?? '');
    expect(await world.cadre('changes', 'undo', idOf('b'))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/shared\.txt/),
    });
    await world.cadre('changes', 'undo', idOf('a'));
    expect(world.file('shared.txt')).toBe(LINES.replace('line 17;', 'mine;'));
  });

  test('of work done in the checkout spares what the user saved meanwhile, even in the same file', async () => {
    const userSaves = () => {
      world.put('shared.txt', world.file('shared.txt')?.replace('line 10;', 'mine;') ?? '');
      world.put('notes.txt', 'mine');
      return sh('echo made > made.txt');
    };
    const world = await openWorld({
      files: { 'shared.txt': LINES },
      script: { lead: [edit('shared.txt', 'line 2;', 'lead;'), userSaves] },
    });
    expect((await world.run()).changes).toMatchObject([{ files: ['made.txt', 'shared.txt'] }]);
    await world.cadre('changes', 'undo');
    expect(['shared.txt', 'notes.txt', 'made.txt'].map((path) => world.file(path))).toEqual([
      LINES.replace('line 10;', 'mine;'),
      'mine',
      undefined,
    ]);
  });
});

describe('a writer in the checkout', () => {
  const userSaves = (world: World, path: string, content: string) => () => {
    world.put(path, content);
    return say('Done.');
  };

  test('is not credited with what the user saves after its failed edit', async () => {
    const script: Script = {};
    const world = await openWorld({ script });
    script.lead = [write('a.txt', 'a'), edit('README.md', 'absent', 'x'), userSaves(world, 'README.md', 'Mine.')];
    expect((await world.run()).changes).toMatchObject([{ files: ['a.txt'] }]);
  });

  test('cannot be undone where the user has edited its lines meanwhile', async () => {
    const script: Script = {};
    const world = await openWorld({ script });
    script.lead = [write('a.txt', 'a\n'), userSaves(world, 'a.txt', 'a\nmine\n')];
    await world.run();
    expect(await world.cadre('changes', 'undo')).toMatchObject({ code: 1, stderr: expect.stringMatching(/a\.txt/) });
    expect(world.file('a.txt')).toBe('a\nmine\n');
  });

  test('is still gated after a budget has stopped it and been raised', async () => {
    const config = { ...gate('! grep -s bad a.txt'), budget: { requestUsd: 0.2 } };
    const world = await openWorld({
      config,
      script: { lead: [{ ...write('a.txt', 'bad'), usage: { output: 30_000 } }] },
    });
    expect((await world.run()).error?.code).toBe('budget-exceeded');
    expect(await world.json('resume', '--raise')).toMatchObject({
      error: { code: 'verify-failed' },
      changes: [{ files: ['a.txt'] }],
    });
  });

  test('with a git that is too old changes nothing, and says why', async () => {
    const world = await openWorld({ script: { lead: [write('a.txt', 'a')] } });
    world.put('../bin/git', '#!/bin/sh\necho git version 2.30.1\n');
    chmodSync(join(world.root, 'bin/git'), 0o755);
    world.env.PATH = `${join(world.root, 'bin')}:${world.env.PATH}`;
    expect(await world.run()).toMatchObject({ error: { message: expect.stringMatching(/2\.38/) }, changes: [] });
    expect(world.file('a.txt')).toBeUndefined();
  });

  test('that fails halfway makes the request partial', async () => {
    const world = await openWorld({
      agents,
      script: { lead: [delegate('a')], a: [write('a.txt', 'half'), { status: 401, error: { message: 'No' } }] },
    });
    expect([(await world.run()).status, world.calls('lead')[1]?.latest]).toEqual([
      'partial',
      expect.stringMatching(/Left in the project: a\.txt.*unfinished/),
    ]);
  });

  test('is gated for what its background command writes', async () => {
    const late = sh('echo up; while ! test -f ../go; do sleep 0.05; done; echo bad > a.txt', { background: true });
    const finish = after(() => world.put('../go', '') ?? world.file('a.txt'), say('Done.'));
    const world = await openWorld({
      config: gate('! grep -s bad a.txt', { verifyMaxRounds: 1 }),
      script: { lead: [late, finish] },
    });
    expect((await world.run()).error?.code).toBe('verify-failed');
  });

  test('outside git is gated only when something has changed', async () => {
    const world = await openWorld({
      git: false,
      config: gate('false'),
      script: { lead: ({ step, latest }) => (step ? undefined : sh(/Touch/.test(latest) ? 'touch x' : 'ls')) },
    });
    expect([(await world.run('Look.', '--new')).status, (await world.run('Touch.', '--new')).status]).toEqual([
      'completed',
      'failed',
    ]);
  });
});

describe('a worktree', () => {
  test('holds the included and the newly written ignored files, and edits to them land', async () => {
    const world = await openWorld({
      agents,
      files: { '.gitignore': '*.cfg\n', '.worktreeinclude': 'local.cfg\n' },
      script: {
        lead: [write('plan.cfg', 'The plan.'), delegate('a', 'b')],
        a: [edit('local.cfg', '1', '2')],
        b: [read('plan.cfg')],
      },
    });
    world.put('local.cfg', 'port=1\n');
    expect([(await world.run()).status, world.file('local.cfg'), world.calls('b')[1]?.results]).toEqual([
      'completed',
      'port=2\n',
      ['The plan.'],
    ]);
  });

  test('can be reset and cleaned without harm to the user’s uncommitted secrets', async () => {
    const world = await openWorld({
      agents,
      config: { agent: { worktrees: { always: true }, verifyCommands: ['git diff --exit-code'] } },
      files: { '.env.development': 'A=1\n' },
      script: {
        lead: [delegate('a')],
        a: [sh('git reset --hard; git clean -fd; git checkout -- .'), write('a.txt', 'a')],
      },
    });
    world.put('.env', 'B=2\n');
    world.put('.env.development', 'A=3\n');
    expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['a.txt'] }]);
  });

  test('holds no copy of a home inside the repository, and lands nothing that setup rewrites', async () => {
    const world = await openWorld({
      agents,
      config: { agent: { worktrees: { always: true, setupCommands: ['echo rewritten > package-lock.json'] } } },
      files: { 'package-lock.json': '{}' },
      script: { lead: [delegate('a')], a: [sh('ls -A > seen.txt')] },
    });
    world.env.CADRE_HOME = join(world.project, 'my-home');
    renameSync(world.home, world.env.CADRE_HOME);
    expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['seen.txt'] }]);
    expect(world.file('seen.txt')).not.toMatch(/my-home/);
  });

  test('that is deleted from outside is made anew, and its writer is told', async () => {
    const vanish = ({ results }: { results: string[] }) => {
      rmSync(results[0]?.trim() ?? '', { recursive: true });
      return hang;
    };
    const script: Script = { lead: [delegate('a', 'b')], a: [sh('echo a > a.txt; pwd'), vanish] };
    const world = await openWorld({ agents, script });
    const run = world.start('run', '--yes', 'Go.');
    await eventually(() => world.calls('a')[1]);
    await run.kill();
    script.a = ({ latest }) => (/Make them again/.test(latest) ? write('a.txt', 'again') : undefined);
    await world.json('resume', '--yes');
    expect(world.file('a.txt')).toBe('again');
  });

  test('is not used for a project in a folder that git ignores', async () => {
    const world = await openWorld({
      agents,
      files: { '.gitignore': 'scratch/\n', 'scratch/in.txt': 'in' },
      script: { lead: [delegate('a', 'b')], a: [sh('cp in.txt out.txt')] },
    });
    await world.run('Go.', '--cwd', 'scratch');
    expect(world.file('scratch/out.txt')).toBe('in');
  });

  test('is there for a project in an empty folder', async () => {
    const world = await openWorld({ agents, script: { lead: [delegate('a', 'b')], a: [sh('echo a > a.txt')] } });
    mkdirSync(join(world.project, 'new'));
    await world.run('Go.', '--cwd', 'new');
    expect(world.file('new/a.txt')).toBe('a\n');
  });
});

describe('the gate', () => {
  test('sends a conflict back to its writer, and holds markers that it leaves in', async () => {
    const meet = meeting(2);
    const steps = (id: string) => [write('name.txt', `${id}\n`), meet(say('Done.')), read('name.txt')];
    const world = await openWorld({
      agents,
      files: { 'name.txt': 'base\n' },
      script: { lead: [delegate('a', 'b')], a: steps('a'), b: steps('b') },
    });
    const held = (await world.run()).changes.find(({ status }) => status === 'held');
    expect(world.calls(held?.agent ?? '')[3]?.latest).toMatch(/<<<<<<<.*>>>>>>>/s);
    expect((await world.cadre('changes', 'land', '--skip-gate')).code).toBe(1);
    expect(world.file('name.txt')).toMatch(/^[ab]\n$/);
  });

  test('that was red already re-opens each writer once, and everyone is told', async () => {
    const world = await openWorld({
      agents,
      config: gate('false', { verifyMaxRounds: 5 }),
      script: { lead: [delegate('a', 'b')], a: [write('a.txt', 'a')], b: [write('b.txt', 'b')] },
    });
    expect((await world.run()).changes.map(({ status }) => status)).toEqual(['held', 'held']);
    expect([world.calls('a').length, world.calls('b').length]).toEqual([3, 3]);
    for (const call of [world.calls('a')[2], world.calls('lead')[1]])
      expect(call?.latest).toMatch(/failing before this work began/);
  });

  test('lands held work with the sibling that makes it green, completes its card and tells the lead', async () => {
    const card = (agentId: string) => use('assign_task', { title: agentId, goalDescription: 'Work.', agentId });
    const world = await openWorld({
      agents,
      config: gate('cmp api.txt client.txt', { verifyMaxRounds: 1 }),
      files: { 'api.txt': '1', 'client.txt': '1' },
      script: {
        lead: [card('a'), card('b')],
        a: [write('api.txt', '2')],
        b: [
          write('client.txt', '2'),
          after(() => /NOT landed/.test(world.calls('lead').at(-1)?.text ?? ''), say('Done.')),
        ],
      },
    });
    expect((await world.run()).status).toBe('completed');
    expect(world.calls('lead').at(-1)?.text).toMatch(/has landed after all/);
    expect([world.file('api.txt'), world.git('for-each-ref', 'refs/cadre/held')]).toEqual(['2', '']);
  });

  test.each([
    { where: 'a worktree', sibling: use('assign_task', { title: 'B', goalDescription: 'Work.', agentId: 'b' }) },
    { where: 'the checkout', sibling: delegate('b') },
  ])('lands held work once a sibling that is green alone supplies what it lacked, from $where', async ({ sibling }) => {
    const world = await openWorld({
      agents: { ...agents, c: WRITER },
      config: gate('test ! -f main.txt || test -f lib.txt', { verifyMaxRounds: 1 }),
      script: { lead: [delegate('a', 'c'), sibling], a: [write('main.txt', 'x')], b: [write('lib.txt', 'x')] },
    });
    expect(await world.run()).toMatchObject({
      status: 'completed',
      changes: [
        { status: 'landed', files: ['main.txt'] },
        { status: 'landed', files: ['lib.txt'] },
      ],
    });
    expect([world.file('main.txt'), world.git('for-each-ref', 'refs/cadre/held')]).toEqual(['x', '']);
  });

  test.each([
    { why: 'the lead has redone it', step: edit('main.txt', 'line 19;', 'uses lib') },
    { why: 'the branch has been switched', step: sh('git switch -c other') },
  ])('leaves held work held when $why', async ({ step }) => {
    const world = await openWorld({
      agents,
      files: { 'main.txt': LINES },
      config: gate('! grep -q uses main.txt || test -f lib.txt', { verifyMaxRounds: 1 }),
      script: {
        lead: [delegate('a', 'b'), step, write('lib.txt', 'x')],
        a: [edit('main.txt', 'line 1;', 'uses lib')],
      },
    });
    expect((await world.run()).changes.map(({ status }) => status)).toEqual(['held', 'landed']);
    expect(world.file('main.txt')).toContain('line 1;');
  });

  test('catches a colleague who takes back an edit that a child has built on', async () => {
    const world = await openWorld({
      agents,
      config: gate('test ! -f main.txt || test -f lib.txt', { verifyMaxRounds: 1 }),
      script: { lead: [write('lib.txt', 'x'), delegate('a'), sh('rm lib.txt')], a: [write('main.txt', 'x')] },
    });
    expect((await world.run()).error).toEqual({ code: 'verify-failed', message: expect.not.stringMatching(/before/) });
  });

  test('covers what a command in the checkout wrote before a crash', async () => {
    const check = { name: 'web', command: 'sh', args: ['-c', 'test ! -f web/bad'], paths: ['web/**'] };
    const world = await openWorld({
      config: { agent: { verifyCommands: [check], verifyMaxRounds: 1 } },
      script: { lead: [write('a.txt', 'a'), sh('mkdir web; touch web/bad; sleep 600')] },
    });
    const run = world.start('run', '--agent', 'lead', '--yes', 'Go.');
    await eventually(() => world.file('web/bad') === '');
    await run.kill();
    expect((await world.json('resume')).error?.code).toBe('verify-failed');
  });

  test('is known to have been red already when a colleague has only added to its output', async () => {
    const world = await openWorld({
      config: gate('echo old failure; cat more.txt 2>/dev/null; false'),
      script: { lead: [write('more.txt', 'new success')] },
    });
    expect((await world.run()).error?.message).toMatch(/failing before this work began/);
  });

  test('fails the request when a writer leaves the checkout red, unless another mends it', async () => {
    const config = gate('! grep -s bad a.txt', { verifyMaxRounds: 1 });
    const breaks = [write('a.txt', 'bad'), { status: 401, error: { message: 'No' } }];
    const left = await openWorld({ agents, config, script: { lead: [delegate('a')], a: breaks } });
    expect(await left.run()).toMatchObject({ status: 'failed', error: { code: 'verify-failed' } });
    await left.cadre('changes', 'undo');
    expect(left.file('a.txt')).toBeUndefined();

    const mended = await openWorld({
      agents,
      config,
      script: { lead: [delegate('a'), delegate('b')], a: [write('a.txt', 'bad')], b: [write('a.txt', 'good')] },
    });
    expect((await mended.run()).status).toBe('completed');
  });

  test('is skipped for one message, and offered to a project that has none', async () => {
    const world = await openWorld({
      files: { 'package.json': '{"scripts":{"test":"vitest"}}' },
      script: { lead: [write('a.txt', 'a')] },
    });
    expect((await world.cadre('run', '--new', 'Go.')).stderr).toMatch(/no gate.*npm (run )?test/s);
    const { api } = await world.serve();
    const project = await api('PUT /project/gate', { body: { cwd: world.project, commands: ['false'] } });
    expect(project).toMatchObject({ gate: ['false'], suggestedGate: [], trust: { trusted: true } });
    world.git('clean', '-f', 'a.txt');
    expect((await world.run('Go.', '--new', '--skip-gate')).status).toBe('completed');
  });

  test('runs only on the outermost work', async () => {
    const world = await openWorld({
      agents: { ...agents, boss: { tools: [...WRITER.tools, 'run_specialist'] } },
      config: gate('ls *.txt | xargs >> $ROOT/gated', { worktrees: { always: true } }),
      script: {
        lead: [delegate('boss')],
        boss: [write('boss.txt', 'x'), delegate('a', 'b'), sh('ls')],
        a: [sh('cp boss.txt a.txt')],
        b: [write('b.txt', 'b')],
      },
    });
    expect((await world.run()).changes).toMatchObject([
      { agent: 'boss', status: 'landed', files: ['a.txt', 'b.txt', 'boss.txt'] },
    ]);
    expect(world.calls('boss')[3]?.latest).toMatch(/a\.txt\nb\.txt/);
    expect(world.file('../gated')).toBe('a.txt b.txt boss.txt\n');
  });

  test('must pass before a task reads as done', async () => {
    const world = await openWorld({
      agents,
      config: gate('touch $ROOT/began; while ! test -f $ROOT/go; do sleep 0.05; done'),
      script: {
        lead: [use('assign_task', { title: 'A', goalDescription: 'Work.', agentId: 'a' })],
        a: [write('a.txt', 'a')],
      },
    });
    const first = await world.serve();
    const id = await first.begin();
    await eventually(() => world.file('../began') === '');
    await first.kill();
    const second = await world.serve();
    expect([(await second.overview(id)).tasks[0]?.status, world.file('a.txt')]).toEqual(['in_progress', undefined]);
    world.put('../go', '');
    await second.settled(id);
    expect([(await second.overview(id)).tasks[0]?.status, world.file('a.txt')]).toEqual(['completed', 'a']);
  });
});

describe('who holds the checkout', () => {
  test('a landing waits for the colleague that edits it', async () => {
    const card = use('assign_task', { title: 'A', goalDescription: 'Work.', agentId: 'a' });
    const world = await openWorld({
      agents,
      script: {
        lead: [write('lead.txt', 'x'), card, after(() => world.calls('a')[1], { ...sh('ls'), delayMs: 500 })],
        a: [write('a.txt', 'a')],
      },
    });
    await world.run();
    expect(world.calls('lead')[3]?.latest).not.toMatch(/a\.txt/);
    expect(world.file('a.txt')).toBe('a');
  });

  test('a request says so when it waits behind a colleague who waits for the user', async () => {
    const world = await openWorld({
      agents: { other: { tier: 'primary' } },
      script: { lead: [write('lead.txt', 'x'), sh('ls')], other: [write('other.txt', 'x')] },
    });
    const server = await world.serve();
    await server.begin();
    const [approval] = await server.approvals();
    const run = world.start('run', '--agent', 'other', 'Go.');
    await eventually(() => /other: waits for another agent, who is editing/.test(run.output.stderr));
    await server.answer(approval.id, 'once');
    expect([(await run.ended).code, world.file('other.txt')]).toEqual([0, 'x']);
  });

  test('a colleague lets go for its children, and its work stays one piece that leaves theirs alone', async () => {
    const world = await openWorld({
      agents,
      files: { 'shared.txt': LINES },
      script: {
        lead: [edit('shared.txt', 'line 1;', 'lead;'), delegate('a', 'b'), write('last.txt', 'x')],
        a: [edit('shared.txt', 'line 15;', 'a;')],
      },
    });
    const { changes } = await world.run();
    expect(changes.map(({ agent, files }) => [agent, ...files]).sort()).toEqual([
      ['a', 'shared.txt'],
      ['lead', 'last.txt', 'shared.txt'],
    ]);
    await world.cadre('changes', 'undo');
    expect(world.file('shared.txt')).toBe(LINES.replace('line 15;', 'a;'));
  });

  test('in a subfolder project, writers see and land in that folder', async () => {
    const world = await openWorld({
      agents,
      config: gate('test -f here.txt'),
      files: { 'app/here.txt': 'here' },
      script: { lead: [delegate('a', 'b')], a: [read('here.txt'), write('a.txt', 'a')], b: [read('../README.md')] },
    });
    expect((await world.run('Go.', '--cwd', 'app')).changes).toMatchObject([
      { status: 'landed', files: ['app/a.txt'] },
    ]);
    expect(world.calls('b')[1]?.latest).toMatch(/outside/);
  });
});

describe('under agent.landing: review', () => {
  const options = {
    config: gate('true', { landing: 'review' }),
    script: { lead: [write('a.txt', 'one'), say('Done.'), write('a.txt', 'two')] },
  };

  test('green work waits for the user, even with --yes, across processes', async () => {
    const world = await openWorld(options);
    expect(await world.run()).toMatchObject({ code: 3, changes: [{ status: 'review' }] });
    expect(world.file('a.txt')).toBeUndefined();
    expect((await world.cadre('changes', 'land')).code).toBe(0);
    expect(world.file('a.txt')).toBe('one');
  });

  test('a comment sends it back, and discarding it lands nothing', async () => {
    const world = await openWorld(options);
    const server = await world.serve();
    const id = await server.begin();
    await server.answer((await server.approvals())[0]?.id ?? '', 'deny', { reason: 'Make it two.' });
    await server.approvals();
    const changeId = (await server.report(id)).changes[0]?.id;
    expect((await server.api('GET /changes/:id', { id: changeId })).diff).toMatch(/\+two/);
    await server.api('POST /changes/:id', { id: changeId, body: { action: 'discard' } });
    expect([(await server.settled(id)).changes[0]?.status, world.file('a.txt')]).toEqual(['discarded', undefined]);
  });
});
