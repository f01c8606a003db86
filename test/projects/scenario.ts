import type { Change } from '@cadre/protocol';
import type { ScriptedReply } from '@cadre/testkit';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { delegate, edit, inOneReply, read, type Script, sh, write } from '../support/script.ts';
import { createWorld, type World, WRITER } from '../support/world.ts';
import { differingPaths, environmentOf, runAsUser, setUpCheckout } from './checkout.ts';
import { NEW_TEST, type Row, type Work } from './row.ts';
import { ROWS } from './rows.ts';

type Sandbox = 'auto' | 'off';

interface Outcome {
  change: Change;
  gateOutput: string;
  /** What the writer's tools answered. */
  results: string[];
  /** The user's ignored files that are no longer as they were. */
  disturbed: string[];
}

function stepsOf({ command, edits = [], newFiles = {} }: Work): ScriptedReply[] {
  return [
    ...(command ? [sh(command, { hosts: ['registries'] })] : []),
    ...edits.map(([path, oldText, newText]) => inOneReply(read(path), edit(path, oldText, newText))),
    ...Object.entries(newFiles).map(([path, content]) => write(path, content)),
  ];
}

/** Each piece of work has a new writer, so that none goes on from another's held work. */
async function submit(world: World, row: Row, script: Script, steps: ScriptedReply[]): Promise<Outcome> {
  const writer = `writer-${Object.keys(script).length}`;
  const orders = [delegate(writer)];
  Object.assign(script, { lead: () => orders.shift(), [writer]: steps });
  world.hire(writer, WRITER);
  const before = environmentOf(world, row);
  const report = await world.run();
  const disturbed = differingPaths(before, environmentOf(world, row));
  const results = world.calls(writer).flatMap((call) => call.results);
  const id = report.changes.find(({ agent }) => agent === writer)?.id;
  if (!id) throw new Error(`The writer made no change: ${JSON.stringify({ report, results }, null, 2)}`);
  const { change } = await world.json<{ change: Change }>('changes', 'show', id);
  const gateOutput = change.gate?.checks.map(({ output }) => output).join('\n') ?? '';
  return { change, gateOutput, results, disturbed };
}

function expectLanded({ change, gateOutput, results }: Outcome): void {
  const story = [change.reason, gateOutput, ...results].join('\n');
  expect([change.status, change.gate?.status], story).toEqual(['landed', 'green']);
}

function describeProject(row: Row, sandbox: Sandbox): void {
  const script: Script = {};
  let world: World;

  beforeAll(async () => {
    const config = { agent: { verifyCommands: [row.gate] }, security: { sandbox } };
    world = await createWorld({ script, config, files: row.files });
    // Without a sandbox that works, `auto` would only repeat `off`.
    if (sandbox === 'auto' && process.platform === 'linux')
      await runAsUser(world, 'command -v socat && bwrap --unshare-all --ro-bind / / true');
    await setUpCheckout(world, row);
  });
  afterAll(() => world.close());

  // So that a case that failed does not take the later ones with it.
  beforeEach(() => {
    world.git('reset', '--hard');
    world.git('clean', '--force', '-d');
  });

  async function expectGreenCheckout(): Promise<void> {
    await runAsUser(world, row.gate);
    world.git('add', '--all');
    world.git('commit', '--message=Keep the work');
  }

  test('the first run of the gate does not start from nothing, and changes none of the user’s files', async () => {
    const outcome = await submit(world, row, script, [write('NOTES.md', 'A note.\n')]);
    expectLanded(outcome);
    if (row.coldStart) expect(outcome.gateOutput).not.toMatch(row.coldStart);
    expect(outcome.disturbed).toEqual([]);
  });

  for (const [what, work] of Object.entries({ work: row.broken, ...row.alsoBroken })) {
    test(`broken ${what} is held`, async () => {
      const { change, gateOutput, disturbed } = await submit(world, row, script, stepsOf(work));
      expect([change.status, change.gate?.status], gateOutput).toEqual(['held', 'red']);
      expect(gateOutput).toContain('Goodbye');
      expect([world.git('status', '--porcelain'), disturbed]).toEqual(['', []]);
    });
  }

  const { rebuild } = row;
  if (rebuild)
    test('the user’s own build, made after a writer’s edit, does not hide that edit from its tests', async () => {
      const afterBuild = async (): Promise<ScriptedReply> => {
        await runAsUser(world, rebuild);
        return sh(row.gate);
      };
      const { results } = await submit(world, row, script, [...stepsOf(row.broken), afterBuild]);
      expect(results.at(-1)).toContain('Goodbye');
    });

  test('correct work with a new test lands, without a rebuild from nothing', async () => {
    const outcome = await submit(world, row, script, [...stepsOf(row.correct), sh(`${row.gate}; echo "status=$?"`)]);
    expectLanded(outcome);
    expect(outcome.results.at(-1)).toMatch(new RegExp(`${NEW_TEST}.*status=0`, 's'));
    expect(outcome.gateOutput).toContain(NEW_TEST);
    if (row.coldStart) expect(outcome.gateOutput).not.toMatch(row.coldStart);
    expect(outcome.disturbed).toEqual([]);
    await expectGreenCheckout();
  });

  const { install } = row;
  if (install)
    test('a writer’s own install stays in its worktree', async () => {
      const steps = stepsOf({ command: `${install}; echo "status=$?"`, newFiles: { 'TRIED.md': 'A trial.\n' } });
      const { results, disturbed } = await submit(world, row, script, steps);
      expect(results.join('\n')).toContain('status=0');
      expect(disturbed).toEqual([]);
    });

  const additions = { 'editing the manifest': row.dependencyByEdit, 'the tool’s command': row.dependencyByCommand };
  for (const [means, work] of Object.entries(additions)) {
    if (!work) continue;
    test(`a dependency added by ${means} lands, and leaves a green checkout`, async () => {
      const outcome = await submit(world, row, script, stepsOf(work));
      expectLanded(outcome);
      expect(world.git('status', '--porcelain')).not.toMatch(/store|cache/);
      expect(outcome.disturbed.filter((path) => !row.installsInto?.test(path))).toEqual([]);
      await expectGreenCheckout();
    });
  }
}

/** A project is set up once, and its cases run in order. */
export function describeProjects(sandbox: Sandbox): void {
  for (const row of ROWS) describe(`${row.name}, sandbox ${sandbox}`, () => describeProject(row, sandbox));
}
