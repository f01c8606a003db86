import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { put, read, Scratch } from '../scratch.test-support.ts';

test('a worktree has the local commits and dirty files, and git inside it shows only its own edits', async () => {
  const s = new Scratch({ a: 'a' });
  s.git('switch', '-c', 'ahead');
  s.git('commit', '--allow-empty', '-m', 'Not pushed');
  s.put({ notes: 'mine' });
  const directory = await s.claim('a');
  put(directory, { a: 'edited' });
  expect([dirname(dirname(directory)), read(directory, 'notes')]).toEqual([join(s.state, '.eyas-worktrees'), 'mine']);
  expect(s.gitIn(directory, 'log', '--format=%s')).toMatch(/Not pushed\nStart/);
  expect(s.gitIn(directory, 'status', '--porcelain')).toBe(' M a\n');
});

test('a reservation survives a restart, and the next user gets none of the leftovers', async () => {
  const s = new Scratch({ '.gitignore': 'out/\n', a: 'a', b: 'b' });
  const directory = await s.claim('a');
  put(directory, { a: 'edited', b: null, stray: 'x', 'out/built': 'x' });
  s.gitIn(directory, 'switch', '-c', 'agents-own');
  s.restart();
  await s.repository.worktrees.releaseAllBut(['a']);
  await s.repository.worktrees.release('unknown');
  expect(await s.claim('other')).not.toBe(directory);
  expect(read(directory, 'a')).toBe('edited');

  const files = () => ['a', 'b', 'stray', 'out/built'].map((path) => read(directory, path));
  s.put({ dirty: 'x' });
  expect([await s.claim('a'), files()]).toEqual([directory, ['a', 'b', undefined, 'x']]);
  await s.repository.worktrees.release('a');
  expect([await s.claim('next'), files()]).toEqual([directory, ['a', 'b', undefined, undefined]]);
  expect(s.git('rev-parse', 'agents-own')).toBe(s.git('rev-parse', 'main'));
});

test('the warm pool is bounded', async () => {
  const s = new Scratch({ a: 'a' });
  const directories = await Promise.all(Array.from({ length: 12 }, (_, key) => s.claim(String(key))));
  expect(new Set(directories).size).toBe(12);
  await s.repository.worktrees.releaseAllBut([]);
  expect(directories.filter((directory) => fs.existsSync(directory))).toHaveLength(9);
  expect(s.git('worktree', 'list').trim().split('\n')).toHaveLength(10);
});

test('a deleted worktree is never taken for deleted files, and is made again', async () => {
  const s = new Scratch({ a: 'a' });
  const directory = await s.claim('a');
  put(directory, { '.': null, 'written-after': 'x' });
  await expect(s.repository.snapshot(directory)).rejects.toMatchObject({ code: 'workspace-error' });
  expect(read(await s.claim('a'), 'a')).toBe('a');
  put(s.state, { '.': null });
  expect(read(await s.claim('a'), 'a')).toBe('a');
  expect(s.git('worktree', 'list').trim().split('\n')).toHaveLength(2);
});

test('a warm worktree that its last user broke is replaced', async () => {
  const s = new Scratch({ a: 'a' });
  const directory = await s.claim('a');
  put(s.root, { '.git/worktrees/cadre-1/commondir': 'nowhere' });
  await s.repository.worktrees.release('a');
  await s.claim('b');
  expect(s.gitIn(directory, 'status', '--porcelain')).toBe('');
});

test("when git fails, a writer's files survive", async () => {
  const s = new Scratch({});
  const directory = await s.claim('a');
  put(directory, { work: 'precious' });
  s.wrapGit('case "$*" in *version) ;; *) echo broken >&2; exit 128;; esac');
  await expect(s.repository.snapshot(directory)).rejects.toThrow(/broken/);
  await expect(s.repository.worktrees.claim('a', 'HEAD^{tree}')).rejects.toThrow(/broken/);
  expect(read(directory, 'work')).toBe('precious');
});

