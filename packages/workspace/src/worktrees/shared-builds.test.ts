import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { put, Scratch } from '../scratch.test-support.ts';

const BUILD_AND_TEST = '{ [ target/out -nt source.rs ] || cp source.rs target/out; } && grep good target/out';
const TAGS = { cargo: 'created by cargo', 'another tool': 'created by something else' };

/** Its `target` is shared with worktrees, as any folder with that tag is. */
async function openProject(tag: string, context) {
  const s = new Scratch({ '.gitignore': 'target\n', 'source.rs': 'good' });
  s.put({ 'target/CACHEDIR.TAG': tag, 'target/out': 'good' });
  await s.useSandbox();
  if (!s.sandbox.canLayer) context.skip();
  return s;
}

/** The user's build ends after all else that has happened so far. */
const build = (s: Scratch) =>
  execFileSync('sh', ['-c', 'touch target/then; until [ target/out -nt target/then ]; do touch target/out; done'], {
    cwd: s.root,
  });

/** The user builds just as each of the first few checks starts. */
function disturbedGate(s: Scratch, times: number, disturb = build, line = BUILD_AND_TEST) {
  const gate = s.gate(line);
  const run = (command) => {
    if (times-- > 0) disturb(s);
    return gate.setup.run(command);
  };
  return { ...gate, setup: { ...gate.setup, run } };
}

const hasSandbox = needsSandbox();

describe.skipIf(!hasSandbox)('while the user works in the checkout', () => {
  test('a writer does not test what they have built and taken back', async (context) => {
    const s = await openProject(TAGS.cargo, context);
    const worktree = await s.claim('writer');
    s.put({ 'source.rs': 'good', 'target/out': 'built from a stashed edit' });
    expect((await s.run(worktree, BUILD_AND_TEST)).exitCode).toBe(0);
  });

  test('a build tree below an ignored folder of any name is watched', async (context) => {
    const s = await openProject(TAGS.cargo, context);
    s.put({ '.gitignore': 'trees\n', 'trees/debug/CMakeCache.txt': ' '.repeat(9e6) });
    const worktree = await s.claim('writer');
    await worktree.builds.catchUp();
    s.put({ 'trees/debug/program': '' });
    expect(await worktree.builds.catchUp()).toBe(true);
  });

  test('a gate from under which they delete the build folder runs again', async (context) => {
    const s = await openProject(TAGS.cargo, context);
    const gate = s.gate('! grep bad source.rs');
    let runs = 0;
    const run = async (command) => {
      if (runs++ > 0) return gate.setup.run(command);
      rmSync(join(s.root, 'target'), { recursive: true });
      return { exitCode: 0, output: 'No tests were found', stdout: '', stderr: '', timedOut: false };
    };
    const piece = await s.work('a', { 'source.rs': 'bad' }, { ...gate, setup: { ...gate.setup, run } });
    expect((await s.submit(piece)).kind).toBe('red');
  });

  test('good work is not blamed for a dependency that they reinstall', async (context) => {
    const s = await openProject(TAGS.cargo, context);
    s.put({ '.gitignore': 'node_modules\ntarget\n' });
    const reinstall = () => s.put({ 'node_modules/a/index.js': s.read('node_modules/a/index.js') ? null : 'back' });
    s.put({ 'node_modules/a/index.js': 'there', 'node_modules/a/package.json': '{}' });
    const gate = disturbedGate(s, 2, reinstall, 'test -f node_modules/a/index.js');
    expect([(await s.submit(await s.work('a', { a: 'a' }, gate))).kind, s.gates.length]).toEqual(['landed', 1]);
  });
});

describe.skipIf(!hasSandbox).for(Object.entries(TAGS))('when the user builds with %s meanwhile', ([tool, tag]) => {
  test.for([true, false])('a writer still tests its own edits (confined: %s)', async (isConfined, context) => {
    const s = await openProject(tag, context);
    const worktree = await s.claim('writer');
    put(worktree.directory, { 'source.rs': 'bad' });
    build(s);
    expect((await s.run(worktree, BUILD_AND_TEST, isConfined)).exitCode).toBe(1);
  });

  test('so does a writer whose worktree has been filled again since', async (context) => {
    const s = await openProject(tag, context);
    const { work } = await s.work('writer', { 'source.rs': 'bad' });
    build(s);
    expect((await s.run(await s.claim('writer', work.tree), BUILD_AND_TEST)).exitCode).toBe(1);
  });

  test('the gate still fails broken work', async (context) => {
    const s = await openProject(tag, context);
    const verdict = await s.submit(await s.work('a', { 'source.rs': 'bad' }, disturbedGate(s, 1)));
    expect([verdict.kind, s.read('source.rs')]).toEqual(['red', 'good']);
  });

  test('a build that never rests lets good work land, and no other', async (context) => {
    const s = await openProject(tag, context);
    const verdict = await s.submit(await s.work('a', { 'source.rs': 'bad' }, disturbedGate(s, 100)));
    expect(verdict).toMatchObject(
      tool === 'cargo' ? { kind: 'red' } : { kind: 'blocked', reason: expect.stringMatching(/kept changing/) },
    );
    const good = await s.submit(await s.work('b', { 'source.rs': 'good enough' }, disturbedGate(s, 100)));
    expect(good.kind).toBe('landed');
  });
});
