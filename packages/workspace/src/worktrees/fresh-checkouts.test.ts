import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLOCK_TICK_MS } from '../disk/entries.ts';
import { put, read, Scratch } from '../scratch.test-support.ts';

const KEYS = ['a', 'b', 'c'];

/** The checkout is copied only if none of its files is as new as the copying. */
async function settledSnapshot(s: Scratch) {
  const from = Date.now() + CLOCK_TICK_MS;
  await expect.poll(() => Date.now() > from).toBe(true);
  await s.repository.snapshot();
  return s.repository.snapshot();
}

describe.runIf(process.platform === 'linux').each([
  { source: 'the checkout', since: {}, batch: 'a\n' },
  { source: 'git', since: { later: 'later' }, batch: 'a\r\n' },
])('worktrees that are made at once from $source', ({ since, batch }) => {
  test('hold the same files, share none, and see their own edits', async () => {
    const odd = [`${'folder/'.repeat(30)}file`, 'é\n', '--help', 'back\\n', ' spaced ', '*'];
    const s = new Scratch({
      '.gitattributes': '*.bat eol=crlf\n',
      'a.bat': 'a\n',
      z: 'z',
      ...Object.fromEntries(odd.map((name) => [name, name])),
    });
    fs.writeFileSync(join(s.root, 'tool'), '', { mode: 0o500 });
    fs.writeFileSync(join(s.root, 'text'), '', { mode: 0o454 });
    fs.symlinkSync('/nowhere', join(s.root, 'link'));
    fs.linkSync(join(s.root, 'z'), join(s.root, 'twin'));
    const base = await settledSnapshot(s);
    s.put(since);
    for (const { directory, files } of await Promise.all(KEYS.map((key) => s.claim(key, base)))) {
      expect([read(directory, 'a.bat'), read(directory, 'z'), await files.index.edits()]).toEqual([batch, 'z', []]);
      expect(odd.map((name) => read(directory, name))).toEqual(odd);
      expect(['tool', 'text'].map((name) => fs.statSync(join(directory, name)).mode & 0o700)).toEqual([0o700, 0o600]);
      put(directory, { z: 'x' });
      expect(await s.repository.changedFiles({ base, tree: await files.snapshot() })).toEqual(['z']);
      expect(s.gitIn(directory, 'rev-parse', '--absolute-git-dir')).toContain(basename(directory));
    }
    expect(s.read('z')).toBe('z');
  });

  test('see a copy that keeps its date', async () => {
    const s = new Scratch({ one: '1', two: '2' });
    const base = await settledSnapshot(s);
    s.put(since);
    const copyIn = async (key: string) => {
      const { directory, files } = await s.claim(key, base);
      execFileSync('cp', ['-p', 'one', 'two'], { cwd: directory });
      return s.repository.changedFiles({ base, tree: await files.snapshot() });
    };
    expect(await Promise.all(KEYS.map(copyIn))).toEqual([['two'], ['two'], ['two']]);
  });
});

test.each([{ a: 'x' }, { a: null }])(
  'a new worktree holds its tree, though the user has since made it %j',
  async (edit) => {
    const s = new Scratch({ a: 'a', b: 'b' });
    const base = await settledSnapshot(s);
    s.put(edit);
    const { directory, files } = await s.claim('a', base);
    expect([read(directory, 'a'), await files.snapshot()]).toEqual(['a', base]);
  },
);

test('a new worktree does not get an edit that the user makes and takes back while it is copied', async () => {
  const s = new Scratch({ a: 'a', b: 'b' });
  const base = await settledSnapshot(s);
  s.put({ a: 'x' });
  // Git is next asked for the checkout's edits once its files have been read.
  s.wrapGit(`case "$*" in *diff-files*) printf a >${s.root}/a;; esac`);
  const { directory } = await s.claim('a', base);
  expect(read(directory, 'a')).toBe('a');
});
