/** Times warm worktrees and landings on a generated repository of 20,000 files: `npx tsx bench/landing.ts`. */
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Gate, LandingQueue, Repository, Shell } from '../packages/workspace/src/index.ts';

const FILES = 20_000;
const WRITERS = Array.from({ length: 8 }, (_, n) => n);
const ROUNDS = 7;
const MAX_START_SHARE = 0.25;
const MAX_LANDING_MS = 300;

const top = mkdtempSync(join(tmpdir(), 'cadre-bench-'));
const root = join(top, 'project');
const stateDir = join(top, 'state');
process.env.HOME = top;

const repository = new Repository(root, stateDir);
const shell = new Shell({ env: process.env, cadreHome: join(top, 'home'), stateDir, secrets: () => [] });
const gate: Gate = {
  commands: [{ name: 'nothing', command: 'true', args: [], timeoutMs: 10_000, retries: 0, sandbox: false }],
  cwd: '.',
  setup: { commands: [], project: '', run: shell.run },
};
const queue = new LandingQueue({
  repository,
  directory: root,
  exclusively: (job) => job(),
  unlanded: async () => [],
  onGate: async () => undefined,
});

const pathOf = (n: number): string => `packages/p${n % 40}/src/m${Math.floor(n / 40) % 25}/file${n}.ts`;
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

function git(...args: string[]): void {
  const settings = ['user.name=Bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((each) => ['-c', each]);
  execFileSync('git', [...settings, ...args], { cwd: root, stdio: 'ignore' });
}

function generate(): void {
  for (let n = 0; n < FILES; n++) {
    mkdirSync(dirname(join(root, pathOf(n))), { recursive: true });
    writeFileSync(join(root, pathOf(n)), `export const value${n} = ${n};\n`.repeat(40));
  }
  git('init');
  git('add', '-A');
  git('commit', '-m', 'Start');
  git('gc');
}

async function timed(job: () => unknown): Promise<number> {
  const started = performance.now();
  await job();
  return performance.now() - started;
}

function addPlainWorktrees(round: number): void {
  for (const n of WRITERS) git('worktree', 'add', '--detach', join(top, `plain-${round}-${n}`));
}

/** Each writer takes a snapshot of the checkout, claims a worktree and makes its first edit. */
async function startWriters(writers: number[]): Promise<void> {
  await Promise.all(
    writers.map(async (n) => {
      const directory = await repository.worktrees.claim(`writer-${n}`, await repository.snapshot(root));
      appendFileSync(join(directory, pathOf(n)), '// edited\n');
    }),
  );
}

/** `queue`: from submitting work to its verdict. `whole` adds the writer's own snapshot and pinning the ref. */
async function land(round: number): Promise<{ queue: number; whole: number }> {
  const id = `change-${round}`;
  const [base, head] = [await repository.snapshot(root), await repository.head()];
  const directory = await repository.worktrees.claim(id, base);
  for (const n of [100, 200, 300]) appendFileSync(join(directory, pathOf(n + round)), '// edited\n');
  appendFileSync(join(root, pathOf(1000 + round)), '// saved by the user, so that there is a real merge\n');
  const finished = performance.now();
  const work = await repository.workIn(directory, base);
  const submitted = performance.now();
  const verdict = await queue.submit({ id, group: id, work, gate, head });
  const landed = performance.now();
  if (verdict.kind !== 'landed') throw new Error(`The work did not land: ${JSON.stringify(verdict)}`);
  await repository.keep('landed', id, work);
  const pinned = performance.now();
  await repository.worktrees.release(id);
  const gateMs = verdict.gate?.checks[0]?.durationMs ?? 0;
  return { queue: landed - submitted - gateMs, whole: pinned - finished - gateMs };
}

async function rounds<T>(count: number, measure: (round: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < count; round++) results.push(await measure(round));
  return results;
}

function report(label: string, times: number[]): number {
  const range = `${Math.round(Math.min(...times))} to ${Math.round(Math.max(...times))}`;
  console.log(`${label.padEnd(38)}${median(times).toFixed(0).padStart(6)} ms  (median of ${times.length}, ${range})`);
  return median(times);
}

async function warmStart(round: number): Promise<number> {
  await repository.worktrees.releaseAllBut([]);
  appendFileSync(join(root, pathOf(2000 + round)), '// saved by the user\n');
  return timed(() => startWriters(WRITERS));
}

try {
  generate();
  console.log(`${FILES} files, ${cpus().length} cores, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`);
  report('Eight writers start, cold', [await timed(() => startWriters(WRITERS))]);
  // Git distrusts files written in the same second as their index; a later request comes after that second.
  await sleep(1100);
  const warm = report('Eight writers start, warm', await rounds(ROUNDS, warmStart));
  await repository.worktrees.releaseAllBut([]);
  const landings = await rounds(ROUNDS, land);
  const landing = report(
    'A landing, beyond its gate',
    landings.map((each) => each.queue),
  );
  report(
    "  with the writer's snapshot and ref",
    landings.map((each) => each.whole),
  );
  const plain = report('Eight of git worktree add', await rounds(3, (round) => timed(() => addPlainWorktrees(round))));
  console.log(`Warm start takes ${(warm / plain).toFixed(2)} of git's time; load ${loadavg()[0]?.toFixed(1)}`);
  if (warm / plain > MAX_START_SHARE || landing > MAX_LANDING_MS) {
    console.error(`Over budget: at most ${MAX_START_SHARE} of git's time, and ${MAX_LANDING_MS} ms for a landing.`);
    process.exitCode = 1;
  }
} finally {
  await shell.close();
  rmSync(top, { recursive: true, force: true });
}
