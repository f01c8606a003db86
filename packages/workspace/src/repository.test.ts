import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LINES, put, read, Scratch } from './scratch.test-support.ts';

const refs = (s) => s.git('for-each-ref', '--format=%(refname)', 'refs/cadre').split('\n').slice(0, -1);

test('pinned work has one ref, shows as its diff, outlives git gc and publishes only what it touched', async () => {
  const s = new Scratch({ tracked: 'committed\n' });
  s.put({ '.env': 'PRIVATE=1', 'notes/mine.txt': 'PRIVATE', tracked: 'PRIVATE', 'notes/shared.txt': 'draft\n' });
  const before = s.storedObjects();
  const { work } = await s.work('a', { 'a.txt': 'a\n', 'notes/shared.txt': 'edited\n' });
  expect(s.storedObjects()).toBe(before);
  await s.repository.pin('landed', 'a', work);
  const pinned = await s.repository.pin('held', 'a', work);
  expect(s.storedObjects()).not.toMatch(/PRIVATE|mine\.txt|\.env/);
  s.git('gc', '--prune=now');
  s.git('fsck', '--strict');
  put(s.top, { state: null });
  s.restart();
  expect(refs(s)).toEqual(['refs/cadre/held/a']);
  expect(s.git('show', '--name-status', '--format=', pinned.ref)).toBe('A\ta.txt\nM\tnotes/shared.txt\n');
  expect(await s.repository.diff(pinned.work)).toMatch(/\+a\n.*-draft\n\+edited\n$/s);
  expect(await s.submit({ id: 'a', group: 'later', work: pinned.work, files: ['a.txt', 'notes/shared.txt'] })).toEqual({
    kind: 'landed',
  });
  expect(['a.txt', 'notes/shared.txt', 'tracked', '.env'].map(s.read)).toEqual([
    'a\n',
    'edited\n',
    'PRIVATE',
    'PRIVATE=1',
  ]);
});

test.each([
  ['empties the project', { only: 'x' }, {}, { only: null }],
  ['deletes the one file, before the first commit', undefined, { only: 'x' }, { only: null }],
  ['is the first there is', undefined, {}, { 'a/b': 'x' }],
  ['edits a file where HEAD has a folder', { 'x/y': 'x' }, { 'x/y': null, x: null }, { x: 'file' }],
  ['adds to a folder where HEAD has a file', { x: 'file' }, { x: null }, { 'x/y': 'x' }],
  ['brings back what the user deleted', { x: 'old' }, { x: null }, { x: 'old' }],
])('work that %s is the same change once pinned', async (_, committed, uncommitted, edit) => {
  const s = new Scratch(committed);
  s.put(uncommitted);
  const { work } = await s.work('a', edit);
  const pinned = await s.repository.pin('held', 'a', work);
  expect(await s.repository.diff(pinned.work)).toBe(await s.repository.diff(work));
  s.git('fsck', '--strict');
});

