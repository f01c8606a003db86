import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { CommandConfig } from '@cadre/protocol';
import { onTestFinished, vi } from 'vitest';
import { Shell } from '../commands/index.ts';
import type { Gate, Setup } from './gate/run-gate.ts';
import { LandingQueue } from './queue/landing-queue.ts';
import type { GateEvent, Piece } from './queue/piece.ts';
import { Repository } from './repository.ts';

/** Contents by path; null deletes. */
export type Files = Record<string, string | Buffer | null>;

export const LINES = Array.from({ length: 30 }, (_, n) => `line ${n};\n`).join('');

export function put(directory: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(directory, path);
    if (content === null) rmSync(file, { recursive: true, force: true });
    else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }
}

export function read(directory: string, path: string): string | undefined {
  return existsSync(join(directory, path)) ? readFileSync(join(directory, path), 'utf8') : undefined;
}

export function command(line: string, more: Partial<CommandConfig> = {}): CommandConfig {
  return { name: line, command: line, timeoutMs: 30_000, retries: 0, sandbox: true, ...more };
}

/** A repository in a scratch home, with Cadre's view of it. It is removed when the test ends. */
export class Scratch {
  readonly top = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-landing-')));
  readonly state = join(this.top, 'state');
  readonly gates: GateEvent[] = [];
  readonly shell: Shell;
  root = join(this.top, 'project');
  unlanded: Piece[] = [];
  /** Called as each run of the gate starts. */
  duringGate: () => unknown = () => undefined;
  repository!: Repository;
  queue!: LandingQueue;
  readonly #env = { PATH: process.env.PATH, HOME: this.top, GIT_CONFIG_NOSYSTEM: '1' };

  /** Without `files` there is no commit yet. */
  constructor(files?: Files) {
    for (const [name, value] of Object.entries({ ...this.#env, XDG_CONFIG_HOME: this.top })) vi.stubEnv(name, value);
    this.shell = new Shell({
      env: this.#env,
      cadreHome: join(this.top, 'home'),
      stateDir: this.state,
      secrets: () => [],
    });
    onTestFinished(async () => {
      await this.shell.close();
      vi.unstubAllEnvs();
      rmSync(this.top, { recursive: true, force: true });
    });
    this.init(this.root, files);
    this.restart();
  }

  init(directory: string, files?: Files): void {
    mkdirSync(directory, { recursive: true });
    this.gitIn(directory, 'init', '-b', 'main');
    if (!files) return;
    put(directory, files);
    this.gitIn(directory, 'add', '-A');
    this.gitIn(directory, 'commit', '--allow-empty', '-m', 'Start');
  }

  /** Forgets all that a process holds in memory. */
  restart(): void {
    this.repository = new Repository(this.root, this.state);
    this.queue = this.queueFor(this.root);
  }

  queueFor(directory: string): LandingQueue {
    return new LandingQueue({
      repository: this.repository,
      directory,
      exclusively: (job) => Promise.resolve().then(job),
      unlanded: async () => this.unlanded,
      onGate: async (event) => {
        if (event.result) this.gates.push(event);
        else await this.duringGate();
      },
    });
  }

  gitIn(directory: string, ...args: string[]): string {
    const settings = ['user.name=Test', 'user.email=test@example.com', 'protocol.file.allow=always'];
    const all = [...settings.flatMap((setting) => ['-c', setting]), ...args];
    return execFileSync('git', all, { cwd: directory, env: this.#env, stdio: 'pipe' }).toString();
  }

  git(...args: string[]): string {
    return this.gitIn(this.root, ...args);
  }

  put(files: Files): void {
    put(this.root, files);
  }

  readonly read = (path: string): string | undefined => read(this.root, path);

  filesOf(tree: string): string[] {
    return this.git('ls-tree', '-r', '-z', '--name-only', tree).split('\0').slice(0, -1);
  }

  setup(...lines: string[]): Setup {
    return { commands: lines.map((line) => command(line)), project: '', run: this.shell.run };
  }

  gate(...commands: (string | CommandConfig)[]): Gate {
    const configs = commands.map((each) => (typeof each === 'string' ? command(each) : each));
    return { commands: configs, cwd: '.', setup: this.setup() };
  }

  /** A worktree on the checkout as it is now. */
  async claim(key: string): Promise<string> {
    return this.repository.worktrees.claim(key, await this.repository.snapshot(this.root));
  }

  /** The work of a writer in a worktree. `Files` count as written by file tools, so they land even if ignored. */
  async work(id: string, edit: Files | ((directory: string) => unknown), gate?: Gate): Promise<Piece> {
    const base = await this.repository.snapshot(this.root);
    const directory = await this.repository.worktrees.claim(id, base);
    if (typeof edit === 'function') await edit(directory);
    else put(directory, edit);
    const work = await this.repository.workIn(directory, base, Object.keys(edit));
    return { id, group: 'request', work, gate, head: await this.repository.head() };
  }

  /** Puts a git on PATH that runs the shell text first. */
  wrapGit(script: string): void {
    const real = execFileSync('sh', ['-c', 'command -v git'], { env: this.#env }).toString().trim();
    const folder = mkdtempSync(join(this.top, 'bin-'));
    writeFileSync(join(folder, 'git'), `#!/bin/sh\n${script}\nexec ${real} "$@"\n`, { mode: 0o755 });
    vi.stubEnv('PATH', `${folder}:${this.#env.PATH}`);
  }

  unwrapGit(): void {
    vi.stubEnv('PATH', this.#env.PATH);
  }
}
