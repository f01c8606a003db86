import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { expect, test, vi } from 'vitest';
import { command, LINES, read, Scratch } from '../scratch.test-support.ts';

const kinds = (verdicts) => verdicts.map(({ kind }) => kind);
const ownFiles = (s, ids, gate) => Promise.all([...ids].map((id) => s.work(id, { [`${id}.txt`]: id }, gate)));

test('work ready together lands with one run of the gate, and a green tree is not gated twice', async () => {
  const s = new Scratch({});
  const pieces = await ownFiles(s, 'abcd', s.gate('test "$CI" = 1'));
  expect(await s.submit({ ...pieces[0], verifyOnly: true })).toMatchObject({
    kind: 'green',
    gate: { status: 'green' },
  });
  expect(s.read('a.txt')).toBeUndefined();
  expect(await s.submit(pieces[0])).toEqual({ kind: 'landed' });
  expect(kinds(await s.submitAll(pieces.slice(1)))).toEqual(['landed', 'landed', 'landed']);
  expect(s.gates.map(({ pieceIds }) => pieceIds)).toEqual([['a'], ['b', 'c', 'd']]);
  expect(s.git('status', '--porcelain')).toBe('?? a.txt\n?? b.txt\n?? c.txt\n?? d.txt\n');
});

test('where there is room the halves of a red batch are gated at once, and no tree twice', async () => {
  const s = new Scratch({ 'README.md': '' });
  const gate = s.gate('! ls a.txt');
  const [trees, underWay] = [[] as string[], [] as number[]];
  let running = 0;
  const venue = {
    hasRoomFor: async () => true,
    async gate(job) {
      trees.push((await s.filesOf(job.tree)).map((name) => name[0]).join(''));
      underWay.push(++running);
      // The first half can end only if the second has begun.
      if (trees.includes('Rab')) await expect.poll(() => trees).toContain('Rcd');
      return gate.venue.gate(job).finally(() => running--);
    },
  };
  const verdicts = await s.submitAll(await ownFiles(s, 'abcd', { ...gate, venue }));
  expect(kinds(verdicts)).toEqual(['red', 'landed', 'landed', 'landed']);
  expect([Math.max(...underWay) > 1, new Set(trees).size]).toEqual([true, trees.length]);
});

test('a red batch is bisected, and the red work comes back on what has landed', async () => {
  const s = new Scratch({});
  const verdicts = await s.submitAll(await ownFiles(s, 'abcd', s.gate('! ls b.txt')));
  expect(kinds(verdicts)).toEqual(['landed', 'red', 'landed', 'landed']);
  expect(verdicts[1]).toMatchObject({ baseline: undefined, gate: { checks: [{ output: 'b.txt\nExit code 1.' }] } });
  expect(await s.filesOf(verdicts[1].merged.tree)).toEqual(['a.txt', 'b.txt', 'c.txt', 'd.txt']);
  expect(s.read('b.txt')).toBeUndefined();
});

test('work that needs a later piece of its batch lands after it', async () => {
  const s = new Scratch({});
  const gate = s.gate('test ! -f b.txt && { test ! -f a.txt || test -f c.txt; }');
  expect(kinds(await s.submitAll(await ownFiles(s, 'abc', gate)))).toEqual(['landed', 'red', 'landed']);
});

const BOTH_OR_NEITHER = 'test "$(ls a.txt c.txt | wc -l)" != 1 && test ! -f b.txt';

test('red work of one batch that is green together lands, without the piece that is just red', async () => {
  const s = new Scratch({});
  const verdicts = await s.submitAll(await ownFiles(s, 'abc', s.gate(BOTH_OR_NEITHER)));
  expect(kinds(verdicts)).toEqual(['landed', 'red', 'landed']);
});

test('red work lands together with a held sibling, unless that is discarded meanwhile', async () => {
  const s = new Scratch({});
  const [a, b, c] = await ownFiles(s, 'abc', s.gate(BOTH_OR_NEITHER));
  s.unlanded = [a];
  s.duringGate = () => {
    if (s.gates.length === 2) s.unlanded = [];
  };
  expect((await s.submit(c)).kind).toBe('red');
  s.unlanded = [b, a, c];
  expect((await s.submit(c)).kind).toBe('landed');
  expect(s.landings).toMatchObject([
    { piece: c, isAlong: false },
    { piece: a, isAlong: true },
  ]);
  expect(['a.txt', 'b.txt', 'c.txt'].map(s.read)).toEqual(['a', undefined, 'c']);
});

