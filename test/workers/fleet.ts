import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { HAS_SANDBOX, openProject, sandboxed } from '../support/landing.ts';
import { CADRE_BIN } from '../support/process.ts';
import { eventually } from '../support/script.ts';
import type { WorldOptions } from '../support/world.ts';

const SERVER = ['redis-server', 'valkey-server'].find((name) => !spawnSync(name, ['--version']).error);

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export interface WorkerOptions {
  slots?: number;
  url?: string;
  env?: Record<string, string>;
  /** A command line that it is started behind. */
  within?: string[];
  bin?: string;
}

/** A queue and its workers. Each worker has a home of its own, `$PLACE` for its name, and `~/notes` to write to. */
export class Fleet {
  readonly root = mkdtempSync(join(tmpdir(), 'cadre-fleet-'));
  readonly #processes = new Set<ChildProcess>();
  #queue: ChildProcess | undefined;

  constructor(
    readonly port: number,
    readonly flags: string[] = [],
  ) {}

  get url() {
    return `redis://127.0.0.1:${this.port}`;
  }

  async startQueue() {
    if (!SERVER) throw new Error('These tests need redis-server or valkey-server on the PATH.');
    const flags = ['--bind', '127.0.0.1', '--port', String(this.port), '--save', '', ...this.flags];
    this.#queue = (await this.#start([SERVER, ...flags], {}, /Ready to accept/)).child;
  }

  info() {
    return spawnSync(SERVER?.replace('server', 'cli') ?? '', ['-p', String(this.port), 'info'], { encoding: 'utf8' })
      .stdout;
  }

  killQueue() {
    return this.#kill(this.#queue);
  }

  async startWorker(
    name: string,
    { slots = 1, url = this.url, env, within = [], bin = CADRE_BIN }: WorkerOptions = {},
  ) {
    const HOME = join(this.root, name);
    for (const folder of ['.cadre', 'notes']) mkdirSync(join(HOME, folder), { recursive: true });
    const security = HAS_SANDBOX ? { allowWrite: ['~/notes'] } : { sandbox: 'off' };
    writeFileSync(join(HOME, '.cadre/config.yaml'), stringify({ security }));
    const line = [...within, process.execPath, bin, 'worker', '--url', url, '--slots', String(slots), '--name', name];
    const { child, printed } = await this.#start(line, { HOME, PLACE: name, ...env }, /is ready/);
    return { printed, kill: (signal?: NodeJS.Signals) => this.#kill(child, signal) };
  }

  /** The lines of a file in the workers' `~/notes`. */
  notes(file: string, ...workers: string[]) {
    const paths = workers.map((name) => join(this.root, name, 'notes', file)).filter(existsSync);
    return paths.flatMap((path) => readFileSync(path, 'utf8').split('\n').filter(Boolean));
  }

  note(file: string, ...workers: string[]) {
    for (const name of workers) appendFileSync(join(this.root, name, 'notes', file), '');
  }

  async close() {
    await Promise.all([...this.#processes].map((child) => this.#kill(child)));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }

  async #start([program = '', ...args]: string[], env: Record<string, string>, ready: RegExp) {
    const child = spawn(program, args, { cwd: this.root, env: { PATH: process.env.PATH, ...env } });
    this.#processes.add(child);
    let printed = '';
    let hasEnded = false;
    child.on('close', () => {
      hasEnded = true;
    });
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => {
        printed += text;
      });
    await eventually(() => ready.test(printed) || hasEnded);
    if (hasEnded) throw new Error(`It exited with ${child.exitCode}: ${printed}`);
    return { child, printed: () => printed };
  }

  async #kill(child: ChildProcess | undefined, signal: NodeJS.Signals = 'SIGKILL') {
    if (!child || !this.#processes.delete(child) || child.exitCode !== null) return;
    child.kill(signal);
    await once(child, 'exit');
  }
}

export async function openFleet(flags?: string[]) {
  const fleet = new Fleet(await freePort(), flags);
  onTestFinished(() => fleet.close());
  await fleet.startQueue();
  return fleet;
}

/** A project whose commands go to these workers. */
export async function onWorkers(names: string[], options: WorldOptions = {}, each?: WorkerOptions) {
  const fleet = await openFleet();
  const config = { ...options.config, workers: { url: fleet.url, ...options.config?.workers } };
  const world = await openProject({ ...options, config, env: { PLACE: 'server', ...options.env } });
  const workers = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await fleet.startWorker(name, each)] as const)),
  );
  const configure = (more: object) =>
    world.configure(sandboxed({ ...config, workers: { ...config.workers, ...more } }));
  return { fleet, world, workers, configure };
}

/** A line that says that it has begun, and waits until the test notes `go`. */
export const HOLD = 'echo $PLACE >> ~/notes/began; until test -f ~/notes/go; do sleep 0.05; done';
