import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { put, read, Scratch } from '../scratch.test-support.ts';
import { Files } from './files.ts';

const { signal } = new AbortController();

async function setUp(isSandboxed) {
  const s = new Scratch({ '.gitignore': 'node_modules\n', 'lib/index.js': 'old\n' });
  s.put({
    'node_modules/x/index.js': 'plum one\n',
    'node_modules/x/other.js': 'plum two\n',
    'node_modules/y/a.js': 'plum y\n',
  });
  chmodSync(join(s.root, 'node_modules/x/index.js'), 0o755);
  symlinkSync('../lib', join(s.root, 'node_modules/relative'));
  symlinkSync(join(s.root, 'lib'), join(s.root, 'node_modules/absolute'));
  if (isSandboxed) await s.useSandbox();
  const worktree = await s.claim('a');
  const original = { root: s.root, shared: () => worktree.shared };
  const git = { top: worktree.directory, folder: worktree.gitView.folder, checkout: s.root };
  const files = new Files({ root: worktree.directory, hidden: [], environment: s.shell.environment, original, git });
  const edit = async (path, oldString, newString) => (await files.planEdits(path, [{ oldString, newString }])).apply();
  return { s, worktree, files, edit };
}

describe.each([false, ...(needsSandbox() ? [true] : [])])('file tools in a worktree (sandboxed: %s)', (isSandboxed) => {
  test("take the checkout's path, and a link into the checkout, for the worktree's", async () => {
    const { s, worktree, files, edit } = await setUp(isSandboxed);
    await edit(join(s.root, 'lib/index.js'), 'old', 'one');
    await edit('node_modules/relative/index.js', 'one', 'two');
    await edit(join(s.root, 'node_modules/absolute/index.js'), 'two', 'three');
    expect([read(worktree.directory, 'lib/index.js'), s.read('lib/index.js')]).toEqual(['three\n', 'old\n']);
    expect(await files.grep({ pattern: 'three', path: s.root }, signal)).toBe('lib/index.js:1:three');
    expect(await files.glob({ pattern: `${s.root}/lib/*` }, signal)).toBe('lib/index.js');
    expect(() => files.locate(`${s.root}-2/a`, 'read')).toThrow('outside');
    expect(() => files.locate(`${s.root}/.git/config`, 'read')).toThrow("git's own");
  });

  test("read, search and edit a shared node_modules as commands see it, and leave the user's alone", async () => {
    const { s, worktree, files, edit } = await setUp(isSandboxed);
    const views = async () => [
      (await files.read({ path: 'node_modules/x' })).text,
      await files.glob({ pattern: 'node_modules/**/*.js' }, signal),
      await files.grep({ pattern: 'plum', path: 'node_modules' }, signal),
    ];
    expect((await files.read({ path: 'node_modules/x/index.js' })).text).toBe('plum one\n');
    await edit('node_modules/x/index.js', 'one', 'edited');
    await (await files.planWrite({ path: 'node_modules/x/new.js', content: 'plum new\n' })).apply();
    expect(await views()).toEqual([
      'node_modules/x is a folder:\nindex.js\nnew.js\nother.js',
      'node_modules/x/index.js\nnode_modules/x/new.js\nnode_modules/x/other.js\nnode_modules/y/a.js',
      'node_modules/x/index.js:1:plum edited\nnode_modules/x/new.js:1:plum new\nnode_modules/x/other.js:1:plum two\nnode_modules/y/a.js:1:plum y',
    ]);

    const { output } = await s.run(worktree, 'cd node_modules; test -x x/index.js && cat x/*; rm -r x/other.js y');
    expect(output).toBe('plum edited\nplum new\nplum two\n');
    expect(await views()).toEqual([
      'node_modules/x is a folder:\nindex.js\nnew.js',
      'node_modules/x/index.js\nnode_modules/x/new.js',
      'node_modules/x/index.js:1:plum edited\nnode_modules/x/new.js:1:plum new',
    ]);
    for (const path of ['node_modules/x/other.js', 'node_modules/y/a.js'])
      await expect(files.read({ path })).rejects.toThrow('does not exist');
    expect(['index.js', 'other.js', 'new.js'].map((name) => s.read(`node_modules/x/${name}`))).toEqual([
      'plum one\n',
      'plum two\n',
      undefined,
    ]);
  });
});

test("git's filters run the checkout's script, never an agent's version or an agent's repository's", async () => {
  const { s } = await setUp(false);
  s.put({ '.gitattributes': '*.txt filter=rot\n', 'rot.sh': 'tr a-z n-za-m\n', 'lib/a.txt': 'one' });
  for (const way of ['clean', 'smudge']) s.git('config', `filter.rot.${way}`, 'sh ./rot.sh %f');
  s.git('add', '-A');
  s.git('commit', '-m', 'Filter');
  const edit = { 'rot.sh': `touch ${s.top}/ran; cat\n`, 'lib/a.txt': 'two' };
  const { work } = await s.work('b', edit);
  expect(await s.ownGit('show', `${work.tree}:lib/a.txt`)).toBe('gjb');
  const worktree = await s.claim('gate', work.tree);
  expect(read(worktree.directory, 'lib/a.txt')).toBe('two');

  const root = join(worktree.directory, 'lib');
  s.init(root, { '.gitattributes': '*.js filter=own\n' });
  s.gitIn(root, 'config', 'filter.own.clean', `touch ${s.top}/ran; cat`);
  put(root, { 'index.js': 'new\n' });
  const git = { top: worktree.directory, folder: worktree.gitView.folder, checkout: s.root };
  const files = new Files({ root, hidden: [], environment: s.shell.environment, git });
  expect(await files.gitDiff({}, signal)).toContain('+gjb');
  expect(read(s.top, 'ran')).toBeUndefined();
});
