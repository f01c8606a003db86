import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { needsProgram } from '@cadre/testkit';
import { expect, test } from 'vitest';
import { LINES, put, read, Scratch } from './scratch.test-support.ts';

/** Lets the writer's edit meet the user's, and returns a function that answers the conflict. */
async function clash(s, writer, user) {
  const piece = await s.work('a', writer);
  s.put(user);
  const { kind, files, merged } = await s.queue.submit(piece);
  expect(kind).toBe('conflict');
  const answer = async (edit) => {
    const directory = await s.repository.worktrees.claim('a', merged.tree, merged.base);
    if (typeof edit === 'function') edit(directory);
    else put(directory, edit);
    return s.queue.submit({ ...piece, work: { ...merged, tree: await s.repository.snapshot(directory) } });
  };
  return { files, answer };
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
  expect((await s.queue.submit({ id: 'a', group: 'later', work: moved.merged })).kind).toBe('conflict');
  expect(s.read('a.txt')).toBe('user\n');
  expect((await answer({ 'a.txt': 'both\n' })).kind).toBe('landed');
  expect(s.read('a.txt')).toBe('both\n');
});

test('files that only quote markers land, even after a conflict in them', async () => {
  const quote = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n';
  const s = new Scratch({ 'guide.md': `${quote}${LINES}base\n` });
  const writer = { 'guide.md': `${quote}${LINES}writer\n`, 'new.md': quote };
  const { answer } = await clash(s, writer, { 'guide.md': `${quote}${LINES}user\n` });
  expect((await answer({ 'guide.md': `${quote}${LINES}both\n` })).kind).toBe('landed');
  expect(s.read('new.md')).toBe(quote);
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

test.skipIf(!needsProgram('git-lfs', 'apt-get install git-lfs'))('LFS cannot hide markers', async () => {
  const s = new Scratch({});
  s.git('lfs', 'install', '--local');
  s.put({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'a.bin': 'base' });
  const { answer } = await clash(s, { 'a.bin': 'writer' }, { 'a.bin': 'user' });
  expect((await answer((directory) => put(directory, { 'a.bin': read(directory, 'a.bin') }))).kind).toBe('conflict');
  expect((await answer({ 'a.bin': 'both' })).kind).toBe('landed');
  expect(s.read('a.bin')).toBe('both');
});
