import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '@cadre/protocol';
import { Intake } from '@cadre/workers';
import { expect, onTestFinished, test } from 'vitest';
import { gate } from '../support/landing.ts';
import { like, resultsOf } from '../support/results.ts';
import { sh, write } from '../support/script.ts';
import type { WorldOptions } from '../support/world.ts';
import { onWorkers } from './fleet.ts';

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const PASSED = { name: 'false', status: 'passed', output: '', durationMs: 1 };

/** A real queue, and a worker that gives the answers of the test. */
async function withFaultyWorker(options: WorldOptions, answer: (call: Call, tree: string) => unknown) {
  const { world, fleet } = await onWorkers([], options);
  const serve = async (call: Call) => {
    const { message } = await call.receive();
    await answer(call, (message as { parcel: { tree: string } }).parcel.tree);
    await call.receive().catch(() => undefined);
  };
  const intake = await Intake.open({ url: fleet.url, name: 'faulty', version, slots: 1, serve, onReach() {} });
  onTestFinished(() => intake.close());
  return world;
}

test.each([
  ['another tree', () => ({ tree: 'a'.repeat(40), checks: [PASSED] }), /verdict on another tree/],
  ['no check', (tree: string) => ({ tree, checks: [] }), /verdict on other checks/],
  [
    'a skipped check',
    (tree: string) => ({ tree, checks: [{ ...PASSED, status: 'skipped' }] }),
    /verdict on other checks/,
  ],
  ['nonsense', (tree: string) => ({ tree, checks: 'all fine' }), /does not expect/],
])('a green verdict on %s lands nothing', async (_, verdict, reason) => {
  const world = await withFaultyWorker(
    { config: gate('false'), script: { lead: [write('a.txt', 'a')] } },
    (call, tree) => call.send({ kind: 'verdict', isSetUp: true, ...verdict(tree) }),
  );
  expect([(await world.run()).changes, world.file('a.txt')]).toMatchObject([
    [{ status: 'held', reason: like(reason) }],
    undefined,
  ]);
});

test.each([
  ['a path that leads out', '..', '40000', /unpack-objects failed/],
  ['git’s own folder', '.git', '40000', /unpack-objects failed/],
  ['the project’s settings', '.cadre', '40000', /may not change \.cadre\/config\.yaml/],
  ['a submodule', 'module', '160000', /no file/],
])('edits to %s are not taken', async (_, name, mode, reason) => {
  const world = await withFaultyWorker({ script: { lead: [sh('true'), sh('git status --short')] } }, async (call) => {
    const cwd = join(world.root, 'forged');
    mkdirSync(cwd);
    const git = (input: string | Buffer, ...args: string[]) =>
      execFileSync('git', args, { cwd, input, env: world.env });
    const store = (type: string, content: string | Buffer) =>
      git(content, 'hash-object', '-w', '--literally', '--stdin', '-t', type).toString().trim();
    const treeOf = (entry: string, id: string) =>
      store('tree', Buffer.concat([Buffer.from(`${entry}\0`), Buffer.from(id, 'hex')]));
    git('', 'init', '--initial-branch=main');
    const file = store('blob', 'hooks: {}\n');
    const folder = treeOf('100644 config.yaml', file);
    const work = { base: store('tree', ''), tree: treeOf(`${mode} ${name}`, folder) };
    call.send({ kind: 'prepared' });
    await call.receive();
    const pack = git([file, folder, work.base, work.tree, ''].join('\n'), 'pack-objects', '--stdout', '-q');
    call.send({ kind: 'ended', result: { exitCode: 0, output: '', timedOut: false }, work }, pack);
  });
  expect([(await world.run()).changes, resultsOf(world)]).toEqual([[], [like(reason), like(/^(\(no output\))?$/)]]);
});
