// What worktrees cost through the command line, beside making them by hand. `FILES=500` makes the repository small.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ScriptedReply } from '@cadre/testkit';
import { delegate, type Script, say, sh, write } from '../test/support/script.ts';
import { type World, WRITER } from '../test/support/world.ts';
import { elapsedMs, inWorld, median, repeated, unlimited } from './measure.ts';

const FULL_SIZE = 20_000;
const FILES = Number(process.env.FILES ?? FULL_SIZE);
const WRITERS = Array.from({ length: 8 }, (_, index) => `writer-${index}`);
const WARM_ROUNDS = 5;
const MAX_WARM_RATIO = 2;

interface Cost {
  /** Until all eight have a worktree; in Cadre, until each has also run a command there. */
  readyMs: number;
  landedMs?: number;
  diskMiB: number;
}

/** As many installed files, which git ignores, as tracked ones. */
function generate(world: World): void {
  for (let n = 0; n < FILES; n += 1) {
    const content = `export const value${n} = ${n};\n`.repeat(100);
    world.put(`packages/p${n % 40}/src/m${Math.floor(n / 40) % 25}/file${n}.ts`, content);
    world.put(`node_modules/dependency-${Math.floor(n / 25)}/file${n}.js`, content);
  }
  world.put('.gitignore', 'node_modules\n');
  world.git('add', '--all');
  world.git('-c', 'gc.auto=0', 'commit', '--quiet', '--message=Grow');
  world.git('gc', '--quiet');
}

/** Of the project, the home and the state folder together. */
function diskMiB({ root }: World): number {
  return Number.parseInt(execFileSync('du', ['-sk', root], { encoding: 'utf8' }), 10) / 1024;
}

function addWorktree(world: World, name: string): void {
  world.git('worktree', 'add', '--detach', join(world.root, 'by-hand', name));
}

function removeWorktrees(world: World): void {
  rmSync(join(world.root, 'by-hand'), { recursive: true });
  world.git('worktree', 'prune');
}

async function eightByHand(world: World): Promise<Record<string, Cost>> {
  const before = diskMiB(world);
  const addMs = await elapsedMs(() => WRITERS.map((name) => addWorktree(world, name)));
  const bare = { readyMs: addMs, diskMiB: diskMiB(world) - before };
  const copy = (name: string): unknown =>
    execFileSync('cp', ['-a', join(world.project, 'node_modules'), join(world.root, 'by-hand', name)]);
  const usable = { readyMs: addMs + (await elapsedMs(() => WRITERS.map(copy))), diskMiB: diskMiB(world) - before };
  removeWorktrees(world);
  return { 'git worktree add': bare, 'and cp -a node_modules': usable };
}

async function timeRequest(world: World, landings: number): Promise<number> {
  const start = performance.now();
  const { changes } = await world.run('Go.', '--new');
  const ms = performance.now() - start;
  assert.deepEqual(
    changes.map(({ status }) => status),
    Array(landings).fill('landed'),
  );
  return ms;
}

/** The writers wait for each other, so that the disk is measured while all have a worktree. That pause is not counted. */
async function eightFromCold(world: World, script: Script): Promise<Cost> {
  const writers = new EventEmitter();
  const measured = once(writers, 'measured');
  const [before, start] = [diskMiB(world), performance.now()];
  const cost = { readyMs: 0, diskMiB: 0 };
  let [ready, pauseMs] = [0, 0];
  const finishTogether = async (): Promise<ScriptedReply> => {
    ready += 1;
    if (ready === WRITERS.length) {
      cost.readyMs = performance.now() - start;
      cost.diskMiB = diskMiB(world) - before;
      pauseMs = performance.now() - start - cost.readyMs;
      writers.emit('measured');
    }
    await measured;
    return say('Done.');
  };
  script.lead = [delegate(...WRITERS)];
  for (const name of WRITERS) script[name] = [sh(`cp node_modules/dependency-0/file0.js ${name}.js`), finishTogether];
  const wholeMs = await timeRequest(world, WRITERS.length);
  return { ...cost, landedMs: wholeMs - pauseMs };
}

/** They take turns, so that a busy moment of the machine weighs on both. */
async function loneWriter(world: World, script: Script): Promise<{ requestMs: number; worktreeAddMs: number }> {
  const rounds = await repeated(WARM_ROUNDS + 1, async (round) => {
    script.lead = [write(`lone-${round}.ts`, 'export {};\n')];
    world.put('README.md', `The user has saved this ${round + 1} times.\n`);
    return { request: await timeRequest(world, 1), add: await elapsedMs(() => addWorktree(world, `lone-${round}`)) };
  });
  const warm = rounds.slice(1);
  return { requestMs: median(warm.map(({ request }) => request)), worktreeAddMs: median(warm.map(({ add }) => add)) };
}

function printTable(title: string, rows: Record<string, object>): void {
  console.log(title);
  console.table(
    JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === 'number' ? Math.round(value) : value))),
  );
}

assert.ok(Number.isInteger(FILES) && FILES > 0, 'FILES must be a whole number, above 0.');
const cold: Record<string, Cost> = {};
const warm: Record<string, Awaited<ReturnType<typeof loneWriter>>> = {};
for (const sandbox of ['auto', 'off']) {
  const script: Script = {};
  await inWorld({ script, agents: Object.fromEntries(WRITERS.map((name) => [name, WRITER])) }, async (world) => {
    unlimited(world, { agent: { verifyCommands: ['true'] }, security: { sandbox } });
    generate(world);
    if (sandbox === 'auto') Object.assign(cold, await eightByHand(world));
    cold[`Cadre, sandbox ${sandbox}`] = await eightFromCold(world, script);
    warm[`sandbox ${sandbox}`] = await loneWriter(world, script);
  });
}

console.log(`${FILES} tracked files and as many ignored ones, with a gate that does nothing.`);
printTable('Eight writers from cold, once:', cold);
printTable(`A lone writer’s whole warm request, as the median of ${WARM_ROUNDS}:`, warm);
const { requestMs = Number.NaN, worktreeAddMs = Number.NaN } = warm['sandbox auto'] ?? {};
const ratio = requestMs / worktreeAddMs;
console.log(
  `With the sandbox that is ${ratio.toFixed(2)} times one git worktree add. At full size, ${MAX_WARM_RATIO} is allowed.`,
);
if (FILES >= FULL_SIZE && ratio > MAX_WARM_RATIO) process.exitCode = 1;
