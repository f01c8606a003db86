import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { put, read, Scratch } from '../scratch.test-support.ts';

const hasSandbox = needsSandbox();
const IGNORED = {
  'node_modules/x/index.js': 'x\n',
  'node_modules/y/index.js': 'y\n',
  'app/node_modules/z/index.js': 'z\n',
  'generated/api.ts': 'api\n',
  'local.cfg': 'one\n',
};

async function setUp(isSandboxed) {
  const ignore = 'node_modules\ngenerated/\n*.cfg\nout/\ndeps/\n.env\n';
  const s = new Scratch({ '.gitignore': ignore, 'lib/index.js': 'old\n', 'app/yarn.lock': 'one' });
  s.put(IGNORED);
  if (isSandboxed) await s.useSandbox();
  const output = async (...args) => (await s.run(...args)).output;
  const next = async (key) => s.repository.worktrees.releaseAllBut([]).then(() => s.claim(key));
  const changed = async (worktree, written = []) =>
    s.repository.changedFiles((await worktree.result({ base: await s.repository.snapshot() }, written)).work);
  return { s, output, next, changed };
}

describe.each([false, ...(hasSandbox ? [true] : [])])('a worktree (sandboxed: %s)', (isSandboxed) => {
  const all = `cat ${Object.keys(IGNORED).join(' ')}`;

  test('has the ignored files, and what it does to them reaches neither the user, nor a sibling, nor its next user', async () => {
    const { s, output, next } = await setUp(isSandboxed);
    const worktree = await s.claim('a');
    expect(await output(worktree, all)).toBe('x\ny\nz\napi\none\n');
    const havoc = `echo X > node_modules/x/index.js; rm -r node_modules/y generated; echo theirs > local.cfg
      mkdir out node_modules/own; touch out/report app/node_modules/own; ls node_modules`;
    expect(await output(worktree, havoc)).toBe('own\nx\n');
    const { files, notes } = await worktree.result({ base: await s.repository.snapshot() }, []);
    expect([files, notes]).toEqual([[], [expect.stringMatching(/land: (local\.cfg, )?out\/report\. Copies/)]]);
    expect(Object.keys(IGNORED).map(s.read)).toEqual(Object.values(IGNORED));
    expect(await output(await s.claim('sibling'), all)).toBe('x\ny\nz\napi\none\n');

    await s.repository.worktrees.release('a');
    s.put({ 'local.cfg': 'two\n', 'node_modules/new/index.js': '' });
    const reused = await s.claim('b');
    expect(reused.directory).toBe(worktree.directory);
    const look = `${all}; ls node_modules; ls app/node_modules; test ! -e out || echo out`;
    expect(await output(reused, look)).toBe('x\ny\nz\napi\ntwo\nnew\nx\ny\nz\n');
    s.put({ generated: null });
    expect(await output(await next('c'), 'test -e generated || echo gone')).toBe('gone\n');
  });

  test('follows the ignored files when its work goes on, but for those that its commands changed', async () => {
    const { s, output } = await setUp(isSandboxed);
    s.put({ 'gone.cfg': 'gone\n', 'late.cfg': 'late\n' });
    const worktree = await s.claim('a');
    await output(worktree, 'echo own > generated/own.ts');
    const look = 'cat *.cfg generated/*';
    s.put({ 'local.cfg': 'two\n', 'gone.cfg': null, 'added.cfg': 'added\n', 'generated/api.ts': 'theirs\n' });
    expect(await output(await s.claim('a'), look)).toBe('added\nlate\ntwo\napi\nown\n');
    s.put({ 'local.cfg': 'three\n', 'added.cfg': 'again\n' });
    s.restart();
    const resumed = await s.claim('a');
    expect(await output(resumed, look)).toBe('again\nlate\nthree\napi\nown\n');
    s.put({ 'late.cfg': null, 'added.cfg': null });
    const { notes } = await resumed.result({ base: await s.repository.snapshot() }, []);
    expect(notes).toEqual([expect.stringMatching(/did not land: generated\/own\.ts\. Copies/)]);
  });

  test("makes a project's first lockfile part of the work, also in a worktree that a gate has installed in", async () => {
    const { s, changed } = await setUp(isSandboxed);
    s.put({ 'go.mod': 'module shop\n' });
    const run = async (command) =>
      s.shell.run({ ...command, command: 'echo sum > go.sum; mkdir -p v; touch v/a.lock' });
    const work = await s.work('a', { 'go.mod': 'module shop\nrequire example.com/a v1.0.0\n' });
    await s.repository.worktrees.release('a');
    const gate = await s.claim('gate', work.work.tree);
    await gate.prepare({ ...s.setup(), run }, isSandboxed);
    expect(await changed(gate)).toEqual(['go.mod']);
    await s.repository.worktrees.release('gate');
    const writer = await s.claim('b', work.work.tree);
    await writer.prepare({ ...s.setup(), run }, isSandboxed, []);
    expect([writer, await changed(writer)]).toEqual([gate, ['go.mod', 'go.sum']]);
  });

  test('is where links, scripts and variables that name the checkout lead', async () => {
    const { s, output } = await setUp(isSandboxed);
    put(s.top, { 'outside/index.js': 'outside\n', 'project-2/index.js': 'namesake\n' });
    const links = { relative: '../lib', absolute: join(s.root, 'lib'), outside: '../../outside', own: 'x' };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(s.root, 'node_modules', name));
    const script = `#!/bin/sh\ncat ${s.root}/lib/index.js ${s.root}-2/index.js\n`;
    fs.writeFileSync(join(s.root, 'node_modules/tool'), script, { mode: 0o755 });
    const worktree = await s.claim('a');
    put(worktree.directory, { 'lib/index.js': 'new\n' });
    const line = `cat node_modules/{${Object.keys(links)}}/index.js; node_modules/tool`;
    expect(await output(worktree, line)).toBe('new\nnew\noutside\nx\nnew\nnamesake\n');
    expect([s.read('node_modules/tool'), s.read('node_modules/absolute/index.js')]).toEqual([script, 'old\n']);
    const { adapt } = await worktree.placement('', s.sandbox && { ...s.sandbox, purpose: 'agent' });
    expect(adapt({ PATH: `${s.root}/.venv/bin:/bin` }).PATH).toBe(`${worktree.shownAt}/.venv/bin:/bin`);
  });

  test("answers git's questions as the checkout does, and keeps a commit to itself", async () => {
    const { s, output, changed } = await setUp(isSandboxed);
    s.put({ 'lib/index.js': 'mine\n', notes: 'mine', '.env': 'KEY=dummy' });
    const worktree = await s.claim('a');
    const asked = s.git('status', '-sb') + s.git('diff') + s.git('log', '--oneline');
    expect(await output(worktree, 'git status -sb; git diff; git log --oneline')).toBe(asked);
    const commits = worktree.gitView.commits;
    const commit = 'echo theirs > new; git add new; git -c user.name=A -c user.email=a@example.com commit -qm New';
    expect([await output(worktree, commit), worktree.gitView.commits > commits]).toEqual(['', true]);
    expect([await changed(worktree), s.git('log', '--all', '--format=%s')]).toEqual([['new'], 'Start\n']);
  });

  test('runs the setup when it is new, a lockfile changed or it had failed, and what that makes is not work', async () => {
    const { s, output, next, changed } = await setUp(isSandboxed);
    let runs = 0;
    const run = (command) => {
      runs++;
      return s.shell.run(command);
    };
    const setup = { ...s.setup('mkdir -p deps; cp app/yarn.lock deps/; touch ready; ! grep bad app/yarn.lock'), run };
    const prepare = async (worktree) => [(await worktree.prepare(setup, isSandboxed, [])).failure?.length, runs];
    const worktree = await next('a');
    expect([...(await prepare(worktree)), ...(await prepare(worktree))]).toEqual([undefined, 1, undefined, 1]);
    expect(await changed(worktree)).toEqual([]);
    expect([await prepare(await next('b')), read(worktree.directory, 'ready')]).toEqual([[undefined, 1], '']);

    put(worktree.directory, { 'app/yarn.lock': 'bad', 'out/own': 'x' });
    expect(await prepare(worktree)).toEqual([1, 2]);
    put(worktree.directory, { 'app/yarn.lock': 'two' });
    expect([await prepare(worktree), await changed(worktree)]).toEqual([[undefined, 3], ['app/yarn.lock']]);
    expect(await prepare(await next('c'))).toEqual([undefined, 4]);
    expect(await output(worktree, 'cat deps/yarn.lock; test ! -e out/own || echo own')).toBe('one');
  });

  test("does not pass a writer's patch to what the setup installed on to the gate", async () => {
    const { s, output, next } = await setUp(isSandboxed);
    const setup = s.setup('mkdir -p deps; echo installed | tee deps/lib > node_modules/x/index.js');
    const worktree = await s.claim('a');
    await worktree.prepare(setup, isSandboxed, []);
    await s.run(worktree, 'echo patched | tee deps/lib > node_modules/x/index.js');
    await (await next('gate')).prepare(setup, isSandboxed);
    expect(await output(worktree, 'cat deps/lib node_modules/x/index.js')).toBe('installed\ninstalled\n');
  });

  test("does not count changes to Cadre's and Claude Code's settings as work", async () => {
    const { s } = await setUp(isSandboxed);
    const worktree = await s.claim('a');
    await s.run(worktree, 'mkdir .cadre; echo x > .cadre/config.yaml; echo x > app/.mcp.json; touch real');
    const { work, notes } = await worktree.result({ base: await s.repository.snapshot() }, []);
    expect([await s.repository.changedFiles(work), notes]).toEqual([
      ['real'],
      [expect.stringContaining('.cadre/config.yaml, app/.mcp.json')],
    ]);
  });
});

