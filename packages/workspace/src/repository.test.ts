import { expect, onTestFinished, test, vi } from 'vitest';
import { LINES, read, Scratch } from './scratch.test-support.ts';

const refs = (s) => s.git('for-each-ref', '--format=%(refname)', 'refs/cadre').split('\n').slice(0, -1);

test('kept work has one ref, shows as its diff and outlives git gc', async () => {
  const s = new Scratch({});
  s.put({ 'mine.txt': 'mine' });
  const { work } = await s.work('a', { 'a.txt': 'a\n' });
  await s.repository.keep('draft', 'a', work);
  const ref = await s.repository.keep('held', 'a', work);
  s.git('gc', '--prune=now');
  expect([refs(s), s.git('show', '--name-only', '--format=', ref)]).toEqual([['refs/cadre/held/a'], 'a.txt\n']);
  expect(await s.repository.diff(work)).toMatch(/^\+\+\+ b\/a.txt\n@@.*\n\+a$/m);
  await s.repository.forget('a');
  expect(refs(s)).toEqual([]);
});

test('an overlay takes the named paths from the other tree, or removes them', async () => {
  const s = new Scratch({ a: 'old', b: 'old', c: 'old' });
  const { base, tree } = (await s.work('a', { a: 'new', b: null, c: 'new' })).work;
  const mixed = await s.repository.overlay(base, tree, ['a', 'b']);
  expect(s.git('grep', '.', mixed).replaceAll(mixed, '')).toBe(':a:new\n:c:old\n');
});

test('a huge diff is cut, and says so', async () => {
  const s = new Scratch({});
  const diff = await s.repository.diff((await s.work('a', { big: LINES.repeat(20_000) })).work);
  expect(diff.length).toBeLessThan(2_001_000);
  expect(diff.slice(-200)).toMatch(/;\n\n\[The diff is cut/);
});

test('recovery expires landed work after 30 days but never held work, and clears our locks', async () => {
  const s = new Scratch({});
  const { work } = await s.work('a', { 'a.txt': 'a' });
  await s.repository.keep('held', 'a', work);
  await s.repository.keep('landed', 'b', work);
  s.put({ '.git/refs/cadre/held/a.lock': '' });
  onTestFinished(() => void vi.useRealTimers());
  const now = Date.now();
  for (const [days, left] of [
    [29, 2],
    [31, 1],
  ]) {
    vi.setSystemTime(now + days * 86_400_000);
    await s.repository.recover();
    expect(refs(s)).toHaveLength(left);
  }
  expect(await s.repository.keep('held', 'a', work)).toBe(refs(s)[0]);
});

test('recovery starts no git when there is nothing to do', async () => {
  const s = new Scratch({});
  for (const used of [false, true]) {
    if (used) await s.repository.keep('landed', 'a', (await s.work('a', { 'a.txt': 'a' })).work);
    s.restart();
    s.wrapGit(`touch ${s.top}/started`);
    await s.repository.recover();
    await s.repository.worktrees.releaseAllBut([]);
    s.unwrapGit();
  }
  expect(read(s.top, 'started')).toBeUndefined();
});

test("a branch holds the work and none of the user's uncommitted files", async () => {
  const s = new Scratch({ 'shared.txt': LINES });
  s.git('config', 'user.name', 'Ada');
  s.put({ 'shared.txt': `mine\n${LINES}`, 'notes.txt': 'mine\n' });
  const { work } = await s.work('a', { 'shared.txt': `mine\n${LINES}theirs\n` });
  await s.repository.branch('cadre/a', work, 'Add a line');
  expect([s.filesOf('cadre/a'), s.git('show', 'cadre/a:shared.txt')]).toEqual([['shared.txt'], `${LINES}theirs\n`]);
  expect(s.git('log', '--format=%an: %s', 'cadre/a')).toBe('Ada: Add a line\nTest: Start\n');
  for (const name of ['cadre/a', 'cadre', 'main'])
    await expect(s.repository.branch(name, work, 'x')).rejects.toThrow(/taken/);
  for (const name of ['', '-D', 'a..b', 'a b', 'HEAD', '@{-1}', 'a//b']) {
    await expect(s.repository.branch(name, work, 'x')).rejects.toMatchObject({ code: 'invalid-input' });
  }
  const dependent = await s.work('b', { 'notes.txt': 'edited\n' });
  await expect(s.repository.branch('b', dependent.work, 'x')).rejects.toThrow(/does not apply.*notes\.txt/);
});

test('undo keeps what came after, or names the files that prevent it and changes nothing', async () => {
  const s = new Scratch({ 'shared.txt': LINES });
  const piece = await s.work('a', { 'shared.txt': `${LINES}theirs\n`, 'a.txt': 'a\n', 'b.txt': 'b\n' });
  await s.queue.submit(piece);
  s.put({ 'shared.txt': `mine\n${LINES}theirs\n`, 'b.txt': 'edited\n' });
  const refusal = { code: 'conflict', message: expect.stringMatching(/edits to: b\.txt\. /) };
  await expect(s.repository.undo(piece.work)).rejects.toMatchObject(refusal);
  expect(s.read('a.txt')).toBe('a\n');
  s.put({ 'b.txt': 'b\n' });
  await s.repository.undo(piece.work);
  expect(['shared.txt', 'a.txt', 'b.txt'].map(s.read)).toEqual([`mine\n${LINES}`, undefined, undefined]);
  await s.queue.submit(piece);
  expect(s.read('a.txt')).toBe('a\n');
});

test('an old git gives a clear error', async () => {
  const s = new Scratch({});
  s.wrapGit('echo "git version 2.37.9"; exit');
  const error = { code: 'workspace-error', message: expect.stringMatching(/needs git 2\.38.*2\.37\.9/) };
  await expect(s.repository.snapshot(s.root)).rejects.toMatchObject(error);
});

test.each(['ls-files', 'diff-files', 'diff-tree', 'write-tree', 'merge-tree', 'update-index', 'checkout-index'])(
  'when git %s fails, the work is blocked with the reason and nothing is lost',
  async (verb) => {
    const s = new Scratch({ old: 'old' });
    const piece = await s.work('a', { 'a.txt': 'a', old: null });
    s.put({ mine: 'mine' });
    s.wrapGit(`case " $* " in *" ${verb} "*) echo "fatal: No space left on device" >&2; exit 128;; esac`);
    expect(await s.queue.submit(piece)).toEqual({ kind: 'blocked', reason: expect.stringMatching(/No space left/) });
    expect(['a.txt', 'old', 'mine'].map(s.read)).toEqual([undefined, 'old', 'mine']);
    s.unwrapGit();
    expect((await s.queue.submit(piece)).kind).toBe('landed');
  },
);
