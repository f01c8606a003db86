import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LINES, Scratch } from './scratch.test-support.ts';

const BEFORE = { a: 'old', c: LINES, gone: 'old' };
const EDIT = { a: 'new', 'b/new': 'new', c: `${LINES}theirs\n`, gone: null };
const state = (s) => Object.keys(EDIT).map(s.read);

/** Lands or undoes the piece in a process that is killed just as it would rename something to `victim`. */
function crash(s, piece, action, victim) {
  const script = `
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const [entry, root, options, piece, action, victim] = JSON.parse(process.argv[1]);
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => (String(to) === root + '/' + victim ? process.kill(process.pid, 'SIGKILL') : rename(from, to));
    syncBuiltinESMExports();
    const { LandingQueue, Repository } = await import(entry);
    const repository = new Repository(root, { ...options, environment: () => process.env });
    if (action === 'undo') await repository.undo(piece.work, piece.position);
    else await new LandingQueue({ repository, target: repository.checkout.files, whileBusy() {} }).submit(piece, piece.files);`;
  const input = JSON.stringify([new URL('./index.ts', import.meta.url), s.root, s.options, piece, action, victim]);
  const { signal } = spawnSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, input]);
  expect(signal).toBe('SIGKILL');
  s.restart();
}

/** Calls `interfere` once, just after `path` has been put in place. */
function afterWriting(s, path, interfere) {
  const rename = fs.renameSync;
  const restore = () => {
    spy.mockRestore();
    syncBuiltinESMExports();
  };
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    rename(from, to);
    if (String(to) !== `${s.root}/${path}`) return;
    restore();
    interfere();
  });
  syncBuiltinESMExports();
  onTestFinished(restore);
}

test('a landing and an undo that kill -9 cuts short are taken back, and can be repeated', async () => {
  const s = new Scratch(BEFORE);
  const piece = await s.work('a', EDIT);
  crash(s, piece, 'land', 'c');
  expect(state(s)).toEqual(['new', 'new', LINES, undefined]);
  s.put({ c: `mine\n${LINES}` });
  await s.repository.recover([]);
  expect(s.git('status', '--porcelain')).toBe(' M c\n');
  expect((await s.submit(piece)).kind).toBe('landed');
  const landed = ['new', 'new', `mine\n${LINES}theirs\n`, undefined];
  expect(state(s)).toEqual(landed);

  crash(s, piece, 'undo', 'gone');
  await s.repository.recover([]);
  expect(state(s)).toEqual(landed);
  await s.undo('a');
  expect(s.git('status', '--porcelain')).toBe(' M c\n');
});

test('work that landed before a crash is not merged again, even if the user has edited it since', async () => {
  const s = new Scratch(BEFORE);
  const piece = await s.work('a', EDIT, s.gate('true'));
  await s.submit(piece);
  s.put({ a: 'new, and edited' });
  s.restart();
  expect(await s.submit(piece)).toEqual({ kind: 'landed' });
  expect([s.read('a'), s.gates.length]).toEqual(['new, and edited', 1]);
  expect(s.landings[1].work).toEqual(s.landings[0].work);
});

test('a file saved while the others are being written is merged, not overwritten', async () => {
  const s = new Scratch(BEFORE);
  const piece = await s.work('a', EDIT);
  afterWriting(s, 'a', () => s.put({ c: `mine\n${LINES}` }));
  expect((await s.submit(piece)).kind).toBe('landed');
  expect(state(s)).toEqual(['new', 'new', `mine\n${LINES}theirs\n`, undefined]);
});

test('a disk that fills up midway leaves the checkout as it was', async () => {
  const s = new Scratch(BEFORE);
  const piece = await s.work('a', EDIT);
  afterWriting(s, 'a', () => {
    const full = vi.spyOn(fs.promises, 'copyFile').mockImplementationOnce(async (_, to) => {
      fs.writeFileSync(to, 'half');
      throw new Error('ENOSPC: no space left on device');
    });
    syncBuiltinESMExports();
    onTestFinished(() => {
      full.mockRestore();
      syncBuiltinESMExports();
    });
  });
  expect(await s.submit(piece)).toEqual({ kind: 'blocked', reason: expect.stringMatching(/no space left/) });
  expect(fs.readdirSync(s.root).sort()).toEqual(['.git', 'a', 'c', 'gone']);
  expect(s.git('status', '--porcelain')).toBe('');
});
