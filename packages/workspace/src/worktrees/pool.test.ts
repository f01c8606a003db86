import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Repository } from '../repository.ts';
import { put, read, Scratch } from '../scratch.test-support.ts';

test('to git a worktree looks as the checkout does, and what git does there stays there', async () => {
  const s = new Scratch({ a: 'a', staged: 'old', gone: 'old' });
  s.git('clone', '--bare', '.', '../remote');
  s.git('remote', 'add', 'origin', join(s.top, 'remote'));
  s.git('switch', '-c', 'ahead');
  s.git('push', '-u', 'origin', 'ahead');
  s.git('commit', '--allow-empty', '-m', 'Not pushed');
  s.git('tag', '-am', 'One', 'v1');
  s.put({ a: 'stashed' });
  s.git('stash');
  s.put({ staged: 'staged' });
  s.git('add', 'staged');
  s.put({ staged: 'edited', gone: null, notes: 'PRIVATE' });
  const questions = ['status -sb', 'diff', 'diff --cached', 'log --decorate', 'branch -avv', 'stash list', 'describe'];
  const answers = (at) => questions.map((question) => s.gitIn(at, ...question.split(' ')));
  const before = answers(s.root);
  const { directory } = await s.claim('a');
  expect([dirname(dirname(directory)), answers(directory)]).toEqual([join(s.state, '.eyas-worktrees'), before]);

  put(directory, { a: 'theirs' });
  for (const line of ['commit -m Theirs a', 'push', 'stash drop', 'tag -d v1', 'branch -D main', 'config a.b c'])
    s.gitIn(directory, ...line.split(' '));
  expect(s.gitIn(join(s.top, 'remote'), 'cat-file', '--batch-all-objects', '--batch')).not.toContain('PRIVATE');
  expect([answers(s.root), s.git('worktree', 'list').trim().split('\n').length]).toEqual([before, 1]);
});

test('a reservation survives a restart, and the next user gets none of the leftovers', async () => {
  const s = new Scratch({ '.gitignore': 'out/\n', a: 'a', b: 'b' });
  const { directory } = await s.claim('a');
  put(directory, { a: 'edited', b: null, stray: 'x', 'out/built': 'x' });
  s.gitIn(directory, 'switch', '-c', 'agents-own');
  s.restart();
  await s.repository.worktrees.releaseAllBut(['a']);
  await s.repository.worktrees.release('unknown');
  expect((await s.claim('other')).directory).not.toBe(directory);
  expect(read(directory, 'a')).toBe('edited');

  const files = () => ['a', 'b', 'stray', 'out/built'].map((path) => read(directory, path));
  s.put({ dirty: 'x' });
  expect([(await s.claim('a')).directory, files()]).toEqual([directory, ['a', 'b', undefined, 'x']]);
  await s.repository.worktrees.release('a');
  expect([(await s.claim('next')).directory, files()]).toEqual([directory, ['a', 'b', undefined, undefined]]);
  expect([s.git('branch'), s.gitIn(directory, 'branch')]).toEqual(['* main\n', '* main\n']);
});

test('the warm pool is bounded', async () => {
  const s = new Scratch({ a: 'a' });
  const worktrees = await Promise.all(Array.from({ length: 12 }, (_, key) => s.claim(String(key))));
  const directories = worktrees.map(({ directory }) => directory);
  expect(new Set(directories).size).toBe(12);
  await s.repository.worktrees.releaseAllBut([]);
  expect(directories.filter((directory) => fs.existsSync(directory))).toHaveLength(9);
  await expect.poll(() => fs.readdirSync(dirname(directories[0])), { timeout: 20_000 }).toHaveLength(9);
});

test('a worktree whose removal was cut short is removed after a restart', async () => {
  const s = new Scratch({ a: 'a' });
  const { directory } = await s.claim('a');
  put(`${directory}.removed-1`, { 'deep/left': 'x' });
  s.restart();
  await s.repository.worktrees.releaseAllBut(['a']);
  await expect.poll(() => fs.readdirSync(dirname(directory)), { timeout: 20_000 }).toEqual([basename(directory)]);
});

test('a deleted worktree is never taken for deleted files, and is made again', async () => {
  const s = new Scratch({ a: 'a' });
  const base = await s.repository.snapshot();
  const worktree = await s.claim('a');
  put(worktree.directory, { '.': null });
  await expect(worktree.result({ base }, [])).rejects.toMatchObject({ code: 'workspace-error' });
  put(worktree.directory, { 'written-after': 'x' });
  await expect(worktree.result({ base }, [])).rejects.toMatchObject({ code: 'workspace-error' });
  expect(read((await s.claim('a')).directory, 'a')).toBe('a');
});