const ALL_THREE_OR_NONE = 'case $(ls a.txt c.txt d.txt | wc -l) in 0|3) test ! -f b.txt;; *) false;; esac';

test('three pieces that are green only together land, beside a red one of their batch', async () => {
  const s = new Scratch({});
  const verdicts = await s.submitAll(await ownFiles(s, 'abcd', s.gate(ALL_THREE_OR_NONE)));
  expect(kinds(verdicts)).toEqual(['landed', 'red', 'landed', 'landed']);
});

test('the last of three pieces that are green only together brings the held ones, but not an unrelated red one', async () => {
  const s = new Scratch({});
  const [a, b, c, d] = await ownFiles(s, 'abcd', s.gate(ALL_THREE_OR_NONE));
  for (const piece of [a, b, c]) {
    expect((await s.submit(piece)).kind).toBe('red');
    s.unlanded.push({ ...piece, isHeld: true });
  }
  expect((await s.submit(d)).kind).toBe('landed');
  expect(s.git('status', '--porcelain')).toBe('?? a.txt\n?? c.txt\n?? d.txt\n');
});

test('on a checkout that is red already work is told so, and a mend lands whatever shares its batch', async () => {
  const s = new Scratch({ broken: '' });
  const gate = s.gate('test ! -f broken && test ! -f b.txt');
  const pieces = await ownFiles(s, 'ab', gate);
  const redAlready = { kind: 'red', baseline: { status: 'red' } };
  expect(await s.submitAll(pieces)).toMatchObject([redAlready, redAlready]);
  expect(await s.submitAll([...pieces, await s.work('mend', { broken: null }, gate)])).toMatchObject([
    { kind: 'landed' },
    { kind: 'red', baseline: undefined },
    { kind: 'landed' },
  ]);
  expect(s.git('status', '--porcelain')).toBe(' D broken\n?? a.txt\n');
});

test('a gate that passes only in the checkout is reported as that, not as failing already', async () => {
  const s = new Scratch({});
  const [a] = await ownFiles(s, 'a', s.gate('test -d .git'));
  expect(await s.submit(a)).toMatchObject({ kind: 'blocked', reason: expect.stringMatching(/pass in the checkout/) });
});

test.each(needsSandbox() ? [false, true] : [false])(
  'a red check that rewrites files leaves the checkout’s alone (sandboxed: %s)',
  async (isSandboxed) => {
    const s = new Scratch({ '.gitignore': '.cache\n', 'mine.txt': 'mine' });
    s.put({ '.cache/old': '' });
    if (isSandboxed) s.sandbox = { allowHosts: [], allowWrite: [], passEnv: [], canLayer: false };
    const [a] = await ownFiles(s, 'a', s.gate('echo tidied > mine.txt; touch .cache/new && test -d .git'));
    expect([(await s.submit(a)).kind, s.read('mine.txt')]).toEqual([isSandboxed ? 'blocked' : 'red', 'mine']);
  },
);

test('work that changes the gate must pass it as it was, unless the user insists', async () => {
  const s = new Scratch({ 'check.sh': 'test ! -f bad\n' });
  const gate = s.gate('sh check.sh');
  const stricter = await s.work('stricter', { 'check.sh': 'test ! -f bad && test ! -f worse\n' }, gate);
  expect((await s.submit(stricter)).kind).toBe('landed');
  const weaker = await s.work('weaker', { 'check.sh': 'true\n', bad: '' }, gate);
  expect(await s.submitAll([weaker, ...(await ownFiles(s, 'a', gate))])).toMatchObject([
    { kind: 'blocked', reason: expect.stringContaining('check.sh'), gate: { redefined: ['check.sh'] } },
    { kind: 'landed' },
  ]);
  expect(s.read('bad')).toBeUndefined();
  expect((await s.submit({ ...weaker, isUsers: true, mayRedefine: true })).kind).toBe('landed');
});

test('work that changes the gate and passes the former one is green, and the file is named', async () => {
  const s = new Scratch({ 'check.sh': 'test ! -f bad\n' });
  const piece = await s.work('other', { 'check.sh': 'true\n' }, s.gate('sh check.sh'));
  expect(await s.submit({ ...piece, verifyOnly: true })).toMatchObject({
    kind: 'green',
    gate: { altered: ['check.sh'] },
  });
});

