import { expect, test } from 'vitest';
import { LINES, put, read, Scratch } from './scratch.test-support.ts';

test('an ignored file that landed is in later worktrees, where it can be edited again', async () => {
  const s = new Scratch({ '.gitignore': 'out/\n' });
  s.put({ 'out/mine': 'mine' });
  await s.queue.submit(await s.work('a', { 'out/report': 'one' }));
  s.restart();
  const second = await s.work('b', (at) => put(at, { 'out/report': `${read(at, 'out/report')}, two` }));
  expect((await s.queue.submit(second)).kind).toBe('landed');
  expect([s.read('out/report'), s.filesOf(second.work.tree)]).toEqual(['one, two', ['.gitignore', 'out/report']]);
});

test("an ignored file of the user's is never overwritten blindly", async () => {
  const s = new Scratch({ '.gitignore': 'out/\n' });
  s.put({ 'out/report': 'mine\n' });
  const verdict = await s.queue.submit(await s.work('a', { 'out/report': 'theirs\n' }));
  expect([verdict.files, s.read('out/report')]).toEqual([['out/report'], 'mine\n']);
});

test('an edit to an included file merges with the edits of the user, and is undone without deleting it', async () => {
  const s = new Scratch({ '.gitignore': 'local.cfg\n', '.worktreeinclude': 'local.cfg\n' });
  s.put({ 'local.cfg': LINES });
  const claimed = await s.repository.snapshot(s.root);
  const directory = await s.repository.worktrees.claim('a', claimed);
  put(directory, { 'local.cfg': `${LINES}theirs\n` });
  s.put({ 'local.cfg': `mine\n${LINES}` });
  const work = await s.repository.workIn(directory, claimed, ['local.cfg']);
  expect((await s.queue.submit({ id: 'a', group: 'request', work })).kind).toBe('landed');
  expect(s.read('local.cfg')).toBe(`mine\n${LINES}theirs\n`);
  expect(await s.repository.snapshot(s.root)).toBe(claimed);
  await s.repository.undo(work);
  expect(s.read('local.cfg')).toBe(`mine\n${LINES}`);
});

test('a writer that rewrites .gitignore lands no secrets or dependencies, and deletes nothing', async () => {
  const s = new Scratch({ '.gitignore': '.env\nnode_modules/\ndeps/\n', '.worktreeinclude': '.env\n' });
  s.put({ '.env': 'KEY=dummy', 'node_modules/x/index.js': 'x', 'notes.txt': 'mine' });
  const piece = await s.work('a', async (directory) => {
    await s.repository.worktrees.prepare(directory, s.setup());
    await s.repository.worktrees.prepare(directory, s.setup('mkdir deps && touch deps/lib'));
    put(directory, { '.gitignore': 'notes.txt\n' });
  });
  expect(await s.repository.changedFiles(piece.work)).toEqual(['.gitignore']);
  await s.queue.submit(piece);
  await s.repository.undo(piece.work);
  expect(['.env', 'node_modules/x/index.js', 'notes.txt'].map(s.read)).toEqual(['KEY=dummy', 'x', 'mine']);
});

test('the files that a direct writer stopped ignoring are neither published by a branch nor deleted by undo', async () => {
  const s = new Scratch({ '.gitignore': '.env\n' });
  s.put({ '.env': 'KEY=dummy', 'notes.txt': 'mine' });
  const base = await s.repository.snapshot(s.root);
  s.put({ '.gitignore': 'notes.txt\n', 'a.txt': 'a' });
  const work = { base, tree: await s.repository.snapshot(s.root) };
  await s.repository.branch('topic', work, 'Add a');
  expect(s.filesOf('topic')).toEqual(['.gitignore', 'a.txt']);
  await s.repository.undo(work);
  expect(['.gitignore', '.env', 'notes.txt', 'a.txt'].map(s.read)).toEqual(['.env\n', 'KEY=dummy', 'mine', undefined]);
});
