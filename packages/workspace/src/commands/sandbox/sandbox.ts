import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '@cadre/protocol';
import { isWithin, realPath } from '../../disk/paths.ts';
import { Proof } from '../../disk/proof.ts';
import { findProgram } from '../../disk/system.ts';
import type { Command, CommandResult, Confinement, RunCommand } from '../command.ts';
import type { Program } from '../execute.ts';
import type { RunningCommands } from '../running.ts';
import { inBubblewrap } from './bubblewrap.ts';
import { findDenial, TURN_OFF } from './denial.ts';
import { type Layer, type Layering, layersOf, MOUNTERS, type MounterName } from './layers.ts';
import { type Guest, Loopbacks } from './loopback.ts';
import { PLACEHOLDER } from './placeholder.ts';
import { type Policy, policyFor } from './policy.ts';
import type { Gateway } from './proxy.ts';
import { innerEnvironment, replacedCaches } from './toolchains.ts';

const INSTALL = 'Install bubblewrap and socat, for example with `sudo apt-get install bubblewrap socat`.';
const ALLOW_NAMESPACES =
  'It needs unprivileged user namespaces: on Ubuntu, an AppArmor profile for bwrap; in a container, a seccomp profile that allows them.';
const NOTHING = { command: '/bin/sh', args: ['-c', ''] };
const AS_TEST_RUNNERS_DO = "fs.mkdtempSync(path.join(os.tmpdir(), 'trial-')); console.log('started')";

export interface SandboxSupport {
  /** Why there is no sandbox here, and how to get one. */
  problem?: string;
  /** Whether it can lay one folder over another, which needs Linux 5.11. */
  canLayer: boolean;
}

interface Host {
  env: NodeJS.ProcessEnv;
  cadreHome: string;
  stateDir: string;
}

interface Job {
  /** The command's entry among those that are running. */
  id: string;
  cwd: string;
  /** A folder in the state folder that lasts as long as the command. */
  staging: string;
  program: Program;
  confinement: Confinement;
}

interface Cell {
  policy: Policy;
  /** Holds what lasts for one command. */
  folder: string;
  temp: string;
  layers: Layering | undefined;
  /** Where its gateway listens, if not on a port. */
  socket: string | undefined;
  env: Record<string, string>;
}

/** Confines commands with bubblewrap on Linux and Seatbelt on macOS. */
export class Sandbox {
  readonly #host: Host;
  readonly #running: RunningCommands;
  readonly #tools: { bwrap: string; socat: string };
  readonly #loopbacks: Loopbacks;
  #scratch: { id: string; path: string } | undefined;
  #mounter: MounterName = 'bubblewrap';

