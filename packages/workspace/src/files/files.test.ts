import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scratch } from '../commands/scratch.test-support.ts';
import { replace } from './edit.ts';
import { Files } from './files.ts';

function setUp(contents = {}) {
  const world = scratch(contents);
  const at = (path) => join(world.project, path);
  const files = new Files({ root: world.project, hidden: [at('data')], environment: () => world.env });
  return { ...world, at, files, bytes: (path) => readFileSync(at(path), 'latin1') };
}

describe('locating', () => {
  test('refuses what is outside, hidden or protected, by any route', () => {
    const { files, root, at } = setUp({ '.git/config': '', 'data/config.yaml': '' });
    const links = { out: root, dangling: join(root, 'new'), git: '.git', agents: '.claude/agents', loop: 'loop' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
    const unreadable = ['../x', `${root}/project2/x`, '~/x', 'out/x', 'dangling', 'loop', 'a\0b', 'data/config.yaml'];
    const refused = expect.objectContaining({ code: 'invalid-input' });
    for (const path of [...unreadable, 'git/config', 'a/.GIT/x']) {
      expect(() => files.locate(path, 'read'), path).toThrow(refused);
    }
    for (const path of ['.cadre/config.yaml', 'a/.Claude/x', 'a/.MCP.json', 'agents/new.md']) {
      expect(() => files.locate(path, 'write'), path).toThrow(refused);
      expect(files.locate(path, 'read').sensitive).toBe(false);
    }
    expect(files.locate('out/project/..a/.gitignore', 'write').relative).toBe('..a/.gitignore');
  });

  test('knows secrets by the given or the real name', () => {
    const { files, at } = setUp({ '.env': '' });
    symlinkSync('.env', at('notes'));
    const isSensitive = (path) => files.locate(path, 'read').sensitive;
    expect(['notes', 'a/.env.local', 'prod.env', 'tls.KEY', 'id_ed25519'].filter((it) => !isSensitive(it))).toEqual([]);
    expect(['.env.example', 'env.ts', 'id_rsa.pub', 'key.ts', '.environment'].filter(isSensitive)).toEqual([]);
  });
});

describe('reading', () => {
  test('gives the same lines however the file was saved', async () => {
    const { files } = setUp({ plain: 'é\nb\nc', windows: '\uFEFFé\r\nb\r\nc' });
    for (const path of ['plain', 'windows']) {
      expect((await files.read({ path })).text).toBe('é\nb\nc');
      expect((await files.read({ path, offset: 2, limit: 1 })).text).toBe('b\n[Lines 2-2. Use offset 3 for more.]');
      await expect(files.read({ path, offset: 4 })).rejects.toThrow('ends at line 3');
    }
  });

  test('following its advice gives all of a long file', async () => {
    const content = Array.from({ length: 30_000 }, (_, line) => `línea ${line}\n`).join('');
    const { files } = setUp({ long: content });
    let seen = '';
    for (let offset = 1; offset; ) {
      const [text, next] = (await files.read({ path: 'long', offset })).text.split(/\[Lines.*offset (\d+).*/);
      expect(text.length).toBeLessThan(100_000);
      seen += text;
      offset = Number(next);
    }
    expect(seen).toBe(content);
  });

  test('answers clearly for what is not ordinary text', async () => {
    const { files, at } = setUp({ empty: '', image: Buffer.from([1, 0]), huge: 'x'.repeat(1e5), 'a/b/c': '' });
    truncateSync(at('huge'), 3e9);
    execFileSync('mkfifo', [at('pipe')]);
    const answers = { empty: 'is empty', image: 'binary', huge: 'goes on', a: 'folder:\nb/', pipe: 'is a pipe' };
    for (const [path, answer] of Object.entries({ ...answers, gone: 'does not exist', 'empty/x': 'through a file' })) {
      expect(
        await files.read({ path }).then(
          ({ text }) => text,
          (error) => error.message,
        ),
      ).toContain(answer);
    }
  });
});

describe('changing', () => {
  test('nothing happens until apply, and holds tells which side of it a crash fell', async () => {
    const { files, bytes, at, put } = setUp();
    const change = await files.planWrite({ path: 'a/b.txt', content: 'new\r\n' });
    put(`a/.cadre-${change.fingerprint.slice(0, 16)}.tmp`, 'ne');
    expect([await files.holds('a/b.txt', change.fingerprint), readdirSync(at('a'))]).toEqual([false, []]);
    await change.apply();
    expect([await files.holds('a/b.txt', change.fingerprint), bytes('a/b.txt')]).toEqual([true, 'new\r\n']);
    expect(readdirSync(at('a'))).toEqual(['b.txt']);
  });

  test('a write keeps line ends, the mark, the mode and links', async () => {
    const { files, bytes, at } = setUp({ script: '\uFEFFa\r\nb\r\n' });
    chmodSync(at('script'), 0o751);
    symlinkSync('script', at('link'));
    await (await files.planWrite({ path: 'link', content: 'c\nd\n' })).apply();
    expect([bytes('script'), statSync(at('script')).mode & 0o777]).toEqual(['\xEF\xBB\xBFc\r\nd\r\n', 0o751]);
  });

  test.each([
    ['a\r\nb\r\n', 'a\nb', 'x\ny\nb', 'x\r\ny\r\nb\r\n'],
    ['a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
    ['a\r\nb\nc\r\nd\n', 'a\nb\nc', 'a\nb\nnew\nc', 'a\r\nb\nnew\nc\r\nd\n'],
    ['a\r\nb\r\n', 'b', 'b\nc', 'a\r\nb\r\nc\r\n'],
    ['a\r\nb\r\n', '\nb', '', 'a\r\n'],
    ['caf\xE9 a', ' a', ' $& $1 $$', 'caf\xE9 $& $1 $$'],
  ])('an edit of %j', async (before, oldString, newString, after) => {
    const { files, bytes } = setUp({ file: Buffer.from(before, 'latin1') });
    await (await files.planEdits('file', [{ oldString, newString }])).apply();
    expect(bytes('file')).toBe(after);
  });

  test('an edit is the same edit whatever the line ends, and touches no other byte', () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units) });
    const gap = text('a', '\n', '\r\n', '\xFF');
    const property = fc.property(gap, gap, gap, fc.constantFrom('\n', '\r\n'), (a, b, c, end) => {
      const before = Buffer.from(`${a}<${end}>${b}<\r\n>${c}`, 'latin1');
      const { after, count } = replace(before, { oldString: '<\n>', newString: '[\n]', replaceAll: true }, 'file');
      expect([after.toString('latin1'), count]).toEqual([`${a}[${end}]${b}[\r\n]${c}`, 2]);
    });
    fc.assert(property, { seed: 1 });
  });

  test('an edit that cannot be made says what to do', async () => {
    const { files } = setUp({ file: '\tone\naaa', image: Buffer.from([0, 97]) });
    for (const [path, oldString, advice] of [
      ['file', 'aa', 'replaceAll'],
      ['file', 'two', 'copy the text exactly'],
      ['file', '  one', 'spaces or tabs'],
      ['file', '', 'write_file'],
      ['gone', 'a', 'write_file'],
      ['image', 'a', 'binary'],
      ['.', 'a', 'folder'],
    ]) {
      await expect(files.planEdits(path, [{ oldString, newString: 'x' }])).rejects.toThrow(advice);
    }
  });

  test('what someone saved since the plan is not overwritten', async () => {
    const { files, put, bytes } = setUp({ file: 'a' });
    const change = await files.planEdits('file', [{ oldString: 'a', newString: 'b' }]);
    put('file', 'mine');
    await expect(change.apply()).rejects.toThrow('Read it and try again');
    expect(bytes('file')).toBe('mine');
  });
});