test('worktrees are made again after the state folder was deleted under a running Cadre', async () => {
  const s = new Scratch({ a: 'a' });
  s.put({ untracked: 'mine' });
  await s.claim('a');
  put(s.state, { '.': null });
  expect(read((await s.claim('a')).directory, 'untracked')).toBe('mine');
});

test('a warm worktree that its last user broke is replaced', async () => {
  const s = new Scratch({ a: 'a' });
  const { directory, files } = await s.claim('a');
  put(directory, { '.git': null });
  s.init(directory, { other: 'x' });
  fs.writeFileSync(files.index.file, 'broken');
  await s.repository.worktrees.release('a');
  await s.claim('b');
  expect([s.gitIn(directory, 'status', '--porcelain'), read(directory, 'other')]).toEqual(['', undefined]);
});

test("when git fails, a writer's files survive", async () => {
  const s = new Scratch({});
  const base = await s.repository.snapshot();
  const worktree = await s.claim('a');
  put(worktree.directory, { work: 'precious' });
  s.wrapGit('case "$*" in *version) ;; *) echo broken >&2; exit 128;; esac');
  await expect(worktree.result({ base }, [])).rejects.toThrow(/broken/);
  await expect(s.claim('a', base)).rejects.toThrow(/broken/);
  expect(read(worktree.directory, 'work')).toBe('precious');
});

test('an edit of the same size, in the second of the checkout, is seen when that second is over', async () => {
  const s = new Scratch({ a: 'a', b: 'b' });
  const base = await s.repository.snapshot();
  const worktree = await s.claim('a');
  fs.writeFileSync(`${worktree.directory}/a`, 'x');
  const over = Math.ceil(Date.now() / 1000) * 1000 + 50;
  await expect.poll(() => Date.now() > over, { timeout: 5000 }).toBe(true);
  expect((await worktree.result({ base }, [])).files).toEqual(['a']);
});

test('worktrees that are made at once hold the same files, share none, and see their own edits', async () => {
  const long = `${'folder/'.repeat(30)}file`;
  const s = new Scratch({ '.gitattributes': '*.bat eol=crlf\n', 'a.bat': 'a\n', [long]: 'long', 'é\n': 'odd', z: 'z' });
  fs.writeFileSync(join(s.root, 'tool'), '', { mode: 0o755 });
  fs.symlinkSync('/nowhere', join(s.root, 'link'));
  const base = await s.repository.snapshot();
  const worktrees = await Promise.all(['a', 'b', 'c'].map((key) => s.claim(key, base)));
  for (const { directory, files } of worktrees) {
    expect([read(directory, 'a.bat'), read(directory, 'z'), await files.index.edits()]).toEqual(['a\r\n', 'z', []]);
    put(directory, { z: 'x' });
    expect(await s.repository.changedFiles({ base, tree: await files.snapshot() })).toEqual(['z']);
    expect(s.gitIn(directory, 'rev-parse', '--absolute-git-dir')).toContain(basename(directory));
  }
});

test('a copy that keeps its date is seen in worktrees that were only just made', async () => {
  const s = new Scratch({ one: '1', two: '2' });
  const base = await s.repository.snapshot();
  const copyIn = async (key: string) => {
    const { directory, files } = await s.claim(key, base);
    execFileSync('cp', ['-p', 'one', 'two'], { cwd: directory });
    return s.repository.changedFiles({ base, tree: await files.snapshot() });
  };
  expect(await Promise.all(['a', 'b', 'c'].map(copyIn))).toEqual([['two'], ['two'], ['two']]);
});

test.each([
  ['core.trustctime', 'false'],
  ['core.checkStat', 'minimal'],
])('files of one size and date that change places are seen under %s=%s', async (name, value) => {
  const s = new Scratch({ one: '1', two: '2' });
  s.git('config', name, value);
  const base = await s.repository.snapshot();
  const { directory, files } = await s.claim('a', base);
  execFileSync('touch', ['-t', '202001010000', 'one', 'two'], { cwd: directory });
  await files.snapshot();
  execFileSync('sh', ['-c', 'mv one x; mv two one; mv x two'], { cwd: directory });
  expect(await s.repository.changedFiles({ base, tree: await files.snapshot() })).toEqual(['one', 'two']);
});