test('a gate that is saved while the former one runs is the one that counts', async () => {
  const s = new Scratch({});
  let gate = s.gate('true');
  s.duringGate = () => {
    gate = s.gate('true', 'test ! -f a.txt');
  };
  const [a] = await ownFiles(s, 'a');
  expect([(await s.submit({ ...a, gate: async () => gate })).kind, s.read('a.txt')]).toEqual(['red', undefined]);
});

test('work that conflicts only with a red piece of its batch lands', async () => {
  const s = new Scratch({ 'name.txt': 'base\n' });
  const gate = s.gate('! grep bad name.txt');
  const pieces = [await s.work('a', { 'name.txt': 'bad\n' }, gate), await s.work('b', { 'name.txt': 'good\n' }, gate)];
  expect(kinds(await s.submitAll(pieces))).toEqual(['conflict', 'landed']);
  expect(s.read('name.txt')).toBe('good\n');
});

test('an edit saved during the gate is kept, and gated only if it touches the landed files', async () => {
  const s = new Scratch({ 'shared.txt': LINES });
  s.duringGate = () => s.put({ 'notes.txt': 'mine' });
  await s.submit(await s.work('a', { 'a.txt': 'a' }, s.gate('true')));
  expect([s.gates.length, s.read('notes.txt'), s.read('a.txt')]).toEqual([1, 'mine', 'a']);

  const piece = await s.work('b', { 'shared.txt': LINES.replace('line 20;', 'from b;') }, s.gate('true'));
  s.duringGate = () => s.put({ 'shared.txt': LINES.replace('line 1;', 'mine 1;') });
  await s.submit(piece);
  expect(s.read('shared.txt')).toBe(LINES.replace('line 1;', 'mine 1;').replace('line 20;', 'from b;'));
  expect(s.gates).toHaveLength(3);
});

test('a pull during the gate has it run again, and a commit of what was there does not', async () => {
  const s = new Scratch({ 'needed.txt': 'x' });
  const gate = s.gate('test -f needed.txt');
  s.put({ 'mine.txt': 'mine' });
  s.duringGate = () => {
    s.git('add', 'mine.txt');
    s.git('commit', '--allow-empty', '-m', 'Mine');
    s.duringGate = () => undefined;
  };
  expect([(await s.submit(await s.work('a', { 'a.txt': 'a' }, gate))).kind, s.gates.length]).toEqual(['landed', 1]);

  s.duringGate = () => {
    s.git('rm', 'needed.txt');
    s.git('commit', '-m', 'Theirs');
    s.duringGate = () => undefined;
  };
  expect((await s.submit(await s.work('b', { 'b.txt': 'b' }, gate))).kind).toBe('red');
});

test('so does a stash, and a pull that mends what was red; a saved edit that git has looked at does not', async () => {
  const s = new Scratch({ 'kept.txt': 'x' });
  const once = (act: () => void) => {
    s.duringGate = () => {
      s.duringGate = () => undefined;
      act();
    };
  };
  const land = async (id: string, line: string) => (await s.submit(await s.work(id, { [id]: id }, s.gate(line)))).kind;
  once(() => {
    s.put({ 'kept.txt': 'saved' });
    s.git('add', 'kept.txt');
  });
  expect([await land('a', 'true'), s.gates.length]).toEqual(['landed', 1]);
  once(() => s.git('stash'));
  expect(await land('b', 'grep saved kept.txt')).toBe('red');
  once(() => {
    s.put({ 'mend.txt': '' });
    s.git('add', 'mend.txt');
    s.git('commit', '-m', 'Mend');
  });
  expect(await land('c', 'test -f mend.txt')).toBe('landed');
  // As after `git pull --autostash`, the pulled file has an uncommitted edit too.
  once(() => {
    s.put({ 'mend.txt': 'pulled' });
    s.git('commit', '-am', 'Pulled');
    s.put({ 'mend.txt': 'pulled, and mine' });
  });
  expect(await land('d', '! grep pulled mend.txt')).toBe('red');
});

test('work is blocked by a switch of branch, even during the gate, and by a merge or bisect', async () => {
  const s = new Scratch({});
  const [a] = await ownFiles(s, 'a', s.gate('true'));
  s.duringGate = () => s.git('switch', '-c', 'other');
  const switched = { kind: 'blocked', reason: expect.stringMatching(/main to other/) };
  expect(await s.submit(a)).toEqual(switched);
  expect(await s.submit(a)).toEqual(switched);
  s.git('switch', 'main');
  s.git('bisect', 'start');
  expect((await s.submit(a)).reason).toMatch(/bisect is under way/);
  s.git('bisect', 'reset');
  expect(s.read('a.txt')).toBeUndefined();
  s.git('commit', '--allow-empty', '-m', 'A commit is no switch');
  expect((await s.submit(a)).kind).toBe('landed');
});

