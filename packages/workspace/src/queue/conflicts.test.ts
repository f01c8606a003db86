import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { needsProgram } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { LINES, put, read, Scratch } from '../scratch.test-support.ts';

/** Lets the writer's edit meet the user's, and returns a function that answers the conflict. */
async function clash(s, writer, user) {
  const piece = await s.work('a', writer);
  s.put(user);
  const { kind, files, merged } = await s.submit(piece);
  expect(kind).toBe('conflict');
  const answer = async (edit) => s.submit(await s.rework(piece, merged, edit));
  return { files, answer, piece, merged };
}

test('markers never land: left, half removed, or moved to another file', async () => {
  const s = new Scratch({ 'a.txt': 'base\n' });
  const { files, answer } = await clash(s, { 'a.txt': 'writer\n' }, { 'a.txt': 'user\n' });
  expect(files).toEqual(['a.txt']);
  const untouched = await answer((directory) => {
    expect(read(directory, 'a.txt')).toMatch(/^<{7} checkout.*\nuser\n={7}\nwriter\n>{7} work.*\n$/);
    expect(s.gitIn(directory, 'status', '--porcelain')).toBe(' M a.txt\n');
  });
  expect(untouched).toMatchObject({ kind: 'conflict', files: ['a.txt'] });
  expect((await answer({ 'a.txt': 'user\n=======\nwriter\n' })).kind).toBe('conflict');
  const moved = await answer((directory) => renameSync(join(directory, 'a.txt'), join(directory, 'b.txt')));
  expect(moved.files).toEqual(['b.txt']);
  expect((await s.submit({ id: 'a', group: 'later', work: moved.merged, files: ['a.txt', 'b.txt'] })).kind).toBe(
    'conflict',
  );
  expect(s.read('a.txt')).toBe('user\n');
  expect((await answer({ 'a.txt': 'both\n' })).kind).toBe('landed');
  expect(s.read('a.txt')).toBe('both\n');
});

const QUOTE = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n';

test('a file that quoted markers already lands, after a conflict in it and under another name', async () => {
  const s = new Scratch({ 'guide.md': `${QUOTE}${LINES}base\n` });
  const { answer } = await clash(
    s,
    { 'guide.md': `${QUOTE}${LINES}writer\n` },
    { 'guide.md': `${QUOTE}${LINES}user\n` },
  );
  expect((await answer({ 'guide.md': `${QUOTE}${LINES}both\n` })).kind).toBe('landed');
  const moved = await s.work('b', {
    'guide.md': null,
    'moved.md': `${QUOTE}${LINES}both\n`,
    'title.md': 'Heading\n=======\n',
  });
  expect((await s.submit(moved)).kind).toBe('landed');
});

test("markers that a writer's own git command left do not land until they are resolved", async () => {
  const s = new Scratch({ 'a.txt': 'base\n' });
  s.put({ 'a.txt': 'stashed\n' });
  s.git('stash');
  s.put({ 'a.txt': 'committed\n' });
  s.git('commit', '-am', 'Edit');
  const piece = await s.work('a', (_, worktree) => s.run(worktree, 'git stash pop'));
  const verdict = await s.submit(piece);
  expect([verdict.kind, verdict.files, s.read('a.txt')]).toEqual(['conflict', ['a.txt'], 'committed\n']);
  const answer = async (edit) => (await s.submit(await s.rework(piece, verdict.merged, edit))).kind;
  expect(await answer({})).toBe('conflict');
  expect(await answer({ 'a.txt': 'committed\n=======\nstashed\n' })).toBe('conflict');
  expect(await answer({ 'a.txt': 'both\n' })).toBe('landed');
});

