import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { command, LINES, put, read, Scratch } from '../scratch.test-support.ts';
import { LandingQueue } from './landing-queue.ts';

const kinds = (verdicts) => verdicts.map(({ kind }) => kind);
const submitAll = (s, pieces) => Promise.all(pieces.map((piece) => s.queue.submit(piece)));
const ownFiles = (s, ids, gate) => Promise.all([...ids].map((id) => s.work(id, { [`${id}.txt`]: id }, gate)));

test('work ready together lands with one run of the gate, and a green tree is not gated twice', async () => {
  const s = new Scratch({});
  const pieces = await ownFiles(s, 'abcd', s.gate('test "$CI" = 1'));
  expect(await s.queue.submit({ ...pieces[0], verifyOnly: true })).toMatchObject({ kind: 'green' });
  expect(s.read('a.txt')).toBeUndefined();
  expect(await s.queue.submit(pieces[0])).toMatchObject({ kind: 'landed', gate: { status: 'green' } });
  expect(kinds(await submitAll(s, pieces.slice(1)))).toEqual(['landed', 'landed', 'landed']);
  expect(s.gates.map(({ pieceIds }) => pieceIds)).toEqual([['a'], ['b', 'c', 'd']]);
  expect(s.git('status', '--porcelain')).toBe('?? a.txt\n?? b.txt\n?? c.txt\n?? d.txt\n');
});

test('a red batch is bisected, and the red work comes back on what has landed', async () => {
  const s = new Scratch({});
  const verdicts = await submitAll(s, await ownFiles(s, 'abcd', s.gate('! ls b.txt')));
  expect(kinds(verdicts)).toEqual(['landed', 'red', 'landed', 'landed']);
  expect(verdicts[1]).toMatchObject({ alreadyRed: false, gate: { checks: [{ output: 'b.txt\nExit code 1.' }] } });
  expect(s.filesOf(verdicts[1].merged.tree)).toEqual(['a.txt', 'b.txt', 'c.txt', 'd.txt']);
  expect(s.read('b.txt')).toBeUndefined();
});

test('work that needs a later piece of its batch lands after it', async () => {
  const s = new Scratch({});
  const gate = s.gate('test ! -f b.txt && { test ! -f a.txt || test -f c.txt; }');
  expect(kinds(await submitAll(s, await ownFiles(s, 'abc', gate)))).toEqual(['landed', 'red', 'landed']);
});

const BOTH_OR_NEITHER = 'test "$(ls a.txt c.txt | wc -l)" != 1 && test ! -f b.txt';

test('red work of one batch that is green together lands, without the piece that is just red', async () => {
  const s = new Scratch({});
  const verdicts = await submitAll(s, await ownFiles(s, 'abc', s.gate(BOTH_OR_NEITHER)));
  expect(kinds(verdicts)).toEqual(['landed', 'red', 'landed']);
});

test('red work lands together with a held sibling, unless that is discarded meanwhile', async () => {
  const s = new Scratch({});
  const [a, b, c] = await ownFiles(s, 'abc', s.gate(BOTH_OR_NEITHER));
  s.unlanded = [a];
  s.duringGate = () => {
    if (s.gates.length === 2) s.unlanded = [];
  };
  expect((await s.queue.submit(c)).kind).toBe('red');
  s.unlanded = [b, a, c];
  expect(await s.queue.submit(c)).toMatchObject({ kind: 'landed', along: [a] });
  expect(['a.txt', 'b.txt', 'c.txt'].map(s.read)).toEqual(['a', undefined, 'c']);
});

test('on a checkout that was red already nothing is bisected, but work that mends it lands', async () => {
  const s = new Scratch({ broken: '' });
  const gate = s.gate('test ! -f broken');
  const pieces = await ownFiles(s, 'ab', gate);
  const verdicts = await submitAll(s, pieces);
  expect(verdicts).toMatchObject([{ alreadyRed: true }, { alreadyRed: true }]);
  const otherwise = { status: 'red', checks: [{ ...verdicts[0].gate.checks[0], output: 'Another fault' }] };
  expect(
    await Promise.all([verdicts[0].gate, otherwise].map((result) => s.queue.failedAlready(pieces[0], [], result))),
  ).toEqual([true, false]);
  expect(s.gates.map(({ pieceIds }) => pieceIds)).toEqual([['a', 'b'], []]);
  expect((await s.queue.submit(await s.work('fix', { broken: null }, gate))).kind).toBe('landed');
});

test('work that conflicts only with a red piece of its batch lands', async () => {
  const s = new Scratch({ 'name.txt': 'base\n' });
  const gate = s.gate('! grep bad name.txt');
  const pieces = [await s.work('a', { 'name.txt': 'bad\n' }, gate), await s.work('b', { 'name.txt': 'good\n' }, gate)];
  expect(kinds(await submitAll(s, pieces))).toEqual(['conflict', 'landed']);
  expect(s.read('name.txt')).toBe('good\n');
});

test('an edit saved during the gate is kept, and gated only if it touches the landed files', async () => {
  const s = new Scratch({ 'shared.txt': LINES });
  s.duringGate = () => s.put({ 'notes.txt': 'mine' });
  await s.queue.submit(await s.work('a', { 'a.txt': 'a' }, s.gate('true')));
  expect([s.gates.length, s.read('notes.txt'), s.read('a.txt')]).toEqual([1, 'mine', 'a']);

  const piece = await s.work('b', { 'shared.txt': LINES.replace('line 20;', 'from b;') }, s.gate('true'));
  s.duringGate = () => s.put({ 'shared.txt': LINES.replace('line 1;', 'mine 1;') });
  await s.queue.submit(piece);
  expect(s.read('shared.txt')).toBe(LINES.replace('line 1;', 'mine 1;').replace('line 20;', 'from b;'));
  expect(s.gates).toHaveLength(3);
});

