import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Change } from '@cadre/protocol';
import { describe, expect, test } from 'vitest';
import { unpack } from './releases/archive.ts';
import { readEverything } from './releases/read-everything.ts';
import { SCENES, type Scene, type SceneName } from './releases/scenes.ts';
import { type Script, say, write } from './support/script.ts';
import { openWorld, type World } from './support/world.ts';

const RELEASES = join(import.meta.dirname, 'releases');
const DROPPED_FIELDS = ['isolated', 'unfinished'];

const stepsOf = (world: World, agent: string) => world.calls(agent).map(({ step }) => step);
const linesOf = (world: World, log: string) => world.file(`../user/${log}`)?.trim().split('\n') ?? [];
const changesOf = async (world: World) => (await world.json<{ changes: Change[] }>('changes')).changes;
const summaryOf = (changes: Pick<Change, 'agent' | 'status' | 'files'>[]) =>
  changes.map(({ agent, status, files }) => `${agent} ${status} ${files.join(' ')}`).sort();

async function idOf(world: World, agent: string) {
  return (await changesOf(world)).find((change) => change.agent === agent)?.id ?? 'none';
}

/** The lines that the agent's work adds and removes, as `changes show` prints them. */
async function diffOf(world: World, agent: string) {
  return (await world.cadre('changes', 'show', await idOf(world, agent))).stdout.match(/^[+-](?![+-]).*/gm);
}

/** The checkout holds the user's own files and `work`, and nothing has been staged or committed. */
function expectCheckout(world: World, work: Record<string, string>) {
  const paths = world.git('ls-files', '-z', '--cached', '--others').split('\0').filter(Boolean);
  expect(Object.fromEntries(paths.map((path) => [path, world.file(path)]))).toEqual({
    'README.md': expect.any(String),
    ...SCENES.landed.files,
    ...SCENES.landed.uncommitted,
    ...work,
  });
  expect([world.git('log', '--format=%s'), world.git('diff', '--cached')]).toEqual(['Begin\n', '']);
}