test("work that began during the user's merge lands in it, whether it resolves their conflict or leaves it", async () => {
  const s = new Scratch({ a: 'base\n', b: `base\n${LINES}` });
  s.git('switch', '-c', 'topic');
  s.put({ a: 'topic\n', b: `topic\n${LINES}` });
  s.git('commit', '-am', 'Topic');
  s.git('switch', 'main');
  s.put({ a: 'main\n', b: `main\n${LINES}` });
  s.git('commit', '-am', 'Main');
  expect(() => s.git('merge', 'topic')).toThrow();
  const index = s.read('.git/index');
  const piece = await s.work('a', (directory) => {
    expect(s.gitIn(directory, 'status')).toBe(s.git('--no-optional-locks', 'status'));
    put(directory, { a: 'both\n', b: `${read(directory, 'b')}more\n` });
  });
  expect(await s.submit(piece)).toEqual({ kind: 'landed' });
  expect([s.read('a'), s.read('b'), s.read('.git/index')]).toEqual([
    'both\n',
    expect.stringMatching(/^<{7}.*more\n$/s),
    index,
  ]);
});

test('twenty writers who add a line to one file all land, with one conflict each', async () => {
  const s = new Scratch({ list: '' });
  const ids = Array.from({ length: 20 }, (_, n) => `writer-${n}`);
  const pieces = await Promise.all(ids.map((id) => s.work(id, { list: `${id}\n` })));
  const resolve = (directory) => put(directory, { list: read(directory, 'list').replace(/^[<=>]{7}.*\n/gm, '') });
  const conflictsOf = async (piece) => {
    const { kind, merged } = await s.submit(piece);
    if (kind === 'conflict') return 1 + (await conflictsOf(await s.rework(piece, merged, resolve)));
    expect(kind).toBe('landed');
    return 0;
  };
  expect(await Promise.all(pieces.map(conflictsOf))).toEqual([0, ...Array(19).fill(1)]);
  expect(s.read('list').trim().split('\n').sort()).toEqual(ids.toSorted());
});

test('a writer that resolves a conflict holds up only other writers on those files, until it is withdrawn', async () => {
  const s = new Scratch({ shared: `base\n${LINES}` });
  await clash(s, { shared: `writer\n${LINES}` }, { shared: `user\n${LINES}` });
  const waiting = s.submit(await s.work('waits', { shared: `user\n${LINES}last\n` }));
  await s.submit(await s.work('elsewhere', { other: 'x' }));
  await s.submit({ ...(await s.work('by-hand', { shared: `by hand\n${LINES}` })), isUsers: true });
  s.queue.withdraw('a');
  await waiting;
  expect(s.landings.map(({ piece }) => piece.id)).toEqual(['elsewhere', 'by-hand', 'waits']);
  expect(s.read('shared')).toBe(`by hand\n${LINES}last\n`);
});

test('markers are found in a file with CRLF', async () => {
  const s = new Scratch({ 'a.txt': 'base\r\n' });
  const { answer } = await clash(s, { 'a.txt': 'writer\r\n' }, { 'a.txt': 'user\r\n' });
  expect((await answer({ 'a.txt': 'user\r\n=======\r\nwriter\r\n' })).kind).toBe('conflict');
  expect((await answer({ 'a.txt': 'both\r\n' })).kind).toBe('landed');
});

test.each([
  ['binary', { x: '\0writer' }, { x: '\0user' }, () => ({ x: '\0both' })],
  ['modify/delete', { x: `${LINES}writer` }, { x: null }, () => ({ x: null })],
  ['delete/modify', { x: null }, { x: `${LINES}user` }, () => ({ x: null })],
  ['file/directory', { y: 'writer' }, { 'y/z': 'user' }, ([moved]) => ({ [moved]: null, 'y/w': 'writer' })],
  ['rename/rename', { x: null, writer: LINES }, { x: null, user: LINES }, () => ({ writer: null })],
])('a %s conflict stands until the writer changes something about it', async (_, writer, user, resolution) => {
  const s = new Scratch({ x: LINES });
  const { files, answer } = await clash(s, writer, user);
  expect((await answer({ unrelated: 'edit' })).kind).toBe('conflict');
  expect((await answer(resolution(files))).kind).toBe('landed');
});