test('a failed setup goes back to the work that broke it, and blocks work that found it broken', async () => {
  const s = new Scratch({ 'deps.lock': 'good' });
  const gate = { ...s.gate('true'), setup: s.setup('grep good deps.lock || { echo no such package; exit 1; }') };
  const pieces = [await s.work('a', { 'deps.lock': 'bad' }, gate), await s.work('b', { 'b.txt': 'b' }, gate)];
  expect(await s.submitAll(pieces)).toMatchObject([
    { kind: 'red', gate: { status: 'setup-failed' } },
    { kind: 'landed' },
  ]);
  s.put({ 'deps.lock': 'bad' });
  expect(await s.submit(await s.work('c', { 'c.txt': 'c' }, gate))).toMatchObject({
    kind: 'blocked',
    reason: expect.stringMatching(/setup failed.*no such package/s),
  });
});

test('a piece whose objects are gone does not hold its batch', async () => {
  const s = new Scratch({});
  const [a, b] = await ownFiles(s, 'ab');
  a.work.tree = '1'.repeat(40);
  expect(kinds(await s.submitAll([a, b]))).toEqual(['blocked', 'landed']);
});

test('a stopped piece leaves at once; its gate ends unless another piece needs it', async () => {
  const s = new Scratch({});
  const started = join(s.top, 'started');
  const [a, b, c] = await ownFiles(s, 'abc', s.gate(`if test -f a.txt; then touch ${started}; sleep 600; fi`));
  const stop = new AbortController();
  const stopped = s.submit({ ...a, signal: stop.signal });
  await vi.waitFor(() => expect(existsSync(started)).toBe(true), 20_000);
  stop.abort(new Error('Stopped'));
  await expect(stopped).rejects.toThrow('Stopped');

  const later = new AbortController();
  s.duringGate = () => later.abort(new Error('Stopped too'));
  const both = await Promise.allSettled([s.submit({ ...b, signal: later.signal }), s.submit(c)]);
  expect(both).toMatchObject([{ status: 'rejected' }, { value: { kind: 'landed' } }]);
  expect(['a.txt', 'b.txt', 'c.txt'].map(s.read)).toEqual([undefined, undefined, 'c']);
});

test('work lands after its worktree is gone, and only once the directory is free', async () => {
  const s = new Scratch({});
  const [a, b] = await ownFiles(s, 'ab', s.gate('true'));
  const busy = new EventEmitter();
  void s.repository.checkout.files.turns.add(() => once(busy, 'done'));
  const first = s.submit(a);
  await s.repository.worktrees.releaseAllBut([]);
  const second = s.submit(b);
  expect(s.read('a.txt')).toBeUndefined();
  busy.emit('done');
  expect(await first.then(() => s.read('a.txt'))).toBe('a');
  expect([(await second).kind, s.gates.length]).toEqual(['landed', 1]);
});

test('a green tree is remembered until its request ends, and a check for other paths is skipped', async () => {
  const s = new Scratch({});
  const [a] = await ownFiles(s, 'a', s.gate('pwd', command('false', { paths: ['web/**'] })));
  const verify = () => s.submit({ ...a, verifyOnly: true });
  expect((await verify()).gate.checks).toMatchObject([{ output: `${s.root}\n` }, { status: 'skipped' }]);
  await verify();
  expect(s.gates).toHaveLength(1);
  s.queue.forgetGroup('request');
  await verify();
  expect(s.gates).toHaveLength(2);
});

test("a child's work lands in its parent's worktree, ignored files included", async () => {
  const s = new Scratch({ '.gitignore': 'out/\n' });
  const parent = await s.claim('parent');
  const base = await parent.files.snapshot();
  const child = await s.rework(
    { id: 'child', group: 'request' },
    { base, tree: base },
    { 'out/report.md': 'findings' },
  );
  expect((await s.queueFor(parent.files).submit(child, child.files)).kind).toBe('landed');
  expect([read(parent.directory, 'out/report.md'), s.read('out/report.md')]).toEqual(['findings', undefined]);
  expect((await parent.result({ base }, child.files)).work).toEqual(child.work);
});
