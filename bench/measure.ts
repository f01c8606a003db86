import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { createWorld, type World, type WorldOptions } from '../test/support/world.ts';

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export async function elapsedMs(job: () => unknown): Promise<number> {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

export async function repeated<Value>(count: number, job: (index: number) => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  for (let index = 0; index < count; index += 1) values.push(await job(index));
  return values;
}

export async function medianMs(count: number, job: () => unknown): Promise<number> {
  return Number(median(await repeated(count, () => elapsedMs(job))).toFixed(1));
}

/** A whole Node process, by GNU time. */
export async function footprint(world: World, args: string[]): Promise<{ cpuS: number; peakMiB: number }> {
  const options = { cwd: world.project, env: world.env, maxBuffer: 2 ** 26 };
  const { stderr } = await promisify(execFile)('/usr/bin/time', ['-f', '%U %S %M', process.execPath, ...args], options);
  const [user = 0, system = 0, kilobytes = 0] = stderr.trim().split('\n').at(-1)?.split(' ').map(Number) ?? [];
  return { cpuS: user + system, peakMiB: kilobytes / 1024 };
}

/** Of a running process, on Linux. */
export function vitals(pid: number | undefined): { rssMiB: number; peakMiB: number; handles: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const mib = (field: string): number => Math.round(Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024);
  return { rssMiB: mib('VmRSS'), peakMiB: mib('VmHWM'), handles: readdirSync(`/proc/${pid}/fd`).length };
}

export async function inWorld<Value>(options: WorldOptions, job: (world: World) => Promise<Value>): Promise<Value> {
  const world = await createWorld(options);
  try {
    return await job(world);
  } finally {
    await world.close();
  }
}

/** Limits that would cut a large benchmark short, lifted. */
export function unlimited(world: World, sections: WorldOptions['config'] = {}): void {
  const models = [{ id: 'm', efforts: [], contextWindow: 1_000_000, price: { input: 0, output: 0 } }];
  const provider = (type: string, path: string): object => ({
    type,
    apiKey: 'none',
    baseUrl: world.model.url + path,
    maxConcurrent: 1000,
    models,
  });
  world.configure({
    providers: {
      claude: provider('anthropic', '/claude'),
      gpt: provider('openai', '/gpt/v1'),
      local: provider('openai-compatible', '/local/v1'),
    },
    routing: { tiers: { standard: 'local/m' } },
    budget: { requestRuns: null },
    ...sections,
    agent: { maxParallel: 1000, ...sections.agent },
  });
}
