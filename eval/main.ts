// Measures a real model: `npm run eval -- --model provider/model`. It spends real money.
import { rmSync } from 'node:fs';
import { attempt, type Score } from './attempt.ts';
import { readOptions } from './options.ts';
import { proveCheck } from './prove-check.ts';
import { createScratch, ENDPOINT_PROVIDER } from './scratch.ts';
import type { Task } from './task.ts';
import { TASKS } from './tasks/index.ts';

type Scratch = ReturnType<typeof createScratch>;

const { model = '', baseUrl, price, task: names, timeout, keep, checkTasks } = readOptions();
const tasks = TASKS.filter(({ name }) => names?.includes(name) ?? true);

function fail(message: string): void {
  console.error(message.length > 3000 ? `${message.slice(0, 1500)}\n…\n${message.slice(-1500)}` : message);
  process.exitCode = 1;
}

/** A task that cannot be set up, for want of Go perhaps, does not stop the others. */
async function forEachTask(act: (task: Task, scratch: Scratch) => Promise<void>): Promise<void> {
  for (const task of tasks) {
    const scratch = createScratch(baseUrl ? { baseUrl, model, price } : undefined);
    const remove = (): void => rmSync(scratch.root, { recursive: true, force: true, maxRetries: 10 });
    if (keep) console.error(`${task.name}: in ${scratch.root}`);
    else process.on('exit', remove);
    await act(task, scratch).catch((error: Error) => fail(`${task.name}: could not be run\n${error.message}`));
    process.off('exit', remove);
    if (!keep) remove();
  }
}

async function reportOnCheck(task: Task, { path, env }: Scratch): Promise<void> {
  const { untouched, solved } = await proveCheck(task, path, env);
  if (untouched === undefined) fail(`${task.name}: the check passes the untouched task`);
  else if (solved !== undefined) fail(`${task.name}: the solution fails\n${solved}`);
  else console.log(`${task.name}: fails untouched (${untouched.split('\n')[0]}), and passes when solved`);
}

async function measure(): Promise<void> {
  const scores: Record<string, Omit<Score, 'writers'> & { writers: string }> = {};
  const trial = { model: baseUrl ? `${ENDPOINT_PROVIDER}/${model}` : model, timeoutMs: timeout * 60_000 };
  await forEachTask(async (task, scratch) => {
    const { detail, ...score } = await attempt(task, { ...scratch, ...trial });
    scores[task.name] = { ...score, usd: Number(score.usd.toFixed(4)), writers: score.writers.join(', ') };
    if (score.outcome === 'passed') console.error(`${task.name}: passed`);
    else fail(`${task.name}: ${score.outcome}\n${detail ?? ''}`.trim());
  });

  const all = Object.values(scores);
  const sum = (field: 'seconds' | 'usd'): number => all.reduce((total, score) => total + score[field], 0);
  const passed = all.filter(({ outcome }) => outcome === 'passed').length;
  console.table(scores);
  console.log(`${model}: ${passed} of ${all.length}, in ${sum('seconds')} s, for $${sum('usd').toFixed(2)}`);
  if (all.length < tasks.length) console.log(`${tasks.length - all.length} more could not be run.`);
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
await (checkTasks ? forEachTask(reportOnCheck) : measure());
