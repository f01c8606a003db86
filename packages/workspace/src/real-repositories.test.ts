import fs from 'node:fs';
import { join } from 'node:path';
import { needsProgram } from '@cadre/testkit';
import { expect, test, vi } from 'vitest';
import { findCheckout } from './index.ts';
import { LINES, put, read, Scratch } from './scratch.test-support.ts';

async function land(s, edit, gate?) {
  const piece = await s.work('latest', edit, gate);
  expect(await s.submit(piece)).toMatchObject({ kind: 'landed' });
  await s.repository.worktrees.release(piece.id);
  return piece.work;
}

test("the user's HEAD, index, stash, reflog and branches stay, whatever hooks, locks and variables there are", async () => {
  const s = new Scratch({ 'shared.txt': LINES, 'staged.txt': 'old' });
  s.put({ 'staged.txt': 'stashed' });
  s.git('stash');
  s.put({ 'staged.txt': 'staged', 'intended.txt': 'soon' });
  s.git('add', 'staged.txt');
  s.git('add', '-N', 'intended.txt');
  s.git('update-index', '--split-index');
  s.put({ 'staged.txt': 'edited', 'shared.txt': LINES.replace('line 1;', 'mine;'), '.git/index.lock': '' });
  for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change', 'pre-commit']) {
    fs.writeFileSync(join(s.root, '.git/hooks', hook), `#!/bin/sh\ntouch ${s.top}/hooked\n`, { mode: 0o755 });
  }
  s.git('config', 'commit.gpgSign', 'true');
  s.git('config', 'user.useConfigOnly', 'true');
  for (const name of ['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_WORK_TREE', 'GIT_OBJECT_DIRECTORY'])
    vi.stubEnv(name, '/nowhere');
  vi.stubEnv('EDITOR', 'vi');
  const state = () => [
    s.read('.git/index'),
    s.read('.git/index.lock'),
    s.git('reflog', '--all'),
    s.git('branch', '-v'),
  ];
  const before = state();

  const work = await land(s, (directory) => {
    expect(['staged.txt', 'intended.txt'].map((path) => read(directory, path))).toEqual(['edited', 'soon']);
    put(directory, { 'shared.txt': read(directory, 'shared.txt').replace('line 20;', 'theirs;') });
  });
  await s.repository.pin('landed', 'a', work);
  expect(s.read('shared.txt')).toBe(LINES.replace('line 1;', 'mine;').replace('line 20;', 'theirs;'));
  expect(state()).toEqual(before);
  await expect(s.repository.branches.createWith('topic', [{ work, message: 'Edit' }])).rejects.toThrow(
    /failed to sign/,
  );
  s.git('config', 'commit.gpgSign', 'false');
  await s.repository.branches.createWith('topic', [{ work, message: 'Edit' }]);
  expect(read(s.top, 'hooked')).toBeUndefined();
});

test('any file name, binaries, modes and links land, are pinned and are undone', async () => {
  const names = ['-rf', ':(top)x', 'a b/*', 'new\nline', 'tab\t"quote"\\', 'é 漢', '__proto__', 'x'.repeat(255)];
  const latin1 = (directory) => Buffer.concat([Buffer.from(`${directory}/caf`), Buffer.of(0xe9)]);
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, n) => n));
  const s = new Scratch({ 'run.sh': 'echo', secret: 'old', 'was-file': 'x', 'was-folder/a/b': 'x' });
  fs.chmodSync(join(s.root, 'secret'), 0o600);
  const work = await land(s, (directory) => {
    put(directory, Object.fromEntries(names.map((name) => [name, name])));
    put(directory, { 'was-file': null, 'was-folder': null });
    put(directory, { secret: 'new', 'was-file/inner': 'y', 'was-folder': 'y' });
    fs.writeFileSync(latin1(directory), bytes);
    fs.chmodSync(join(directory, 'run.sh'), 0o755);
    fs.symlinkSync('nowhere', join(directory, 'link'));
  });
  const mode = (path) => fs.statSync(join(s.root, path)).mode & 0o777;
  expect(names.map(s.read)).toEqual(names);
  expect(fs.readFileSync(latin1(s.root))).toEqual(bytes);
  expect([mode('run.sh'), mode('secret'), fs.readlinkSync(join(s.root, 'link'))]).toEqual([0o755, 0o600, 'nowhere']);
  expect(await s.repository.snapshot()).toBe(work.tree);
  const pinned = await s.repository.pin('held', 'a', work);
  expect(s.git('diff-tree', '-r', pinned.work.base, pinned.work.tree).trim()).toBe(
    await s.ownGit('-c', 'core.quotePath=true', 'diff-tree', '-r', work.base, work.tree),
  );
  await s.undo('latest');
  expect(s.git('status', '--porcelain')).toBe('');
  expect(fs.readdirSync(s.root).sort()).toEqual(['.git', 'run.sh', 'secret', 'was-file', 'was-folder']);
});