describe.each([
  ['binary', { x: '\0writer' }, { x: '\0user' }, 'x', '\0user'],
  ['modify/delete', { x: `${LINES}writer` }, { x: null }, 'x', `${LINES}writer`],
  ['delete/modify', { x: null }, { x: `${LINES}user` }, 'x', `${LINES}user`],
  ['delete/rename', { x: null }, { x: null, y: LINES }, 'y', LINES],
  ['rename/rename', { x: null, writer: LINES }, { x: null, user: LINES }, 'writer', LINES],
])('a %s conflict', (_, writer, user, path, kept) => {
  const companion = `${path}~conflict`;
  const names = (s) => readdirSync(s.root).filter((name) => name.includes('~'));

  test('stands in work that is pinned, also with nothing else in it or an edited companion', async () => {
    const s = new Scratch({ x: LINES });
    const { piece, merged } = await clash(s, writer, user);
    for (const edit of [{}, { [companion]: 'edited' }]) {
      const untouched = await s.rework(piece, merged, edit);
      expect(untouched.files).toContain(companion);
      const { work } = await s.repository.pin('held', 'a', untouched.work);
      expect((await s.submit({ ...untouched, work })).kind).toBe('conflict');
    }
    expect(names(s)).toEqual([]);
  });

  test('is accepted as it is by deleting its companion', async () => {
    const s = new Scratch({ x: LINES });
    const { answer } = await clash(s, writer, user);
    expect((await answer({ [companion]: null, other: '' })).kind).toBe('landed');
    expect([s.read(path), names(s)]).toEqual([kept, []]);
  });

  test('is resolved by changing the file, and its companion does not land', async () => {
    const s = new Scratch({ x: LINES });
    const { answer } = await clash(s, writer, user);
    expect((await answer({ [path]: 'chosen' })).kind).toBe('landed');
    expect([s.read(path), names(s)]).toEqual(['chosen', []]);
  });
});

test('a conflict with no markers stands while the other side goes on changing the file', async () => {
  const s = new Scratch({ x: '\0base' });
  const { piece, answer } = await clash(s, { x: '\0writer' }, { x: '\0user' });
  s.put({ x: '\0user again' });
  const { merged } = await answer({});
  expect((await s.submit(await s.rework(piece, merged, {}))).kind).toBe('conflict');
  const own = await s.rework(piece, merged, (top) => renameSync(join(top, 'x~conflict'), join(top, 'x')));
  expect([own.files, (await s.submit(own)).kind, s.read('x')]).toEqual([['x'], 'landed', '\0writer']);
});

test.skipIf(!needsProgram('git-lfs', 'apt-get install git-lfs'))('LFS cannot hide markers', async () => {
  const s = new Scratch({});
  s.git('lfs', 'install', '--local');
  s.put({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'a.bin': 'base' });
  const { answer } = await clash(s, { 'a.bin': 'writer' }, { 'a.bin': 'user' });
  expect((await answer((directory) => put(directory, { 'a.bin': read(directory, 'a.bin') }))).kind).toBe('conflict');
  expect((await answer({ 'a.bin': 'both' })).kind).toBe('landed');
  expect(s.read('a.bin')).toBe('both');
});

test('edits merge, and conflicts are found, in a repository of SHA-256 objects', async () => {
  const s = new Scratch();
  s.put({ '.git': null, 'a.txt': LINES });
  s.git('init', '--object-format=sha256', '-b', 'main');
  s.git('add', '-A');
  s.git('commit', '-m', 'Start');
  s.restart();
  const edits = [`first\n${LINES}`, `${LINES}last\n`, `${LINES}other\n`];
  const pieces = await Promise.all(edits.map((text, at) => s.work(`w${at}`, { 'a.txt': text })));
  expect((await s.submitAll(pieces)).map(({ kind }) => kind)).toEqual(['landed', 'landed', 'conflict']);
  expect(s.read('a.txt')).toBe(`first\n${LINES}last\n`);
  expect(await s.repository.checkout.git.text(['fsck', '--strict', '--no-dangling'])).toBe('');
});