test('a command’s ignored files are copied up to a limit, the small ones first, and the note says so', async () => {
  const { s, output } = await setUp(false);
  const worktree = await s.claim('a');
  const note = async () => (await worktree.result({ base: await s.repository.snapshot() }, [])).notes.join();
  await output(worktree, 'mkdir out; truncate -s 300M out/huge');
  expect(await note()).toMatch(/out\/huge\. No copy could be kept\. The limit for copies is 1000 files and 256 MB\.$/);
  await output(worktree, 'echo first > out/small; chmod 444 out/small');
  const folder = /Copies of only 1 are kept for 30 days in (\S+)\. The limit/.exec(await note())?.[1] ?? '';
  expect(fs.readdirSync(join(folder, 'out'))).toEqual(['small']);
  await output(worktree, 'rm -f out/*; echo second > out/small');
  expect(await note()).toContain(`out/small. Copies are kept for 30 days in ${folder}.`);
  expect(read(folder, 'out/small')).toBe('second\n');
});

test.skipIf(!hasSandbox)('an unconfined command sees what sandboxed ones installed and removed', async () => {
  const { s, output, next } = await setUp(true);
  const worktree = await s.claim('a');
  const install = `rm -r node_modules/y app/node_modules/z; mkdir node_modules/new app/node_modules/z
    echo "cat $PWD/lib/index.js" > node_modules/new/tool; ln -s "$PWD/lib" node_modules/lib; echo new > lib/index.js`;
  expect(await output(worktree, install)).toBe('');
  const look = 'ls node_modules; ls app/node_modules/z; sh node_modules/new/tool; cat node_modules/lib/index.js';
  for (const isConfined of [true, false, true])
    expect(await output(worktree, look, isConfined)).toBe('lib\nnew\nx\nnew\nnew\n');
  expect(Object.keys(IGNORED).map(s.read)).toEqual(Object.values(IGNORED));
  expect(await output(await next('b'), 'ls node_modules; ls app/node_modules/z')).toBe('x\ny\nindex.js\n');
});

