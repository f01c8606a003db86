import { type ModelCall, needsProgram } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { DONE, HAS_SANDBOX, meanwhile, openProject, PAUSE, release, signal } from '../support/landing.ts';
import { having, like, resultsOf } from '../support/results.ts';
import { delegate, eventually, hang, type Script, sh, use, write } from '../support/script.ts';

const background = (command: string) => sh(command, { background: true });
const SERVE = `node -e "http.createServer((asked, out) => out.end(fs.readFileSync('index.html'))).listen(48124, '127.0.0.1', () => console.log('up'))"`;
const FETCH = 'curl -s --retry 20 --retry-connrefused --retry-delay 1 localhost:48124';

test('a long output shows its head and tail, and the whole can be read and searched', async () => {
  const world = await openProject({
    script: {
      lead: [
        sh('seq 200000 | sed "s/^99999$/not ok/"; exit 1'),
        ({ latest }) => use('grep', { pattern: '^123456$', path: /grep (\S+)\]/.exec(latest)?.[1] }),
        use('read_output', { id: 1 }),
        use('read_output', { id: 1 }),
        use('read_output', { id: '../1' }),
      ],
    },
  });
  await world.run();
  const [output = '', found, first = '', second, refusal] = resultsOf(world);
  expect([output.length < 31_000, output]).toEqual([
    true,
    like(/^1\n2\n.*id 1.*\nnot ok\n100000\n.*\n200000\nExit code 1\.$/s),
  ]);
  expect([found, refusal]).toEqual([like(/1\.log:123456:123456$/), having('no command')]);
  expect(second).toMatch(new RegExp(`^${Number(/(\d+)\n\[/.exec(first)?.[1]) + 1}\n`));
});

test('commands meet no editor, can move files with git, and stay where a bare cd has led', async () => {
  const world = await openProject({
    env: { EDITOR: 'sleep 600', GIT_EDITOR: 'sleep 600' },
    files: { 'src/a.txt': 'a' },
    script: {
      lead: [
        sh('git -c user.name=A -c user.email=a@b.c commit -q --allow-empty'),
        ...[sh('cd src && ls'), sh('ls'), sh('cd src'), sh('git mv a.txt b.txt'), sh('cd ..'), sh('ls src')],
      ],
    },
  });
  await world.run();
  expect(resultsOf(world)).toEqual([
    having('empty commit message'),
    ...['a.txt\n', 'README.md\nsrc\n', having('now start in src'), '[It ran in src.]', '(no output)', 'b.txt\n'],
  ]);
});

test('a background command can be followed and stopped, and its failure is told unasked', async () => {
  const world = await openProject({
    script: {
      lead: [
        background('echo one; while ! test -f go; do sleep 0.05; done; echo two; rm go'),
        write('go', ''),
        use('read_output', { id: '1', waitMs: 60_000 }),
        background('echo up; sleep 600'),
        use('stop_command', { task_id: '2' }),
        background(`echo up; ${PAUSE}; echo "port is" taken; exit 3`),
        meanwhile(() => release(world), use('git_status')),
        ...Array.from(
          { length: 30 },
          (_, n) =>
            ({ text }: ModelCall) =>
              text.includes('command 3') ? DONE : sh(`sleep 0.${n + 1}`),
        ),
      ],
    },
  });
  await world.run();
  const results = resultsOf(world);
  expect([results[0], results[2], results[4]]).toEqual([
    having('id 1.\none'),
    like(/Exit code 0\.$/),
    'It was stopped.',
  ]);
  expect(world.calls('lead').at(-1)?.text).toMatch(
    /two.*Background command 3 .* has ended\.\nport is taken\nExit code 3\./s,
  );
});

test('after a crash an agent is told that its background command has gone, and can still read its output', async () => {
  const script: Script = { lead: [background('echo up; sleep 600'), hang] };
  const world = await openProject({ script });
  const run = world.start('run', '--yes', 'Go.');
  await eventually(() => world.calls('lead')[1]);
  await run.kill();
  script.lead = [DONE, use('read_output', { id: 1 })];
  await world.json('resume');
  expect(world.calls('lead')[2]?.latest).toContain('Background command 1 (echo up; sleep 600) has ended');
  expect(resultsOf(world).at(-1)).toBe('up\nIt is no longer running.');
});

describe.runIf(HAS_SANDBOX)('in the sandbox', () => {
  test('each writer reaches its own server, on one and the same port, and the machine reaches neither', async () => {
    const writer = (name: string) => [
      write('index.html', name),
      background(SERVE),
      sh(
        `touch ~/signals/${name}; until test -f ~/signals/a -a -f ~/signals/b -a -f ~/signals/go; do sleep 0.05; done; ${FETCH}; rm index.html`,
        { hosts: ['example.com'] },
      ),
    ];
    const world = await openProject({ script: { lead: [delegate('a', 'b')], a: writer('a'), b: writer('b') } });
    const run = world.run();
    await eventually(() => signal(world, 'a') === '' && signal(world, 'b') === '');
    await expect(fetch('http://127.0.0.1:48124')).rejects.toThrow();
    release(world);
    await run;
    expect([resultsOf(world, 'a')[2], resultsOf(world, 'b')[2]]).toEqual(['a', 'b']);
  });

  test.runIf(needsProgram('chromium', 'apt-get install chromium'))(
    'view_page shows a served page or a file, and no more',
    async () => {
      const page = `<title>Shop</title><input id="name"><button onclick="out.textContent = 'Hello ' + document.all.name.value; missing()">Greet</button>
      <p id="out"></p><script src=".env"></script><img src="http://example.com/a.png">`;
      const steps = [{ type: 'Ada', into: '#name' }, { click: 'text=Greet' }];
      const world = await openProject({
        files: { 'index.html': page },
        script: {
          lead: [
            use('view_page', { url: 'index.html', width: 400 }),
            background(SERVE),
            sh(FETCH),
            use('view_page', { url: 'localhost:48124', steps }),
            use('view_page', { url: 'http://example.com' }),
            use('view_page', { url: 'http://localhost:1999' }),
          ],
        },
      });
      world.put('.env', 'document.title = "Leaked"');
      expect((await world.json('run', '--agent', 'lead', 'Go.')).status).toBe('completed');
      const [file, , , served, outside, nobody] = resultsOf(world);
      expect(file).toMatch(/^index\.html \(status 200\), "Shop"\nThe page is 400 by/);
      for (const seen of ['Hello Ada', 'missing is not defined', 'reaches no other host'])
        expect(served).toContain(seen);
      expect([outside, nobody]).toEqual([having('only localhost'), having('Start its server')]);
      expect(JSON.stringify(world.calls('lead')[1]?.body)).toContain('iVBORw0KGgo');
    },
  );
});
