import { needsSandbox } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { type Edit, Scratch } from '../scratch.test-support.ts';

/** Its products are not named after their sources, and `needs` says which of them the tests use. */
const BUILD = 'mkdir -p dist; for name in $(cat src/*); do touch dist/$name; done';
const TEST = 'for name in $(cat needs); do ls dist/$name || exit 1; done';

const hasSandbox = needsSandbox();

describe.each([
  { folder: 'copied', isLarge: false, isSandboxed: false },
  { folder: 'cloned', isLarge: true, isSandboxed: false },
  { folder: 'an overlay', isLarge: true, isSandboxed: true },
])('with old output that is $folder', ({ isLarge, isSandboxed }) => {
  const it = test.skipIf(isSandboxed && !hasSandbox);

  async function open(line: string) {
    const s = new Scratch({
      '.gitignore': 'dist\n',
      'src/a': 'one\n',
      'src/b': 'two\n',
      needs: 'one two',
      'build.sh': BUILD,
    });
    s.put({ 'dist/one': '', 'dist/two': '', ...(isLarge && { 'dist/CACHEDIR.TAG': '' }) });
    if (isSandboxed) await s.useSandbox();
    let pieces = 0;
    return { s, submit: async (edit: Edit) => s.submit(await s.work(`piece-${++pieces}`, edit, s.gate(line))) };
  }

  it('work that removes what the tests need, or builds elsewhere, is red and says why', async () => {
    const { submit } = await open(`sh build.sh; ${TEST}`);
    const red = { kind: 'red', gate: { checks: [{ hint: expect.stringContaining('delete dist first') }] } };
    expect(await submit({ 'src/b': null })).toMatchObject(red);
    expect(await submit({ 'build.sh': BUILD.replaceAll('dist', 'dist/new') })).toMatchObject(red);
  });

  it('later work cannot lean on what a landing left over, until its source is back', async () => {
    const { s, submit } = await open(`sh build.sh; ${TEST}`);
    expect((await submit({ 'src/b': null, needs: 'one' })).kind).toBe('landed');
    const red = { kind: 'red', gate: { checks: [{ hint: expect.stringContaining('It ran without dist/') }] } };
    expect(await submit({ needs: 'one two' })).toMatchObject(red);
    expect((await submit({ needs: 'one two', 'src/c': 'two\n' })).kind).toBe('landed');
    expect(s.read('dist/two')).toBe('');
  });

  it('output that the checks neither make nor need stays for later work', async () => {
    const { submit } = await open(TEST);
    expect((await submit({ 'src/b': null, needs: '' })).kind).toBe('landed');
    expect((await submit({ needs: 'one' })).kind).toBe('landed');
  });

  it('a check that needs the output excuses no other', async () => {
    const { s } = await open('true');
    const gate = s.gate('test -f dist/one', `sh build.sh; ${TEST}`);
    const checks = [{ status: 'passed' }, { status: 'failed' }];
    expect(await s.submit(await s.work('a', { 'src/b': null }, gate))).toMatchObject({ kind: 'red', gate: { checks } });
  });

  it('work that did not land leaves nothing over', async () => {
    const { s, submit } = await open(`[ -d dist ] || sh build.sh; ${TEST}`);
    const tried = await s.work('a', { 'src/b': null, needs: 'one' }, s.gate(`[ -d dist ] || sh build.sh; ${TEST}`));
    expect((await s.submit({ ...tried, verifyOnly: true })).kind).toBe('green');
    expect((await submit({ 'notes.txt': '' })).kind).toBe('landed');
  });

  it('checks that do not build still pass work that removes a file', async () => {
    const { submit } = await open(TEST);
    expect((await submit({ 'build.sh': null })).kind).toBe('landed');
    expect((await submit({ needs: 'two' })).kind).toBe('landed');
  });
});

test('work that removes a page is gated without the site that was built from it', async () => {
  const s = new Scratch({ '.gitignore': 'dist\n', 'page.md': '' });
  s.put({ 'dist/index.html': '' });
  const gate = s.gate('mkdir -p dist; cp page.md dist/index.html; ls dist/index.html');
  expect((await s.submit(await s.work('a', { 'page.md': null }, gate))).kind).toBe('red');
});

test('an ignored file among the sources of a folder named like output is no output', async () => {
  const s = new Scratch({ '.gitignore': 'keys.js\n', 'lib/a.js': '', old: '' });
  s.put({ 'lib/keys.js': '' });
  const piece = await s.work('a', { old: null, needs: '' }, s.gate('[ ! -e needs ] || [ -e lib/keys.js ]'));
  expect((await s.submit(piece)).kind).toBe('landed');
});
