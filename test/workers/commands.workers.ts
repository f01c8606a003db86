import { randomBytes } from 'node:crypto';
import { mkdirSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { obey, order, subjects } from '../support/branches.ts';
import { changesOf, FAILS, gate, NOTHING_BAD, oneRound, putProgram, statusesOf } from '../support/landing.ts';
import { having, like, resultsOf } from '../support/results.ts';
import { delegate, eventually, read, sh, use, write } from '../support/script.ts';
import { KEY } from '../support/world.ts';
import { HOLD, onWorkers } from './fleet.ts';

test('edits travel both ways, a writer stays on its worker, and red work is mended', async () => {
  const where = sh('echo $PLACE');
  const { world, fleet } = await onWorkers(['one', 'two'], {
    config: gate(`echo $PLACE >> ~/notes/gates; ${NOTHING_BAD}`),
    files: { 'old.txt': 'old\n', '.gitignore': 'build\n' },
    script: {
      lead: [delegate('a', 'b')],
      a: [
        write('a.txt', 'by a tool\n'),
        sh(
          'cat a.txt mine.txt > copy.txt; rm old.txt; ln -s a.txt link; touch run; chmod +x run; mkdir build; echo kept > build/out; pwd',
        ),
        read('copy.txt'),
        sh('cat build/out; git status --short'),
        ...[where, where, where],
      ],
      b: [sh('echo bad > b.txt'), () => undefined, sh('echo good > b.txt')],
    },
  });
  world.put('mine.txt', 'uncommitted\n');
  expect(await world.run()).toMatchObject({ status: 'completed' });
  const [, made, copy, status, ...places] = resultsOf(world, 'a');
  expect([made, copy, status]).toEqual([
    `${world.project}\n`,
    having('by a tool\nuncommitted'),
    like(/^kept\n D old.txt\n\?\? a.txt/),
  ]);
  expect([...new Set(places)]).toEqual([like(/^(one|two)\n$/)]);
  expect(['old.txt', 'b.txt', 'build/out'].map((path) => world.file(path))).toEqual([undefined, 'good\n', undefined]);
  expect([readlinkSync(join(world.project, 'link')), statSync(join(world.project, 'run')).mode & 0o100]).toEqual([
    'a.txt',
    0o100,
  ]);
  expect(fleet.notes('gates', 'one', 'two').length).toBeGreaterThan(1);
});

test('a local check, the checkout, an unsandboxed command and git’s history stay on the server', async () => {
  const checks = ['test $PLACE = box', { command: 'test $PLACE = server', local: true }];
  const { world } = await onWorkers(['box'], {
    config: { agent: { verifyCommands: checks } },
    script: {
      lead: [
        sh('echo $PLACE | tee a.txt', { unsandboxed: true }),
        sh('cat a.txt; echo $PLACE'),
        sh('git log --format=%s | head -1'),
        sh('echo $PLACE; cat a.txt', { inCheckout: true }),
      ],
    },
  });
  await world.run();
  expect(resultsOf(world)).toEqual(['server\n', 'server\nbox\n', 'Begin\n', 'server\nserver\n']);
  expect((await changesOf(world))[0]?.gate?.checks.map(({ status }) => status)).toEqual(['passed', 'passed']);
});

test('a stash is where a later line looks for it, and git alone sets nothing up on the server', async () => {
  const { world } = await onWorkers(['box'], {
    config: gate(
      { command: 'grep', args: ['new', '$ROOT/project/a.txt'] },
      { worktrees: { setupCommands: ['echo $PLACE >> ~/signals/set-up || true'] } },
    ),
    files: { 'a.txt': 'old\n' },
    script: {
      lead: [
        sh('echo new > a.txt'),
        sh('git diff --name-only'),
        () => sh(`git stash -q && cat a.txt && echo ${world.file('../user/signals/set-up') ?? 'nothing'}`),
        sh('git stash pop -q'),
      ],
    },
  });
  expect(await world.run()).toMatchObject({ status: 'completed' });
  expect([resultsOf(world)[2], world.file('a.txt')]).toEqual([like(/^old\nnothing\n/), 'new\n']);
});

test('the model is told what a worker lacks', async () => {
  const { world } = await onWorkers(['box'], {
    files: { '.gitignore': 'build\n' },
    script: { lead: [sh('ls', { cwd: 'build' }), sh('no-such-program')] },
  });
  world.put('build/out', '');
  await world.run();
  expect([world.calls('lead')[0]?.system, ...resultsOf(world)]).toEqual([
    having('run on another machine'),
    having('it has no folder build'),
    having('ran on a worker'),
  ]);
});

test('a worker gets no key, and no secret file unless it is passed', async () => {
  const look = 'env; cat .env certs/site.pem generated/api.js; git show HEAD:certs/site.pem';
  const { world, fleet, configure } = await onWorkers(['box'], {
    config: gate(`{ ${look}; } > ~/notes/seen 2>&1; true`),
    files: { '.gitignore': '.env\ngenerated\n', 'certs/site.pem': 'private-key-7731\n' },
    env: { GITHUB_TOKEN: 'forge-token-5512', SOME_SECRET: 'plain-secret-9034' },
    script: {
      lead: ({ latest }) =>
        latest.includes('Go.')
          ? sh('cat .env; date +%N > a.txt; mkdir certs; touch test.key certs/site.pem; false')
          : undefined,
    },
  });
  world.put('.env', 'TOKEN=from-the-file-4410\n');
  world.put('generated/api.js', 'made-by-a-tool\n');
  await world.run();
  expect(fleet.notes('seen', 'box').join('\n')).not.toMatch(new RegExp(`${KEY}|-7731|-5512|-9034|-4410|made-by`));
  expect(resultsOf(world)).toEqual([
    like(/workers\.passFiles.*Missing there: \.env.*may not change certs\/site\.pem/s),
  ]);
  expect([world.file('certs/site.pem'), world.file('test.key')]).toEqual(['private-key-7731\n', '']);

  configure({ passFiles: ['.env', 'generated/**'] });
  await world.run();
  const seen = fleet.notes('seen', 'box').join('\n');
  expect([seen, seen, seen.includes('-7731')]).toEqual([having('-4410'), having('made-by-a-tool'), false]);
});

test('work that changes a secret file is gated where that file is', async () => {
  const { world } = await onWorkers(['box'], {
    config: gate('! grep -s broken site.pem', { verifyMaxRounds: 1 }),
    files: { 'site.pem': 'whole\n' },
    script: { lead: [sh('echo broken > site.pem', { unsandboxed: true })] },
  });
  expect([(await world.run()).changes, world.file('site.pem')]).toMatchObject([[{ status: 'held' }], 'whole\n']);
});

test('a background command leaves its slot, streams its output, and sees later edits', async () => {
  const watch = 'echo up; until test -f go.txt; do sleep 0.05; done; cat go.txt | tee seen.txt; seq 200000';
  const { world } = await onWorkers(['box'], {
    script: {
      lead: [
        sh(watch, { background: true }),
        use('view_page', { url: 'localhost:3000' }),
        write('go.txt', 'now\n'),
        sh('true'),
        use('read_output', { id: '1', waitMs: 30_000 }),
        sh('sleep 600', { timeoutMs: 1000 }),
      ],
    },
    env: { CHROME_PATH: '/bin/true' },
  });
  await world.run();
  const [started, viewed, , , output, late] = resultsOf(world);
  expect([started, viewed]).toEqual([like(/background.*\nup/), having('another machine')]);
  expect([output, late]).toEqual([like(/^now\n1\n2\n.*more bytes.*Exit code 0/s), having('Timed out')]);
  expect(world.file('seen.txt')).toBe('now\n');
});

test('what a command makes of a passed file lasts, and what a running one has written lands', async () => {
  const { world } = await onWorkers(['box'], {
    config: { workers: { passFiles: ['generated/**'] } },
    files: { '.gitignore': 'generated\n' },
    script: {
      lead: [
        sh('echo new > generated/api.js; rm generated/gone.js'),
        sh('cat generated/* > seen.txt; echo up; sleep 600', { background: true }),
      ],
    },
  });
  for (const name of ['api', 'gone']) world.put(`generated/${name}.js`, 'old\n');
  await world.run();
  expect([world.file('seen.txt'), world.file('generated/api.js')]).toEqual(['new\n', 'old\n']);
});

test('the gate judges the work’s own version of a passed file', async () => {
  const { world } = await onWorkers(['box'], {
    config: { ...oneRound(), workers: { passFiles: ['local.txt'] } },
    files: { '.gitignore': 'local.txt\n' },
    script: { lead: [read('local.txt'), write('local.txt', 'bad\n')] },
  });
  world.put('local.txt', 'good\n');
  expect([statusesOf(await world.run()), world.file('local.txt')]).toEqual([['lead held'], 'good\n']);
});

test('a worker that has never run a package manager lets it make its folder', async () => {
  const { world, fleet } = await onWorkers([], {
    script: { lead: [sh('pnpm', { hosts: ['registries'] })] },
  });
  putProgram(world, 'pnpm', 'mkdir -p ~/.local/share/pnpm/store/v10 && echo made');
  await fleet.startWorker('box', { env: { PATH: world.env.PATH ?? '' } });
  await world.run();
  expect(resultsOf(world)).toEqual(['made\n']);
});

test('Stop ends the command on its worker, and its edits are held', async () => {
  const { world, fleet, workers } = await onWorkers(['box'], { script: { lead: [sh(`echo half > a.txt; ${HOLD}`)] } });
  const server = await world.serve();
  const id = await server.begin();
  await eventually(() => fleet.notes('began', 'box').length);
  await server.interrupt(id);
  await eventually(async () => (await server.report(id)).changes[0]?.status === 'held');
  await eventually(() => workers.box?.printed().includes('a command was ended'));
  expect([(await changesOf(world))[0]?.files, world.file('a.txt')]).toEqual([['a.txt'], undefined]);
});

test('the gates of two branches run at once', async () => {
  const { world, fleet } = await onWorkers(['one', 'two'], {
    config: gate(HOLD),
    script: { lead: obey, 'job:describe': FAILS },
  });
  const server = await world.serve();
  const ids = await Promise.all(['x', 'y'].map((branch) => server.begin(order(branch, `touch ${branch}`), { branch })));
  await eventually(() => fleet.notes('began', 'one', 'two').length === 2);
  fleet.note('go', 'one', 'two');
  await Promise.all(ids.map(server.settled));
  expect([subjects(world, 'main..x'), subjects(world, 'main..y')]).toEqual([['x'], ['y']]);
});

test('a worker installs what the checkout has once, and again when work adds a dependency', async () => {
  const manifest = (...names: string[]) =>
    JSON.stringify({
      scripts: { postinstall: 'echo once >> ~/notes/installs' },
      dependencies: Object.fromEntries(names.map((name) => [name, `file:vendor/${name}`])),
    });
  const library = (name: string) => ({
    [`vendor/${name}/package.json`]: `{"name":"${name}","version":"1.0.0"}`,
    [`vendor/${name}/index.js`]: '',
  });
  const steps = [
    write('a.js', "require('old');"),
    write('b.js', "require('old');"),
    write('package.json', manifest('old', 'new')),
    write('c.js', "require('new');"),
  ];
  const { world, fleet } = await onWorkers(['box'], {
    config: gate('for file in *.js; do node $file || exit; done'),
    files: { '.gitignore': 'node_modules\n', 'package.json': manifest('old'), ...library('old'), ...library('new') },
    script: {
      lead: ({ latest }) => (latest.includes('Go.') || latest.includes('package.json') ? steps.shift() : undefined),
    },
  });
  mkdirSync(join(world.project, 'node_modules'));
  for (const _ of [1, 2]) expect(await world.run()).toMatchObject({ status: 'completed' });
  expect([world.file('b.js'), fleet.notes('installs', 'box')]).toEqual(["require('old');", ['once']]);
  await world.run();
  expect(world.file('c.js')).toBe("require('new');");
});

test('only what has changed is sent, and too much is refused with nothing lost', async () => {
  const { world, fleet, configure } = await onWorkers(['box'], { config: gate('true'), script: { lead: obey } });
  const received = () => Number(/total_net_input_bytes:(\d+)/.exec(fleet.info())?.[1]);
  world.put('data.txt', randomBytes(1_500_000).toString('base64'));

  await world.run(order('First', 'touch a'));
  const before = received();
  await world.run(order('Second', 'touch b'));
  expect([before > 1_500_000, received() - before < 500_000, world.file('b')]).toEqual([true, true, '']);

  configure({ maxMb: 1 });
  await world.run(order('Third', 'head -c 2000000 /dev/urandom > dump.bin'));
  expect([resultsOf(world).at(-1), world.file('dump.bin')]).toEqual([
    like(/2 MB.*workers\.maxMb is 1.*dump\.bin/),
    undefined,
  ]);
  world.put('more.txt', randomBytes(1_500_000).toString('base64'));
  const { changes } = await world.run(order('Fourth', 'git mv README.md READ.md'));
  expect(changes).toMatchObject([{ status: 'held', reason: like(/maxMb is 1.*more\.txt/) }]);
});
