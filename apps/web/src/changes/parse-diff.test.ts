import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parseDiff } from './parse-diff.ts';

test('each line of a diff has the number that it has in its file, even if it looks like a part of a diff', () => {
  const lookalikes = ['a', 'b', '', '-- a/x', '++ b/x', '@@ -1 +1 @@', 'diff --git a/x b/x', '\\ No newline', ' c'];
  const file = fc.array(fc.constantFrom(...lookalikes), { maxLength: 30, size: 'max' });
  const textOf = (lines) => lines.map((line) => `${line}\n`).join('');
  const property = fc.property(file, file, (old, now) => {
    fc.pre(textOf(old) !== textOf(now));
    const options = { context: 1, headerOptions: FILE_HEADERS_ONLY };
    const patch = createTwoFilesPatch('a/f', 'b/f', textOf(old), textOf(now), undefined, undefined, options);
    const [{ lines, added, removed }, ...others] = parseDiff(`diff --git a/f b/f\n${patch}`);
    expect([others, added - removed]).toEqual([[], now.length - old.length]);
    for (const { kind, text, before, after } of lines) {
      if (kind === 'same' || kind === 'removed') expect(old[before - 1]).toBe(text);
      if (kind === 'same' || kind === 'added') expect(now[after - 1]).toBe(text);
    }
  });
  fc.assert(property, { seed: 5 });
});

test("git's diffs are read whatever the file's name or kind", () => {
  const cwd = mkdtempSync(join(tmpdir(), 'cadre-diff-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = (...args) =>
    execFileSync('git', args, { cwd, env: { PATH: process.env.PATH, HOME: cwd }, encoding: 'utf8' });
  const put = (name, content) => writeFileSync(join(cwd, name), content);
  git('init', '-q');
  mkdirSync(join(cwd, 'unix b'));
  put('my "notes" é.sql', 'one\r\n-- two\r\nthree\r\n');
  put('gone.txt', 'bye\n');
  put('old name.txt', 'kept\nas\nit\nis\n');
  put('run.sh', 'true\n');
  put('unix b/to dos', 'a\nb\n');
  git('add', '-A');
  const base = git('write-tree').trim();
  put('my "notes" é.sql', 'one\r\n++ two\r\nthree');
  put('empty', '');
  put('unix b/to dos', 'a\r\nb\r\n');
  put('logo.png', Buffer.from([0, 1, 2]));
  rmSync(join(cwd, 'gone.txt'));
  renameSync(join(cwd, 'old name.txt'), join(cwd, 'new name.txt'));
  chmodSync(join(cwd, 'run.sh'), 0o755);
  git('add', '-A');

  const files = parseDiff(git('diff', '--cached', '-M', base));

  expect(files.map(({ path, remarks, added, removed }) => [path, remarks.join(), added, removed])).toEqual([
    ['empty', 'New', 0, 0],
    ['gone.txt', 'Deleted', 0, 1],
    ['logo.png', 'New,Binary', 0, 0],
    ['my "notes" é.sql', '', 2, 2],
    ['new name.txt', 'Renamed from old name.txt', 0, 0],
    ['run.sh', 'Mode 100644 → 100755', 0, 0],
    ['unix b/to dos', 'Line ends LF → CRLF', 2, 2],
  ]);
  expect(files[3].lines.slice(1)).toEqual([
    { kind: 'same', text: 'one', before: 1, after: 1 },
    { kind: 'removed', text: '-- two', before: 2 },
    { kind: 'removed', text: 'three', before: 3 },
    { kind: 'added', text: '++ two', after: 2 },
    { kind: 'added', text: 'three', after: 3 },
    { kind: 'note', text: 'No newline at end of file' },
  ]);
});
