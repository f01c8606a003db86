import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { CommandConfig, Work } from '@cadre/protocol';
import { onTestFinished, vi } from 'vitest';
import type { CommandResult } from './commands/command.ts';
import { Shell } from './commands/shell.ts';
import type { Gate } from './gate/run-gate.ts';
import { LandingQueue } from './queue/landing-queue.ts';
import type { GateEvent, Landing, Piece, Verdict } from './queue/piece.ts';
import type { RepositoryOptions } from './repository.ts';
import { Repository } from './repository.ts';
import { THIS_MACHINE } from './venues/venue.ts';
import type { WorkingTree } from './working-tree/working-tree.ts';
import type { Setup } from './worktrees/installer.ts';
import type { Worktree } from './worktrees/worktree.ts';

/** Contents by path; null deletes. */
export type Files = Record<string, string | Buffer | null>;

/** `Files` count as written by file tools, so they land even if ignored. A function stands for commands. */
export type Edit = Files | ((directory: string, worktree: Worktree) => unknown);

export interface Submission extends Piece {
  files: string[];
}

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
  readonly landings: Landing[] = [];
  readonly shell: Shell;
  root = join(this.top, 'project');
  unlanded: Piece[] = [];
  /** Commands run unconfined until it is set. */
  sandbox: Setup['sandbox'];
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
      keys: () => [],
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

  get options(): RepositoryOptions {
    return { stateDir: this.state, home: join(this.top, 'home'), environment: () => process.env };
  }

  /** Forgets all that a process holds in memory. */
  restart(): void {
    this.repository = new Repository(this.root, this.options);
    this.queue = this.queueFor(this.repository.checkout.files);
  }

  queueFor(target: WorkingTree): LandingQueue {
    return new LandingQueue({
      repository: this.repository,
      target,
      unlanded: async () => this.unlanded,
      onGate: async (event) => {
        if (event.result) this.gates.push(event);
        else await this.duringGate();
      },
      onLanded: async (landings) => void this.landings.push(...landings),
      whileBusy: () => undefined,
    });
  }

  submit(piece: Submission): Promise<Verdict> {
    return this.queue.submit(piece, piece.files);
  }

  /** The pieces arrive while the checkout is busy, so they make one batch. */
  async submitAll(pieces: Submission[]): Promise<Verdict[]> {
    const verdicts = await this.repository.checkout.files.turns.add(async () => {
      await Promise.resolve();
      return pieces.map((piece) => this.submit(piece));
    });
    return Promise.all(verdicts);
  }

  /** Undoes the latest landing of this piece. */
  async undo(id: string): Promise<void> {
    const landing = this.landings.findLast(({ piece }) => piece.id === id);
    if (!landing) throw new Error(`${id} has not landed.`);
    const { work } = await this.repository.pin('landed', id, landing.work);
    await this.repository.undo(work, landing.piece.position ?? '');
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

  /** Git as Cadre runs it, which also sees the objects of snapshots. */
  ownGit(...args: string[]): Promise<string> {
    return this.repository.checkout.git.text(args);
  }

  async filesOf(tree: string): Promise<string[]> {
    return (await this.ownGit('ls-tree', '-r', '-z', '--name-only', tree)).split('\0').slice(0, -1);
  }

  /** The content of every object in the user's repository, reachable or not. */
  storedObjects(): string {
    return this.git('cat-file', '--batch-all-objects', '--batch');
  }

  async useSandbox(): Promise<void> {
    const { canLayer } = await this.shell.sandboxSupport();
    this.sandbox = { allowHosts: [], allowWrite: [], passEnv: [], canLayer };
  }

  setup(...lines: string[]): Setup {
    const commands = lines.map((line) => command(line));
    return { commands, project: '', owed: [], run: this.shell.run, sandbox: this.sandbox };
  }

  gate(...commands: (string | CommandConfig)[]): Gate {
    const configs = commands.map((each) => (typeof each === 'string' ? command(each) : each));
    return { commands: configs, cwd: '.', setup: this.setup(), venue: THIS_MACHINE };
  }

  /** A worktree on the tree, or on the checkout as it is now. */
  async claim(key: string, tree?: string): Promise<Worktree> {
    const isLayered = Promise.resolve(this.sandbox?.canLayer === true);
    const claim = { key, work: key, tree: tree ?? (await this.repository.snapshot()), isLayered };
    return this.repository.worktrees.claim(claim);
  }

  /** Runs a writer's command. */
  async run(worktree: Worktree, line: string, isConfined = this.sandbox !== undefined): Promise<CommandResult> {
    await worktree.prepare(this.setup(), isConfined, []);
    const terms = isConfined && this.sandbox ? { ...this.sandbox, purpose: 'agent' as const } : undefined;
    return this.shell.run({ ...(await worktree.placement('', terms)), command: line, timeoutMs: 30_000 });
  }

  /** The work of a writer in a worktree. */
  async work(id: string, edit: Edit, gate?: Gate): Promise<Submission> {
    const base = await this.repository.snapshot();
    const piece = { id, group: 'request', position: await this.repository.position(), work: { base, tree: base } };
    return this.rework({ ...piece, gate: gate && (async () => gate) }, piece.work, edit);
  }

  /** The piece once its writer has gone on from `start`, as after a conflict or a red gate. */
  async rework(piece: Piece & { files?: string[] }, start: Work, edit: Edit): Promise<Submission> {
    const worktree = await this.claim(piece.id, start.tree);
    let { base } = start;
    const { files: earlier = [] } = piece;
    const written = Object.keys(edit).filter((path) => !earlier.includes(path));
    for (const path of written) base = await worktree.withOriginal(base, path);
    if (typeof edit === 'function') await edit(worktree.directory, worktree);
    else put(worktree.directory, edit);
    const { work, files } = await worktree.result({ ...start, base }, [...earlier, ...written]);
    return { ...piece, work, files };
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