describe.each(readdirSync(RELEASES).filter((name) => /^\d/.test(name)))('a home from %s', (release) => {
  async function openScene(name: SceneName, script: Script = {}) {
    const scene: Scene = SCENES[name];
    const world = await openWorld({ ...scene, git: false, script: { ...scene.script, ...script } });
    unpack(join(RELEASES, release, `${name}.tar.gz`), world);
    return world;
  }

  test('opens whole, and takes new work', async () => {
    const kept = (name: string) => gunzipSync(readFileSync(join(RELEASES, release, name)));
    const world = await openWorld();
    writeFileSync(join(world.home, 'cadre.db'), kept('cadre.db.gz'));
    const server = await world.serve();
    const said = JSON.parse(kept('api.json.gz').toString(), (key, value) =>
      DROPPED_FIELDS.includes(key) ? undefined : value,
    );
    expect(await readEverything(server.api)).toMatchObject(said);
    await server.settled(await server.begin('When do I release?'));
    expect(world.calls('lead')[0]?.latest).toMatch(/on Thursdays/);
  });

  test('shows and undoes work that landed from a worktree or was made in the checkout', async () => {
    const world = await openScene('landed');
    expect(summaryOf(await changesOf(world))).toEqual(['a landed a.txt', 'b landed b.txt', 'lead landed list.txt']);
    expect(await diffOf(world, 'a')).toEqual(['+from a']);
    expect(await diffOf(world, 'b')).toEqual(['+from b']);
    expect(await diffOf(world, 'lead')).toEqual(['-one', '+one two']);
    for (const agent of ['lead', 'a'])
      expect(await world.cadre('changes', 'undo', await idOf(world, agent))).toMatchObject({ code: 0 });
    expect(summaryOf(await changesOf(world))).toEqual(['a undone a.txt', 'b landed b.txt', 'lead undone list.txt']);
    expectCheckout(world, { 'b.txt': 'from b\n' });
  });

  test('shows held work, and lands it without bringing back the user’s files as they were', async () => {
    const world = await openScene('held');
    expect(summaryOf(await changesOf(world))).toEqual(['a held a.txt list.txt']);
    expect(await diffOf(world, 'a')).toEqual(['+bad', '-one', '+one two']);
    world.put('notes.md', 'Written since.\n');
    expect(await world.cadre('changes', 'land')).toMatchObject({ code: 1 });
    expectCheckout(world, { 'notes.md': 'Written since.\n' });
    world.configure({ agent: { verifyCommands: ['test -f a.txt'] } });
    expect(await world.cadre('changes', 'land')).toMatchObject({ code: 0 });
    expectCheckout(world, { 'notes.md': 'Written since.\n', 'a.txt': 'bad\n', 'list.txt': 'one two\n' });
    expect(world.git('for-each-ref', 'refs/cadre/held')).toBe('');
  });

  test('has held work retried by its writer, who goes on from it', async () => {
    const world = await openScene('held');
    const { status, changes } = await world.json('changes', 'retry', '--yes');
    expect([status, summaryOf(changes), stepsOf(world, 'a')]).toEqual([
      'completed',
      ['a landed a.txt list.txt'],
      [3, 4],
    ]);
    expectCheckout(world, { 'a.txt': 'good\n', 'list.txt': 'one two\n' });
  });

  test('keeps work waiting for review until the user lands it', async () => {
    const world = await openScene('review');
    expect(await world.json('resume')).toMatchObject({ status: 'needs_approval' });
    expect(summaryOf(await changesOf(world))).toEqual(['lead review lead.txt']);
    expect(await diffOf(world, 'lead')).toEqual(['+reviewed']);
    expectCheckout(world, {});
    expect(await world.cadre('changes', 'land')).toMatchObject({ code: 0 });
    expect([summaryOf(await changesOf(world)), stepsOf(world, 'lead')]).toEqual([['lead landed lead.txt'], []]);
    expectCheckout(world, { 'lead.txt': 'reviewed\n' });
  });

  test('resumes parallel writers with the edits in their worktrees', async () => {
    const world = await openScene('killed-in-worktrees');
    const { status, changes } = await world.json('resume', '--yes');
    expect([status, summaryOf(changes)]).toEqual([
      'completed',
      ['a landed a.txt local.cfg', 'b landed after.txt b.txt list.txt'],
    ]);
    expect(['lead', 'a', 'b'].map((agent) => stepsOf(world, agent))).toEqual([[1], [3, 4], [2, 3]]);
    expect(world.calls('a')[1]?.results[0]).toContain('from a\nignored\nthe dependency');
    expect(linesOf(world, 'commands.log').sort()).toEqual(['a', 'b']);
    expectCheckout(world, {
      'a.txt': 'from a\n',
      'local.cfg': 'ignored\n',
      'b.txt': 'from b\n',
      'after.txt': 'after\n',
      'list.txt': 'one two\n',
    });
  });

  test('resumes a writer in the middle of repairing a red gate', async () => {
    const world = await openScene('killed-in-repair');
    const { status, changes } = await world.json('resume', '--yes');
    expect([status, summaryOf(changes)]).toEqual(['completed', ['a landed a.txt list.txt']]);
    expect([stepsOf(world, 'a'), linesOf(world, 'commands.log')]).toEqual([[4, 5], ['repair']]);
    expectCheckout(world, { 'a.txt': 'good\n', 'list.txt': 'one two\n' });
  });

  test.skipIf(release === '0.1.0')('resumes work on a branch that has a commit already', async () => {
    const world = await openScene('killed-on-a-branch');
    expect(await world.json('resume', '--yes')).toMatchObject({ status: 'completed' });
    expect([stepsOf(world, 'lead'), linesOf(world, 'commands.log')]).toEqual([[4, 5, 6], ['before']]);
    expect(world.git('log', '--reverse', '--format=', '--name-only', 'main..task')).toBe(
      'a.txt\nafter.txt\nbefore.txt\nlist.txt\n',
    );
    expectCheckout(world, {});
  });

  describe.each([
    { scene: 'colleague-killed-in-checkout', writer: 'lead', flags: [] },
    { scene: 'specialist-killed-in-checkout', writer: 'a', flags: [] },
    { scene: 'stopped-by-budget', writer: 'lead', flags: ['--raise'] },
  ] as const)('with a lone writer’s unfinished edits: $scene', ({ scene, writer, flags }) => {
    const earlierEdits = { 'list.txt': 'one two\n', 'before.txt': 'before\n' };

    test('resumes with no edit lost and nothing done twice', async () => {
      const world = await openScene(scene);
      const { status, changes } = await world.json('resume', '--yes', ...flags);
      expect([status, stepsOf(world, writer)]).toEqual(['completed', [3, 4, 5]]);
      expect(changes.filter(({ files }) => files.includes('after.txt'))).toMatchObject([{ status: 'landed' }]);
      expect(world.calls(writer)[2]?.results[0]).toContain('one two\nbefore\nafter');
      expect(linesOf(world, 'commands.log')).toEqual(['before']);
      expect(linesOf(world, 'gate.log')).toContain('after.txt before.txt list.txt');
      expectCheckout(world, { ...earlierEdits, 'after.txt': 'after\n' });
    });

    // Only that release edited the checkout in place.
    test.runIf(release === '0.1.0')('keeps red work done after resuming out of the checkout', async () => {
      const world = await openScene(scene, {
        [writer]: ({ step }) => (step === 3 ? write('after.txt', 'bad\n') : say('Done.')),
      });
      const { changes } = await world.json('resume', '--yes', ...flags);
      expect(changes.filter(({ files }) => files.includes('after.txt'))).toMatchObject([{ status: 'held' }]);
      expectCheckout(world, earlierEdits);
    });
  });
});
