import { existsSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { deniedPaths } from '../commands/rules.ts';
import { scratch } from '../commands/scratch.test-support.ts';
import { Files } from './files.ts';

const { signal } = new AbortController();
const SECRETS = { '.env': 'plum 1', 'data/config.yaml': 'plum 2', 'vault/a.txt': 'plum 3' };

function setUp(contents = {}, folder = '.') {
  const world = scratch(contents);
  const root = join(world.project, folder);
  return {
    ...world,
    files: new Files({
      root,
      hidden: [join(root, 'data')],
      deniedGlobs: deniedPaths(['read_*(./vault/**)']),
      environment: () => world.env,
    }),
  };
}

describe('searching', () => {
  const project = {
    ...SECRETS,
    '.gitignore': 'dist\n',
    'dist/a.ts': 'plum',
    '.ci/b.ts': '',
    'src/a.ts': 'x\r\nplum\r\n',
  };

  test.each([true, false])('grep leaves out secrets and ignored files (in git: %s)', async (inGit) => {
    const { files, commit, root, put } = setUp(project);
    put('../outside', 'plum');
    put('../.gitignore', '*');
    symlinkSync(root, join(root, 'project/link'));
    if (inGit) commit();
    expect(await files.grep({ pattern: 'plum$' }, signal)).toBe('src/a.ts:2:plum');
    expect(await files.grep({ pattern: 'plum \\d|repositoryformat', glob: '*' }, signal)).toBe('No matches.');
    expect(await files.grep({ pattern: 'plum', glob: 'src/*.ts' }, signal)).toBe('src/a.ts:2:plum');
    for (const path of ['vault', 'vault/a.txt'])
      expect(await files.grep({ pattern: 'plum', path }, signal)).toBe('No matches.');
    expect(await files.grep({ pattern: 'plum', path: '.env' }, signal)).toBe('.env:1:plum 1');
    await expect(files.grep({ pattern: 'plum', path: 'link' }, signal)).rejects.toThrow('outside');
  });

  test('grep takes a pattern as text, bounds its answer, and stops when told', async () => {
    const { files } = setUp({ '-a': '--files\n', many: `${'y'.repeat(5000)}\n`.repeat(1000) });
    expect(await files.grep({ pattern: '--files', path: '-a' }, signal)).toBe('-a:1:--files');
    const many = await files.grep({ pattern: 'y' }, signal);
    expect([many.length < 100_000, many]).toEqual([true, expect.stringContaining('Narrow')]);
    await expect(files.grep({ pattern: '(' }, signal)).rejects.toThrow('unclosed group');
    await expect(files.grep({ pattern: 'y' }, AbortSignal.abort(new Error('stopped')))).rejects.toThrow('stopped');
  });

  test('glob and find list paths', async () => {
    const { files, root } = setUp({ ...project, 'app/[id]/src.tsx': '' });
    const glob = (pattern) => files.glob({ pattern }, signal);
    expect(await glob('*.ts')).toBe('.ci/b.ts\nsrc/a.ts');
    expect(await glob(`${root}/project/dist/**`)).toBe('dist/a.ts');
    expect(await glob('app/[id]/*.{ts,tsx}')).toBe('app/[id]/src.tsx');
    for (const pattern of ['**/*.{yaml,txt}', 'gone/*', './*.ts']) expect(await glob(pattern)).toBe('No files match.');
    await expect(glob('../*')).rejects.toThrow('outside');
    expect(await files.find('SRC', 2)).toEqual(['app/[id]/src.tsx', 'src/a.ts']);
  });
});

describe('git', () => {
  test('a diff shows work and no secret, even one that was renamed', async () => {
    const { files, commit, put, git } = setUp({ ...SECRETS, 'a.txt': 'old\n', 'tls.key': 'plum\n'.repeat(9) });
    commit();
    for (const path of Object.keys(SECRETS)) put(path, 'plum changed');
    git('mv', 'tls.key', 'b.key');
    put('a.txt', 'new\n');
    put('fresh.txt', '');
    const diff = await files.gitDiff({}, signal);
    expect(diff).toMatch(/-old\n\+new\n.*secrets.*\.env.*untracked.*fresh\.txt/s);
    expect(diff + (await files.gitDiff({ path: '.env' }, signal))).not.toContain('plum');
  });

  test('revisions are commits and nothing else', async () => {
    const { files, commit, put, git, root } = setUp(SECRETS);
    commit();
    put('a.txt', 'a\n');
    commit();
    expect(await files.gitDiff({ base: 'HEAD~1...main' }, signal)).toContain('+a');
    expect(await files.gitLog({ range: 'HEAD~1..' }, signal)).toMatch(/^\w+ \d{4}-\d\d-\d\d Test: Save$/);
    for (const text of [`--output=${root}/x`, '-p', 'HEAD:.env', git('rev-parse', 'HEAD:.env').trim(), 'nope']) {
      await expect(files.gitDiff({ base: text, path: 'a.txt' }, signal)).rejects.toThrow(
        /not a commit|expected commit/,
      );
      await expect(files.gitLog({ range: text }, signal)).rejects.toThrow(/not a commit|expected commit/);
    }
  });

  test('reading writes no index and starts no configured program', async () => {
    const { files, commit, put, git, project } = setUp({ a: 'a', b: 'b', '.gitattributes': '* diff=text' });
    commit();
    for (const key of ['core.fsmonitor', 'diff.external', 'diff.text.textconv']) git('config', key, 'touch ran;:');
    const index = readFileSync(join(project, '.git/index'));
    put('a', 'changed');
    utimesSync(join(project, 'b'), 1, 1);
    expect(await files.gitStatus(signal)).toBe('## main\n M a');
    expect(await files.gitDiff({}, signal)).toContain('+changed');
    expect([existsSync(join(project, 'ran')), readFileSync(join(project, '.git/index'))]).toEqual([false, index]);
  });

  test('a workspace in a subfolder sees only itself', async () => {
    const { files, commit, put } = setUp({ 'app/a': 'a', other: 'a' }, 'app');
    commit();
    put('other', 'b');
    commit();
    for (const path of ['app/a', 'other']) put(path, 'c');
    expect(await files.gitStatus(signal)).toBe('## main\n M a');
    expect(await files.gitDiff({}, signal)).toMatch(/^diff --git a\/a b\/a\n(?!.*other)/s);
    expect((await files.gitLog({}, signal)).split('\n')).toHaveLength(1);
  });

  test('no repository, and no commit yet', async () => {
    const { files, git } = setUp({ a: 'a\n' });
    await expect(files.gitDiff({}, signal)).rejects.toThrow('not a git repository');
    git('init');
    git('add', 'a');
    expect(await files.gitDiff({}, signal)).toContain('+a');
    expect(await files.gitLog({}, signal)).toBe('No commits.');
  });
});