test('the files that may hold secrets are reported at any depth, tracked, untracked or in an ignored folder', async () => {
  const s = new Scratch({ '.gitignore': 'private\nnode_modules\n', 'infra/prod.tfvars': '' });
  const others = ['web/.npmrc', 'private/a/credentials.json', 'private/prod.env'];
  s.put(Object.fromEntries([...others, 'node_modules/a/.npmrc'].map((path) => [path, ''])));
  const reported: string[] = [];
  s.repository = new Repository(s.root, { ...s.options, onFiles: (files) => reported.push(...files) });
  await s.claim('a');
  const expected = ['infra/prod.tfvars', ...others, 'private', 'node_modules'].map((path) => join(s.root, path));
  expect(reported.toSorted()).toEqual(expected.toSorted());
});

test('a worktree gets the ignored files and the empty folders that lie in new folders', async () => {
  const s = new Scratch({ '.gitignore': '*.cfg\nlogs/*\n!logs/keep\n', 'src/a': 'a' });
  const files = { 'src/a.cfg': '1', 'new/b': '2', 'new/deep/b.cfg': '3', '[x]/c.cfg': '4', 'logs/old': '5' };
  s.put(files);
  fs.mkdirSync(join(s.root, 'new/empty'));
  const { directory } = await s.claim('a');
  expect(Object.keys(files).map((path) => read(directory, path))).toEqual(Object.values(files));
  expect(fs.readdirSync(join(directory, 'new/empty'))).toEqual([]);
});

test('the gate takes the spare, which then holds its tree and the ignored files as they are by then', async () => {
  const s = new Scratch({ '.gitignore': '*.local\n', edited: 'old', gone: 'old', moved: 'old' });
  s.put({ 'changed.local': 'old', 'deleted.local': 'old' });
  const { worktrees } = s.repository;
  const [writer, earlier] = await Promise.all([s.claim('writer'), s.claim('earlier')]);
  put(earlier.directory, { edited: 'stray', stray: 'x', 'stray.local': 'x' });
  await worktrees.release('earlier');
  const base = await s.repository.snapshot();
  await worktrees.expectClaim();

  s.put({ 'changed.local': 'newer', 'deleted.local': null, 'added.local': 'new' });
  put(writer.directory, { edited: 'new', gone: null, moved: null });
  put(writer.directory, { 'moved/in': 'new', 'package.json': '{}' });
  const { work } = await writer.result({ base }, []);
  const gate = await s.claim('gate', work.tree);
  expect(gate).toBe(earlier);
  expect(
    execFileSync('grep', ['-r', '--exclude=.git*', ''], { cwd: gate.directory }).toString().split('\n').sort(),
  ).toEqual(['', 'added.local:new', 'changed.local:newer', 'edited:new', 'moved/in:new', 'package.json:{}']);
  expect(await gate.files.snapshot()).toBe(work.tree);
});

test('nothing of earlier work stays under a path that the next tree lacks', async () => {
  const s = new Scratch({ a: 'a', b: 'b', 'vendor/x/c': 'c' });
  const { directory } = await s.claim('earlier');
  put(directory, { b: null });
  put(directory, { 'b/left': 'x' });
  s.gitIn(join(directory, 'vendor/x'), 'init');
  await s.repository.worktrees.release('earlier');
  s.put({ b: null, 'vendor/x/c': null });
  await s.claim('next');
  expect(fs.readdirSync(directory).filter((name) => !name.startsWith('.'))).toEqual(['a']);
});

test('a spare that has waited is looked at again', async () => {
  const s = new Scratch({ a: 'a' });
  const { directory } = await s.claim('earlier');
  await s.repository.worktrees.release('earlier');
  await s.repository.worktrees.expectClaim();
  put(directory, { a: 'changed by hand', stray: 'x' });
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 5000);
  onTestFinished(() => clock.mockRestore());
  await s.claim('gate');
  expect([read(directory, 'a'), read(directory, 'stray')]).toEqual(['a', undefined]);
});

test("a worktree that another process has filled again is not read by its former files' names", async () => {
  const s = new Scratch({ a: 'a' });
  const worktree = await s.claim('a');
  s.put({ '.gitignore': '*.log\n', 'kept.log': 'x' });
  s.git('add', '-f', 'kept.log');
  s.restart();
  const tree = await s.repository.snapshot();
  await s.claim('a', tree);
  expect(await worktree.peek([])).toBe(tree);
});

test("a snapshot follows the user's index from one look to the next", async () => {
  const s = new Scratch({ '.gitignore': '*.log\n' });
  s.put({ 'a.log': 'a' });
  const seen = async () => (await s.filesOf(await s.repository.snapshot())).includes('a.log');
  expect(await seen()).toBe(false);
  s.git('add', '-f', 'a.log');
  expect(await seen()).toBe(true);
  s.git('rm', '--cached', 'a.log');
  expect(await seen()).toBe(false);
});