test('work is blocked by a switch of branch, even during the gate, and by a merge or bisect', async () => {
  const s = new Scratch({});
  const [a] = await ownFiles(s, 'a', s.gate('true'));
  s.duringGate = () => s.git('switch', '-c', 'other');
  const switched = { kind: 'blocked', reason: expect.stringMatching(/main to other/) };
  expect(await s.queue.submit(a)).toEqual(switched);
  expect(await s.queue.submit(a)).toEqual(switched);
  s.git('switch', 'main');
  s.git('bisect', 'start');
  expect((await s.queue.submit(a)).reason).toMatch(/bisect is under way/);
  s.git('bisect', 'reset');
  expect(s.read('a.txt')).toBeUndefined();
  s.git('commit', '--allow-empty', '-m', 'A commit is no switch');
  expect((await s.queue.submit(a)).kind).toBe('landed');
});

test('a failed setup blocks only the work that broke it', async () => {
  const s = new Scratch({ 'deps.lock': 'good' });
  const gate = { ...s.gate('true'), setup: s.setup('grep good deps.lock || { echo no such package; exit 1; }') };
  const pieces = [await s.work('a', { 'deps.lock': 'bad' }, gate), await s.work('b', { 'b.txt': 'b' }, gate)];
  expect(await submitAll(s, pieces)).toMatchObject([
    {
      kind: 'blocked',
      reason: expect.stringMatching(/setup failed.*no such package/s),
      gate: { status: 'setup-failed' },
    },
    { kind: 'landed' },
  ]);
});

test('a piece whose objects are gone does not hold its batch', async () => {
  const s = new Scratch({});
  const [a, b] = await ownFiles(s, 'ab');
  a.work.tree = '1'.repeat(40);
  expect(kinds(await submitAll(s, [a, b]))).toEqual(['blocked', 'landed']);
});

test('a stopped piece leaves at once; its gate ends unless another piece needs it', async () => {
  const s = new Scratch({});
  const started = join(s.top, 'started');
  const [a, b, c] = await ownFiles(s, 'abc', s.gate(`if test -f a.txt; then touch ${started}; sleep 600; fi`));
  const stop = new AbortController();
  const stopped = s.queue.submit({ ...a, signal: stop.signal });
  await vi.waitFor(() => expect(existsSync(started)).toBe(true), 20_000);
  stop.abort(new Error('Stopped'));
  await expect(stopped).rejects.toThrow('Stopped');

  const later = new AbortController();
  s.duringGate = () => later.abort(new Error('Stopped too'));
  const both = await Promise.allSettled([s.queue.submit({ ...b, signal: later.signal }), s.queue.submit(c)]);
  expect(both).toMatchObject([{ status: 'rejected' }, { value: { kind: 'landed' } }]);
  expect(['a.txt', 'b.txt', 'c.txt'].map(s.read)).toEqual([undefined, undefined, 'c']);
});

test('work lands after its worktree is gone, and only once the directory is free', async () => {
  const s = new Scratch({});
  const [a, b] = await ownFiles(s, 'ab', s.gate('true'));
  const writer = new EventEmitter();
  const free = once(writer, 'done');
  const exclusively = vi.fn((job) => free.then(job));
  const options = { repository: s.repository, directory: s.root, unlanded: async () => [], onGate: async () => {} };
  const queue = new LandingQueue({ ...options, exclusively });
  const first = queue.submit(a);
  await s.repository.worktrees.releaseAllBut([]);
  const second = queue.submit(b);
  expect(s.read('a.txt')).toBeUndefined();
  writer.emit('done');
  expect(await first.then(() => s.read('a.txt'))).toBe('a');
  expect([(await second).kind, exclusively.mock.calls.length]).toEqual(['landed', 1]);
});

test('a direct writer is gated in place, through the same cache', async () => {
  const s = new Scratch({});
  const base = await s.repository.snapshot(s.root);
  s.put({ 'a.txt': 'a' });
  const work = { base, tree: await s.repository.snapshot(s.root) };
  const piece = { id: 'a', group: 'request', work, gate: s.gate('pwd', command('false', { paths: ['web/**'] })) };
  const files = await s.repository.changedFiles(work);
  const green = { status: 'green', checks: [{ output: `${s.root}\n` }, { status: 'skipped' }] };
  expect(await s.queue.verifyInPlace(piece, files)).toMatchObject(green);
  await s.queue.verifyInPlace(piece, files);
  expect(s.gates).toHaveLength(1);
  s.queue.forgetGroup('request');
  await s.queue.verifyInPlace(piece, files);
  expect(s.gates).toHaveLength(2);
});

test("a child's work lands in its parent's worktree, ignored files included", async () => {
  const s = new Scratch({ '.gitignore': 'out/\n' });
  const parent = await s.claim('parent');
  const base = await s.repository.snapshot(parent);
  const child = await s.repository.worktrees.claim('child', base);
  put(child, { 'out/report.md': 'findings' });
  const work = { base, tree: await s.repository.snapshot(child, ['out/report.md']) };
  expect((await s.queueFor(parent).submit({ id: 'child', group: 'request', work })).kind).toBe('landed');
  expect([read(parent, 'out/report.md'), s.read('out/report.md')]).toEqual(['findings', undefined]);
  expect(await s.repository.snapshot(parent)).toBe(work.tree);
});