test('a huge diff is cut, and says so', async () => {
  const s = new Scratch({});
  const diff = await s.repository.diff((await s.work('a', { big: LINES.repeat(20_000) })).work);
  expect(diff.length).toBeLessThan(2_001_000);
  expect(diff.slice(-200)).toMatch(/\+line \d+;\n\[The diff is cut/);
});

test('recovery expires landed work after 30 days but never held work, and clears our locks', async () => {
  const s = new Scratch({});
  const { work } = await s.work('a', { 'a.txt': 'a' });
  await s.repository.pin('held', 'a', work);
  await s.repository.pin('landed', 'b', work);
  s.put({ '.git/refs/cadre/held/a.lock': '' });
  onTestFinished(() => void vi.useRealTimers());
  const now = Date.now();
  await s.repository.recover([]);
  for (const [days, left] of [
    [29, 2],
    [31, 1],
  ]) {
    vi.setSystemTime(now + days * 86_400_000);
    await s.repository.recover([]);
    expect(refs(s)).toHaveLength(left);
  }
  expect((await s.repository.pin('held', 'a', work)).ref).toBe(refs(s)[0]);
});

test('recovery starts no git when there is nothing to do', async () => {
  const s = new Scratch({});
  for (const used of [false, true]) {
    if (used) await s.repository.pin('landed', 'a', (await s.work('a', { 'a.txt': 'a' })).work);
    s.restart();
    s.wrapGit(`touch ${s.top}/started`);
    await s.repository.recover([]);
    s.unwrapGit();
  }
  expect(read(s.top, 'started')).toBeUndefined();
});

test("a branch holds the work and none of the user's uncommitted files", async () => {
  const s = new Scratch({ 'shared.txt': LINES });
  s.git('config', 'user.name', 'Ada');
  s.put({ 'shared.txt': `mine\n${LINES}`, 'notes.txt': 'mine\n' });
  const { work } = await s.work('a', { 'shared.txt': `mine\n${LINES}theirs\n` });
  await s.repository.branches.createWith('cadre/a', [{ work, message: 'Add a line' }]);
  expect([await s.filesOf('cadre/a'), s.git('show', 'cadre/a:shared.txt')]).toEqual([
    ['shared.txt'],
    `${LINES}theirs\n`,
  ]);
  expect(s.git('log', '--format=%an: %s', 'cadre/a')).toBe('Ada: Add a line\nTest: Start\n');
  for (const name of ['cadre/a', 'cadre', 'main'])
    await expect(s.repository.branches.createWith(name, [{ work, message: 'x' }])).rejects.toThrow(/taken/);
  for (const name of ['', '-D', 'a..b', 'a b', 'HEAD', '@{-1}', 'a//b']) {
    await expect(s.repository.branches.createWith(name, [{ work, message: 'x' }])).rejects.toMatchObject({
      code: 'invalid-input',
    });
  }
  const dependent = await s.work('b', { 'notes.txt': 'edited\n' });
  await expect(s.repository.branches.createWith('b', [{ work: dependent.work, message: 'x' }])).rejects.toThrow(
    /does not apply.*notes\.txt/,
  );
});

test('undo keeps what came after, or names the files that prevent it and changes nothing', async () => {
  const s = new Scratch({ 'shared.txt': LINES });
  const piece = await s.work('a', { 'shared.txt': `${LINES}theirs\n`, 'a.txt': 'a\n', 'b.txt': 'b\n' });
  await s.submit(piece);
  s.put({ 'shared.txt': `mine\n${LINES}theirs\n`, 'b.txt': 'edited\n' });
  const refusal = { code: 'conflict', message: expect.stringMatching(/edits to: b\.txt\. /) };
  await expect(s.undo('a')).rejects.toMatchObject(refusal);
  expect(s.read('a.txt')).toBe('a\n');
  s.put({ 'b.txt': 'b\n' });
  await s.undo('a');
  expect(['shared.txt', 'a.txt', 'b.txt'].map(s.read)).toEqual([`mine\n${LINES}`, undefined, undefined]);
  await s.submit(piece);
  expect(s.read('a.txt')).toBe('a\n');
});

test('undo restores the very bytes and modes, though git knows neither', async () => {
  const before = { mixed: 'one\r\ntwo\nthree\r\n', deleted: 'dos\r\n', 'run.sh': 'echo\n' };
  const modes = { mixed: 0o640, deleted: 0o600, 'run.sh': 0o750 };
  const s = new Scratch({ '.gitattributes': '* text=auto\n', ...before });
  for (const [path, mode] of Object.entries(modes)) fs.chmodSync(join(s.root, path), mode);
  const piece = await s.work('a', (directory) => {
    put(directory, { mixed: 'other\n', deleted: null, 'new/folder/file': '' });
    fs.chmodSync(join(directory, 'run.sh'), 0o644);
  });
  expect((await s.submit(piece)).kind).toBe('landed');
  s.restart();
  await s.undo('a');
  expect(Object.keys(before).map(s.read)).toEqual(Object.values(before));
  expect(Object.keys(modes).map((path) => fs.statSync(join(s.root, path)).mode & 0o777)).toEqual(Object.values(modes));
  expect(fs.existsSync(join(s.root, 'new'))).toBe(false);
});

test('undo leaves an edit that the user had made too', async () => {
  const s = new Scratch({ same: 'old', other: 'old' });
  const piece = await s.work('a', { same: 'new', other: 'new' });
  s.put({ same: 'new' });
  await s.submit(piece);
  await s.undo('a');
  expect(['same', 'other'].map(s.read)).toEqual(['new', 'old']);
});

test('undo says when the work is not in the checkout, and changes nothing', async () => {
  const s = new Scratch({ a: 'old\n' });
  s.git('branch', 'other');
  await s.submit(await s.work('a', { a: 'new\n', added: 'new' }));
  const notHere = { code: 'conflict', message: expect.stringMatching(/not in your checkout/) };
  s.git('stash', '-u');
  await expect(s.undo('a')).rejects.toMatchObject(notHere);
  s.git('stash', 'pop');
  s.git('add', '-A');
  s.git('commit', '-m', 'Keep');
  s.git('switch', 'other');
  await expect(s.undo('a')).rejects.toMatchObject(notHere);
  s.put({ a: 'mine\n' });
  await expect(s.undo('a')).rejects.toThrow(/not in your checkout.*landed on main/);
  expect(s.read('a')).toBe('mine\n');
  s.git('switch', '--discard-changes', 'main');
  await s.undo('a');
  await expect(s.undo('a')).rejects.toMatchObject(notHere);
  expect(['a', 'added'].map(s.read)).toEqual(['old\n', undefined]);
});

test('work throws away the uncommitted files that it reverts or deletes, not those that it edits or moves', async () => {
  const s = new Scratch({ reverted: 'old', removed: 'old', edited: 'old', clean: 'old' });
  s.put({ reverted: 'mine 1', removed: 'mine 2', edited: 'mine 3', untracked: 'mine 4', moved: 'mine 5' });
  const { work } = await s.work('a', (_, worktree) =>
    s.run(worktree, 'git checkout reverted; rm removed clean untracked; echo more >> edited; mv moved renamed'),
  );
  expect(await s.repository.thrownAway(work, { earlier: () => [] })).toEqual(['removed', 'reverted', 'untracked']);
});

test('a conversation may throw away its own landed work, unless the user has edited that since', async () => {
  const s = new Scratch({ tracked: 'old', shared: 'old' });
  await s.submit(await s.work('a', { tracked: 'one', shared: 'one', made: 'one', adopted: 'one', deleted: 'one' }));
  s.put({ shared: 'mine' });
  await s.submit(await s.work('b', { tracked: 'two', shared: 'mine, two', made: 'two' }));
  s.put({ adopted: 'mine' });
  const earlier = (path) => s.landings.flatMap(({ piece, work }) => (piece.files.includes(path) ? work : []));
  const { work } = await s.work('c', (_, worktree) => s.run(worktree, 'git checkout . && git clean -fd'));
  expect(await s.repository.thrownAway(work, { earlier })).toEqual(['adopted', 'shared']);
});

test('before the first commit, every deleted file is thrown away unless a copy of it arrives', async () => {
  const s = new Scratch();
  s.put({ one: 'mine 1', two: 'mine 2' });
  const { work } = await s.work('a', { one: null, two: null, copy: 'mine 1' });
  expect(await s.repository.thrownAway(work, { earlier: () => [] })).toEqual(['two']);
});

test("a submodule's committed files can be deleted, but its uncommitted edits are not thrown away unasked", async () => {
  const s = new Scratch({});
  s.init(join(s.top, 'library'), { clean: 'one', edited: 'two', reverted: 'three' });
  s.git('submodule', 'add', '../library', 'sub');
  s.git('commit', '-m', 'Add a submodule');
  s.put({ 'sub/edited': 'mine 1', 'sub/reverted': 'mine 2' });
  const { work } = await s.work('a', { 'sub/clean': null, 'sub/edited': null, 'sub/reverted': 'three' });
  expect(await s.repository.thrownAway(work, { earlier: () => [] })).toEqual(['sub/edited', 'sub/reverted']);
});

test('an old git gives a clear error', async () => {
  const s = new Scratch({});
  s.wrapGit('echo "git version 2.37.9"; exit');
  const error = { code: 'workspace-error', message: expect.stringMatching(/needs git 2\.38.*2\.37\.9/) };
  await expect(s.repository.snapshot()).rejects.toMatchObject(error);
});

test.each(['ls-files', 'diff-files', 'diff-tree', 'write-tree', 'merge-tree', 'update-index', 'checkout-index'])(
  'when git %s fails, the work is blocked with the reason and nothing is lost',
  async (verb) => {
    const s = new Scratch({ old: 'old' });
    const piece = await s.work('a', { 'a.txt': 'a', old: null });
    s.put({ mine: 'mine' });
    s.wrapGit(`case " $* " in *" ${verb} "*) echo "fatal: No space left on device" >&2; exit 128;; esac`);
    expect(await s.submit(piece)).toEqual({ kind: 'blocked', reason: expect.stringMatching(/No space left/) });
    expect(['a.txt', 'old', 'mine'].map(s.read)).toEqual([undefined, 'old', 'mine']);
    s.unwrapGit();
    expect((await s.submit(piece)).kind).toBe('landed');
  },
);

test('a repository that is shared with a group stays writable for it', async () => {
  const s = new Scratch();
  s.git('gc', '--prune=now');
  s.git('init', '--shared=group');
  const objects = join(s.root, '.git/objects');
  fs.chmodSync(objects, 0o2775);
  const before = fs.readdirSync(objects);
  await s.repository.pin('held', 'a', (await s.work('a', { 'a.txt': 'a\n' })).work);
  const added = fs.readdirSync(objects).filter((name) => !before.includes(name));
  expect(new Set(added.map((name) => fs.statSync(join(objects, name)).mode & 0o7777))).toEqual(new Set([0o2775]));
});