test('included files are copied fresh at each claim, if git ignores them', async () => {
  const s = new Scratch({ '.gitignore': '*.env\nnode_modules\n', 'app/.worktreeinclude': '*.env\n' });
  s.put({ 'app/a.env': 'one', 'other.env': 'x', 'app/node_modules/x/b.env': 'x' });
  const directory = await s.claim('a');
  const copies = () => ['app/a.env', 'other.env', 'app/node_modules'].map((path) => read(directory, path));
  expect(copies()).toEqual(['one', undefined, undefined]);
  await s.repository.worktrees.release('a');
  s.put({ 'app/a.env': 'two' });
  await s.claim('b');
  expect(copies()).toEqual(['two', undefined, undefined]);
  s.put({ 'app/a.env': 'three' });
  await s.claim('b');
  expect(copies()).toEqual(['three', undefined, undefined]);
});

test('node_modules are cloned with links that lead into the worktree, and again after an install', async () => {
  const s = new Scratch({ '.gitignore': 'node_modules\n', 'lib/index.js': 'old', 'app/main.js': '' });
  put(s.top, { 'outside/index.js': 'outside' });
  s.put({ 'node_modules/x/index.js': 'x', 'app/node_modules/y/index.js': 'y' });
  const links = { relative: '../lib', absolute: join(s.root, 'lib'), outside: '../../outside', own: 'x' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(s.root, 'node_modules', name));
  const next = async () => {
    await s.repository.worktrees.releaseAllBut([]);
    const directory = await s.claim('a');
    expect(await s.repository.worktrees.prepare(directory, s.setup())).toBeUndefined();
    return directory;
  };
  const directory = await next();
  put(directory, { 'lib/index.js': 'new', 'node_modules/x/index.js': 'patched', 'node_modules/.cache/warm': 'warm' });
  const seen = Object.keys(links).map((name) => read(directory, `node_modules/${name}/index.js`));
  expect(seen).toEqual(['new', 'new', 'outside', 'patched']);
  expect([read(directory, 'app/node_modules/y/index.js'), s.read('node_modules/x/index.js')]).toEqual(['y', 'x']);
  expect(read(await next(), 'node_modules/.cache/warm')).toBe('warm');

  put(directory, { 'node_modules/writers-own/index.js': '' });
  expect(read(await next(), 'node_modules/writers-own/index.js')).toBeUndefined();
  s.put({ 'node_modules/z/index.js': 'z' });
  expect(read(await next(), 'node_modules/z/index.js')).toBe('z');
});

test('setup runs when the worktree is new, a lockfile changed or it had failed, and what it makes is not work', async () => {
  const s = new Scratch({ '.gitignore': 'deps/\nout/\n', 'app/yarn.lock': 'one' });
  const setup = s.setup(`echo >> ${s.top}/runs; mkdir -p deps; cp app/yarn.lock deps/; touch ready; test ! -f fail`);
  const prepare = async (directory) => [
    await s.repository.worktrees.prepare(directory, setup),
    read(s.top, 'runs').length,
  ];
  const next = async () => s.repository.worktrees.releaseAllBut([]).then(() => s.claim('a'));
  const directory = await next();
  expect([await prepare(directory), await prepare(directory)]).toEqual([
    [undefined, 1],
    [undefined, 1],
  ]);
  expect(await s.repository.snapshot(directory)).toBe(await s.repository.snapshot(s.root));
  expect([await prepare(await next()), read(directory, 'ready')]).toEqual([[undefined, 1], '']);

  put(directory, { 'app/yarn.lock': 'two', fail: '', 'out/own': 'x' });
  expect(await prepare(directory)).toMatchObject([{ status: 'setup-failed' }, 2]);
  put(directory, { fail: null });
  expect(await prepare(directory)).toEqual([undefined, 3]);
  expect(await prepare(await next())).toEqual([undefined, 4]);
  expect([read(directory, 'deps/yarn.lock'), read(directory, 'out/own')]).toEqual(['one', undefined]);
});