test('files go through line-end and smudge filters, by the attributes that land with them', async () => {
  const s = new Scratch({ '.gitattributes': '*.bat text eol=crlf\n', 'a.bat': 'one\r\n' });
  for (const way of ['clean', 'smudge']) s.git('config', `filter.rot.${way}`, 'tr a-z n-za-m');
  await land(s, { 'a.bat': 'one\r\ntwo\r\n' });
  const work = await land(s, { '.gitattributes': '*.rot filter=rot\n*.bat text eol=crlf\n', 'a.rot': 'plain' });
  expect([s.read('a.bat'), s.read('a.rot')]).toEqual(['one\r\ntwo\r\n', 'plain']);
  expect(await s.ownGit('show', `${work.tree}:a.rot`)).toBe('cynva');
});

test("what a clean filter leaves out stays in the user's file, through a landing and its undo", async () => {
  const s = new Scratch({ '.gitattributes': '*.nb filter=strip\n', 'a.nb': LINES });
  s.git('config', 'filter.strip.clean', 'sed /^output/d');
  s.put({ 'a.nb': `${LINES}output: 42\n` });
  await land(s, { 'a.nb': `first\n${LINES}` });
  expect(s.read('a.nb')).toBe(`first\n${LINES}output: 42\n`);
  await s.undo('latest');
  const clash = await s.submit(await s.work('clash', { 'a.nb': `${LINES}last\n` }));
  expect([clash, s.read('a.nb')]).toEqual([
    { kind: 'blocked', reason: expect.stringMatching(/a\.nb.*filter/) },
    `${LINES}output: 42\n`,
  ]);
});

test('what a clean filter leaves out moves with its file, but never to where the filter would not apply', async () => {
  const s = new Scratch({ '.gitattributes': '*.nb filter=strip\n', 'a.nb': LINES });
  s.git('config', 'filter.strip.clean', 'sed /^output/d');
  s.put({ 'a.nb': `${LINES}output: 42\n` });
  const exposed = await s.submit(await s.work('exposed', { 'a.nb': null, 'a.txt': LINES }));
  expect(exposed).toEqual({ kind: 'blocked', reason: expect.stringMatching(/a\.nb.*a\.txt, which lacks that filter/) });
  await land(s, { 'a.nb': null, 'new/b.nb': `first\n${LINES}` });
  expect([s.read('a.nb'), s.read('new/b.nb')]).toEqual([undefined, `first\n${LINES}output: 42\n`]);
  await s.undo('latest');
  expect([s.read('a.nb'), s.read('new/b.nb')]).toEqual([`${LINES}output: 42\n`, undefined]);
});

test('an edit that a clean filter leaves out is named, and the next writer does not get it', async () => {
  const s = new Scratch({ '.gitattributes': '*.nb filter=strip\n', 'a.nb': LINES });
  s.git('config', 'filter.strip.clean', 'sed /^output/d');
  const base = await s.repository.snapshot();
  const worktree = await s.claim('a', base);
  put(worktree.directory, { 'a.nb': `${LINES}output: 42\n` });
  const notes = [expect.stringMatching(/did not land: a\.nb/)];
  expect(await worktree.result({ base }, ['a.nb'])).toMatchObject({ files: [], notes });
  await s.repository.worktrees.release('a');
  expect(read((await s.claim('b')).directory, 'a.nb')).toBe(LINES);
});

test('a submodule that is not checked out does not look deleted in a worktree', async () => {
  const s = new Scratch({ a: 'a' });
  s.init(join(s.top, 'library'), { b: 'b' });
  s.git('submodule', 'add', '../library', 'vendor/library');
  s.git('commit', '-m', 'Add a submodule');
  s.git('submodule', 'deinit', 'vendor/library');
  for (const key of ['cold', 'warm']) {
    expect(s.gitIn((await s.claim(key)).directory, 'status', '--short')).toBe('');
    await s.repository.worktrees.release(key);
  }
});

test("a landing keeps the line ends that the user's copy has, whatever git would check out", async () => {
  const s = new Scratch({ '.gitattributes': '* text=auto\n', 'dos.txt': 'one\r\n' });
  await land(s, (directory) => put(directory, { 'dos.txt': `${read(directory, 'dos.txt')}two\n` }));
  expect(s.read('dos.txt')).toBe('one\r\ntwo\r\n');
});