test('what a setup had done when Cadre was killed is not work, and the setup runs again', async () => {
  const { s, changed } = await setUp(false);
  const { directory } = await s.claim('a');
  put(directory, { 'lib/index.js': 'work' });
  const script = `
    const [entry, root, options, setup] = JSON.parse(process.argv[1]);
    const { Repository, Shell } = await import(entry);
    const { run } = new Shell({ env: process.env, cadreHome: options.home, stateDir: options.stateDir, keys: () => [] });
    const { worktrees } = new Repository(root, { ...options, environment: () => process.env });
    await worktrees.find('a').prepare({ ...setup, run }, false, ['lib/index.js']);`;
  const setup = s.setup(`echo run >> setup.log; echo half > app/yarn.lock; test -f ${s.top}/fast || sleep 600`);
  const input = JSON.stringify([new URL('../index.ts', import.meta.url), s.root, s.options, setup]);
  const cadre = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, input]);
  onTestFinished(() => void cadre.kill('SIGKILL'));
  await expect.poll(() => read(directory, 'app/yarn.lock'), { timeout: 40_000 }).toBe('half\n');
  cadre.kill('SIGKILL');
  await once(cadre, 'exit');

  await s.shell.endOrphans();
  s.restart();
  const worktree = s.repository.worktrees.find('a');
  await worktree.resume(['lib/index.js']);
  expect(await changed(worktree)).toEqual(['lib/index.js']);
  put(s.top, { fast: '' });
  await worktree.prepare(setup, false, ['lib/index.js']);
  expect([read(directory, 'setup.log'), await changed(worktree)]).toEqual(['run\nrun\n', ['lib/index.js']]);
});