  constructor(host: Host, running: RunningCommands) {
    this.#host = host;
    this.#running = running;
    const find = (name: string): string => findProgram(name, host.env.PATH) ?? '';
    this.#tools = { bwrap: find('bwrap'), socat: find('socat') };
    this.#loopbacks = new Loopbacks({
      ...this.#tools,
      nsenter: findProgram('nsenter', `${host.env.PATH}:/usr/bin`) ?? '',
    });
  }

  /** Tries a command, since the programs can be installed and still be refused by the kernel. */
  async findSupport(run: RunCommand): Promise<SandboxSupport> {
    const problem = this.#missing();
    if (problem) return { problem, canLayer: false };
    if (process.platform === 'linux' && (await this.#chooseMounter(run))) return { canLayer: true };
    return { problem: await this.#try(run, NOTHING, false), canLayer: false };
  }

  tryNode(run: RunCommand): Promise<string | undefined> {
    return this.#try(run, { command: process.execPath, args: ['-e', AS_TEST_RUNNERS_DO] }, false);
  }

  /** Never runs a command unconfined: where there is no sandbox, it fails. */
  async run(given: Job, launch: (program: Program) => Promise<CommandResult>): Promise<CommandResult> {
    const missing = this.#missing();
    if (missing) return { exitCode: 126, output: missing, stdout: '', stderr: missing, timedOut: false };
    const confinement = { ...given.confinement, workspace: realPath(resolve(given.confinement.workspace)) };
    const job = { ...given, confinement, cwd: confinement.view ? given.cwd : realPath(resolve(given.cwd)) };
    const cell = await this.#prepare(job);
    const { policy, socket } = cell;
    const gateway =
      policy.hosts.length > 0 ? await (await import('./proxy.ts')).openGateway(policy.hosts, socket) : undefined;
    let loopback: Guest | undefined;
    try {
      if (confinement.purpose === 'agent')
        loopback = await this.#loopbacks.join(confinement.workspace, confinement.sharesLoopback === true);
      const result = await launch(await this.#confine(job, cell, gateway, loopback));
      // An agent's shell line often hides a failure behind `;` or a pipe.
      if (result.exitCode === 0 && confinement.purpose !== 'agent') return result;
      const hint = findDenial({ output: result.output, cwd: job.cwd, policy, refused: gateway?.refused ?? [] });
      return hint ? { ...result, hint } : result;
    } finally {
      gateway?.close();
      loopback?.leave();
      cell.layers?.finish?.();
    }
  }

  wayIntoLoopback(workspace: string): Promise<string[]> | undefined {
    return this.#loopbacks.wayInto(realPath(resolve(workspace)));
  }

  async close(): Promise<void> {
    if (this.#scratch) await this.#running.close(this.#scratch.id);
  }

  #missing(): string | undefined {
    if (process.platform === 'darwin') return undefined;
    if (process.platform !== 'linux') return 'There is no sandbox on this system. On Windows, run Cadre in WSL 2.';
    const missing = Object.entries(this.#tools).flatMap(([name, path]) => (path ? [] : name));
    return missing.length > 0 ? `The sandbox needs ${missing.join(' and ')}. ${INSTALL}` : undefined;
  }

  /** False if none works here. */
  async #chooseMounter(run: RunCommand): Promise<boolean> {
    const names = Object.keys(MOUNTERS) as MounterName[];
    const proofOf = (name: MounterName): Proof =>
      new Proof(join(this.#host.stateDir, `layers-by-${name}.json`), this.#tools.bwrap);
    const proven = names.find((name) => proofOf(name).holds);
    if (proven) {
      this.#mounter = proven;
      return true;
    }
    for (const name of names) {
      this.#mounter = name;
      const problem = await this.#try(run, NOTHING, true);
      if (problem) continue;
      proofOf(name).keep();
      return true;
    }
    return false;
  }

  /** Why the program does not run in the sandbox. The trial's folders lie where worktrees do. */
  #try(run: RunCommand, program: Pick<Command, 'command' | 'args'>, isLayered: boolean): Promise<string | undefined> {
    const tryIn = async (folder: string): Promise<string | undefined> => {
      const [workspace, at] = [join(folder, 'worktree'), join(folder, 'checkout')];
      for (const top of [workspace, at]) mkdirSync(join(top, 'layer'), { recursive: true });
      const view = isLayered ? { at, layers: ['layer'], lent: [] } : undefined;
      const confinement: Confinement = {
        workspace,
        view,
        purpose: 'check',
        allowHosts: [],
        allowWrite: [],
        passEnv: [],
      };
      const { exitCode, output } = await run({
        ...program,
        cwd: view?.at ?? workspace,
        timeoutMs: 30_000,
        confinement,
      });
      if (exitCode === 0) return undefined;
      const cure = process.platform === 'linux' ? ALLOW_NAMESPACES : TURN_OFF;
      return `The sandbox does not start here (${output.trim() || `exit code ${exitCode}`}). ${cure}`;
    };
    return this.#running
      .withScratch(this.#host.stateDir, tryIn)
      .catch((error: unknown) => `The sandbox could not be set up: ${messageOf(error)}`);
  }

  async #prepare({ id, staging, program: { env }, confinement }: Job): Promise<Cell> {
    const { cadreHome, stateDir } = this.#host;
    const { workspace, checkout = workspace, purpose } = confinement;
    const scratch = this.#scratchPath();
    const folder = join(scratch, id);
    this.#running.makeScratch(id, folder);
    // An agent comes back for what it left in /tmp; a check must not depend on what an earlier one left.
    const temp = purpose === 'agent' ? join(scratch, keyOf(workspace)) : join(folder, 'tmp');
    const state = realPath(resolve(stateDir));
    const cache = join(isWithin(state, checkout) ? scratch : state, 'caches', keyOf(checkout));
    const home = this.#host.env.HOME ?? homedir();
    const policy = await policyFor(confinement, { home, cadreHome, stateDir, scratch, own: [temp, cache], env });
    const socket = process.platform === 'linux' ? join(folder, 'gateway') : undefined;
    const inner = innerEnvironment(env, confinement, cache);
    const caches: Layer[] = replacedCaches(home, env, inner)
      // Another file system may be one that the kernel cannot layer.
      .filter(([, lower]) => statSync(lower).dev === statSync(state).dev)
      .map(([at, lower]) => ({ at, lower, upper: join(state, 'caches', keyOf(at + workspace)) }));
    const wanted = layersOf(confinement, caches, staging);
    const layers = wanted.length > 0 ? MOUNTERS[this.#mounter](wanted, staging) : undefined;
    return { policy, folder, temp, layers, socket, env: inner };
  }

  async #confine({ cwd, program: { argv } }: Job, cell: Cell, gateway?: Gateway, loopback?: Guest): Promise<Program> {
    const { policy, folder, temp, layers, socket, env } = cell;
    if (process.platform === 'darwin') {
      return (await import('./seatbelt.ts')).inSeatbelt({ argv, env }, { policy, folder, temp, gateway });
    }
    const notice = join(folder, 'notice');
    writeFileSync(notice, PLACEHOLDER);
    return inBubblewrap(
      { argv, env },
      { ...this.#tools, cwd, policy, temp, notice, layers, loopback, gateway: gateway && socket },
    );
  }

  /** Under /tmp whatever TMPDIR says: a socket's path must be short, and no sandbox sees the real /tmp. */
  #scratchPath(): string {
    // Systems clear /tmp of what has lain idle for days.
    if (!this.#scratch || !existsSync(this.#scratch.path)) {
      const id = this.#scratch?.id ?? this.#running.open();
      const path = join(realPath('/tmp'), `cadre-${randomBytes(6).toString('hex')}`);
      this.#running.makeScratch(id, path);
      this.#scratch = { id, path };
    }
    return this.#scratch.path;
  }
}

function keyOf(path: string): string {
  return createHash('sha256').update(path).digest('hex').slice(0, 10);
}