test.skipIf(!needsProgram('git-lfs', 'apt-get install git-lfs'))('LFS files are real on both sides', async () => {
  const s = new Scratch({});
  s.git('lfs', 'install', '--local');
  s.put({ '.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'old' });
  const work = await land(s, (at) => put(at, { 'a.bin': `${read(at, 'a.bin')}, new` }), s.gate('grep new a.bin'));
  expect([s.read('a.bin'), await s.ownGit('show', `${work.tree}:a.bin`)]).toEqual([
    'old, new',
    expect.stringMatching(/^version/),
  ]);
  expect(s.git('status', '--porcelain')).toBe('?? .gitattributes\n?? a.bin\n');
});

test('submodules and nested repositories are read, edited and held like other files', async () => {
  const s = new Scratch({});
  s.init(join(s.top, 'library'), { 'lib.txt': LINES, '.gitignore': 'cache\n' });
  for (const name of ['sub', 'unused']) s.git('submodule', 'add', '../library', name);
  s.git('commit', '-m', 'Add submodules');
  s.git('submodule', 'deinit', 'unused');
  s.init(join(s.root, 'nested'));
  s.put({ 'sub/lib.txt': LINES.replace('line 1;', 'mine;'), 'sub/cache': 'x', 'nested/a.txt': 'a' });
  const work = await land(s, (directory) => {
    expect(read(directory, 'sub/cache')).toBe('x');
    put(directory, {
      'sub/lib.txt': read(directory, 'sub/lib.txt').replace('line 20;', 'theirs;'),
      'nested/a.txt': 'b',
    });
    s.init(join(directory, 'cloned'), { 'c.txt': 'c' });
  });
  expect(s.read('sub/lib.txt')).toBe(LINES.replace('line 1;', 'mine;').replace('line 20;', 'theirs;'));
  expect(['nested/a.txt', 'cloned/c.txt'].map(s.read)).toEqual(['b', 'c']);
  expect(s.gitIn(join(s.root, 'sub'), 'status', '--porcelain')).toBe(' M lib.txt\n');
  expect(await s.repository.snapshot()).toBe(work.tree);
  const { ref } = await s.repository.pin('held', 'a', work);
  expect(s.git('show', '--name-status', '--format=', ref)).toBe('A\tcloned/c.txt\nM\tnested/a.txt\nM\tsub/lib.txt\n');
  expect(s.git('show', `${ref}:sub/lib.txt`)).toMatch(/theirs/);
  await s.undo('latest');
  expect(['sub/lib.txt', 'nested/a.txt'].map(s.read)).toEqual([LINES.replace('line 1;', 'mine;'), 'a']);
});

test('edits that assume-unchanged and skip-worktree hide are seen and kept', async () => {
  const s = new Scratch({ assumed: LINES, skipped: LINES });
  s.git('update-index', '--assume-unchanged', 'assumed');
  s.git('update-index', '--skip-worktree', 'skipped');
  s.put({ assumed: `mine\n${LINES}`, skipped: `mine\n${LINES}` });
  await land(s, (at) => put(at, { assumed: `${read(at, 'assumed')}theirs`, skipped: `${read(at, 'skipped')}theirs` }));
  expect(['assumed', 'skipped'].map(s.read)).toEqual([`mine\n${LINES}theirs`, `mine\n${LINES}theirs`]);
  expect(s.git('ls-files', '-v')).toBe('h assumed\nS skipped\n');
});

test('a sparse checkout stays sparse, and a branch keeps what it hides', async () => {
  const s = new Scratch({ 'in/a': 'a', 'out/b': 'b' });
  s.git('sparse-checkout', 'set', '--sparse-index', 'in');
  const work = await land(s, { 'in/a': 'new' }, s.gate('grep new in/a'));
  expect([s.git('status', '--porcelain'), s.read('out/b')]).toEqual([' M in/a\n', undefined]);
  await s.repository.branches.createWith('topic', [{ work, message: 'Edit' }]);
  expect(await s.filesOf('topic')).toEqual(['in/a', 'out/b']);
});

test('a repository with no commits yet', async () => {
  const s = new Scratch();
  s.put({ 'mine.txt': 'mine' });
  const work = await land(s, { 'a.txt': 'a' }, s.gate('test -f mine.txt'));
  await expect(s.repository.branches.createWith('main', [{ work, message: 'Add a' }])).rejects.toThrow(/taken/);
  await s.repository.branches.createWith('topic', [{ work, message: 'Add a' }]);
  expect([s.read('a.txt'), await s.filesOf('topic')]).toEqual(['a', ['a.txt']]);
  await s.undo('latest');
  expect([await s.filesOf('refs/cadre/landed/latest'), s.git('status', '--porcelain', '-b')]).toEqual([
    ['a.txt'],
    '## No commits yet on main\n?? mine.txt\n',
  ]);
});

test('a project in a subfolder of a linked worktree', async () => {
  const s = new Scratch({ 'app/a.txt': 'old' });
  const main = s.root;
  s.git('worktree', 'add', '-b', 'topic', '../linked');
  s.root = findCheckout(join(s.top, 'linked/app'));
  s.restart();
  const gate = { ...s.gate('grep new a.txt'), setup: { ...s.setup(), project: 'app' } };
  await land(s, { 'app/a.txt': 'new' }, gate);
  expect([s.root, s.read('app/a.txt'), read(main, 'app/a.txt')]).toEqual([join(s.top, 'linked'), 'new', 'old']);
  expect(findCheckout(s.top)).toBeUndefined();
});

test('nothing is written through a link or over a folder that git ignores, and the rest is taken back', async () => {
  const s = new Scratch({ '.gitignore': 'out\n*.log\n', 'a.txt': 'old', 'folder/a': 'a' });
  put(s.top, { 'elsewhere/report': 'mine' });
  const piece = await s.work('a', { 'a.txt': 'new', 'out/report': 'theirs' });
  fs.symlinkSync('../elsewhere', join(s.root, 'out'));
  s.put({ 'folder/my.log': 'mine' });
  const linked = await s.submit(piece);
  expect(linked).toEqual({ kind: 'blocked', reason: expect.stringMatching(/^out is in the way/) });
  const replaced = await s.work('b', (directory) => {
    put(directory, { folder: null });
    put(directory, { folder: 'a file now' });
  });
  expect((await s.submit(replaced)).reason).toMatch(/^The folder folder is in the way/);
  expect(['out/report', 'folder/my.log'].map(s.read)).toEqual(['mine', 'mine']);
  expect(s.git('status', '--porcelain')).toBe('');
});

test('a folder that is no repository has the same gate, diff and undo, and gets no .git', async () => {
  const s = new Scratch();
  s.put({ '.git': null, 'a.txt': 'old\n', 'node_modules/x/index.js': 'x' });
  s.restart();
  const work = await land(s, { 'a.txt': 'new\n' }, s.gate('grep new a.txt && test -f node_modules/x/index.js'));
  expect([await s.filesOf(work.tree), await s.repository.diff(work)]).toEqual([
    ['a.txt'],
    expect.stringContaining('-old\n+new'),
  ]);
  await s.undo('latest');
  expect([s.read('a.txt'), fs.readdirSync(s.root).sort()]).toEqual(['old\n', ['a.txt', 'node_modules']]);
});

test("an ignored file that a file tool wrote lands, merges with the user's edits and is undone without being deleted", async () => {
  const s = new Scratch({ '.gitignore': 'out/\n' });
  await land(s, { 'out/report': LINES });
  s.restart();
  const piece = await s.work('a', { 'out/report': `${LINES}theirs\n`, 'out/new': 'theirs\n' });
  s.put({ 'out/report': `mine\n${LINES}`, 'out/new': 'mine\n' });
  const verdict = await s.submit(piece);
  expect([verdict.files, s.read('out/new')]).toEqual([['out/new'], 'mine\n']);
  expect((await s.submit(await s.rework(piece, verdict.merged, { 'out/new': 'both\n' }))).kind).toBe('landed');
  expect(['out/report', 'out/new'].map(s.read)).toEqual([`mine\n${LINES}theirs\n`, 'both\n']);
  await s.undo('a');
  expect(['out/report', 'out/new'].map(s.read)).toEqual([`mine\n${LINES}`, 'mine\n']);
});

test('a writer that rewrites .gitignore lands and publishes no secrets or dependencies, and deletes nothing', async () => {
  const s = new Scratch({ '.gitignore': '.env\nnode_modules/\ndeps/\n' });
  s.put({ '.env': 'KEY=PRIVATE', 'node_modules/x/index.js': 'PRIVATE', 'notes.txt': 'PRIVATE' });
  const work = await land(s, async (directory, worktree) => {
    await worktree.prepare(s.setup('mkdir deps && touch deps/lib'), false, []);
    put(directory, { '.gitignore': 'notes.txt\n' });
  });
  expect(await s.repository.changedFiles(work)).toEqual(['.gitignore']);
  await s.repository.branches.createWith('topic', [{ work, message: 'Ignore less' }]);
  await s.undo('latest');
  expect(['.env', 'node_modules/x/index.js', 'notes.txt'].map(s.read)).toEqual(['KEY=PRIVATE', 'PRIVATE', 'PRIVATE']);
  expect(s.storedObjects()).not.toContain('PRIVATE');
});

test('a snapshot sees a same-size edit made at once, and survives git gc', async () => {
  const s = new Scratch({ a: '0' });
  for (const content of ['1', '2', '3']) {
    s.put({ a: content });
    expect(await s.ownGit('show', `${await s.repository.snapshot()}:a`)).toBe(content);
  }
  fs.utimesSync(join(s.root, 'a'), 1, 1);
  await s.repository.snapshot();
  s.git('gc', '--prune=now');
  expect(await s.ownGit('show', `${await s.repository.snapshot()}:a`)).toBe('3');
});
