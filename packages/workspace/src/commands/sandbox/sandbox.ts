import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '@cadre/protocol';
import { isWithin, realPath } from '../../files/paths.ts';
import type { CommandResult, Confinement, RunCommand } from '../command.ts';
import { findProgram } from '../disk.ts';
import type { Program } from '../execute.ts';
import type { Ledger } from '../ledger.ts';
import { inBubblewrap } from './bubblewrap.ts';
import { findDenial, TURN_OFF } from './denial.ts';
import { maskedIndex } from './masked-index.ts';
import { guardedPaths, type Policy, policyFor } from './policy.ts';
import type { Gateway } from './proxy.ts';
import { findRepository, type Repository } from './survey.ts';
import { innerEnvironment } from './toolchains.ts';

const INSTALL = 'Install bubblewrap and socat, for example with `sudo apt-get install bubblewrap socat`.';
const ALLOW_NAMESPACES =
  'It needs unprivileged user namespaces: on Ubuntu, an AppArmor profile for bwrap; in a container, a seccomp profile that allows them.';
const NOTICE = "# Cadre's sandbox hides this file from commands.\n";

interface Host {
  env: NodeJS.ProcessEnv;
  cadreHome: string;
  stateDir: string;
}

interface Job {
  /** The command's entry in the ledger. */
  id: string;
  cwd: string;
  program: Program;
  confinement: Confinement;
}

interface Cell {
  /** With links resolved. */
  cwd: string;
  policy: Policy;
  repository: Repository | undefined;
  /** Holds what lasts for one command. */
  folder: string;
  temp: string;
  /** Where its gateway listens, if not on a port. */
  socket: string | undefined;
  env: Record<string, string>;
}

/** Confines commands with bubblewrap on Linux and Seatbelt on macOS. */
export class Sandbox {
  readonly #host: Host;
  readonly #ledger: Ledger;
  readonly #tools: { bwrap: string; socat: string };
  #scratch: { id: string; path: string } | undefined;

  constructor(host: Host, ledger: Ledger) {
    this.#host = host;
    this.#ledger = ledger;
    const find = (name: string): string => findProgram(name, host.env.PATH) ?? '';
    this.#tools = { bwrap: find('bwrap'), socat: find('socat') };
  }

  /** Tries a command, since the programs can be installed and still be refused by the kernel. */
  async findProblem(run: RunCommand): Promise<string | undefined> {
    const missing = this.#missing();
    if (missing) return missing;
    try {
      const workspace = join(this.#scratchPath(), 'trial');
      mkdirSync(workspace, { recursive: true });
      const confinement: Confinement = { workspace, purpose: 'check', allowHosts: [], allowWrite: [] };
      const { exitCode, output } = await run({ command: 'exit 0', cwd: workspace, timeoutMs: 30_000, confinement });
      if (exitCode === 0) return undefined;
      const cure = process.platform === 'linux' ? ALLOW_NAMESPACES : TURN_OFF;
      return `The sandbox does not start here (${output.trim() || `exit code ${exitCode}`}). ${cure}`;
    } catch (error) {
      return `The sandbox could not be set up: ${messageOf(error)}`;
    }
  }

  /** Never runs a command unconfined: where there is no sandbox, the result is a denial. */
  async run(job: Job, launch: (program: Program) => Promise<CommandResult>): Promise<CommandResult> {
    const missing = this.#missing();
    if (missing)
      return { exitCode: 126, output: missing, stdout: '', stderr: missing, timedOut: false, denial: missing };
    const cell = await this.#prepare(job);
    const { policy, socket } = cell;
    const gateway =
      policy.hosts.length > 0 ? await (await import('./proxy.ts')).openGateway(policy.hosts, socket) : undefined;
    try {
      const result = await launch(await this.#confine(job, cell, gateway));
      // An agent's shell line often hides a failure behind `;` or a pipe.
      if (result.exitCode === 0 && job.confinement.purpose !== 'agent') return result;
      const denial = findDenial({ output: result.output, cwd: job.cwd, policy, refused: gateway?.refused ?? [] });
      return denial ? { ...result, denial } : result;
    } finally {
      gateway?.close();
    }
  }

  async close(): Promise<void> {
    if (this.#scratch) await this.#ledger.close(this.#scratch.id);
  }

  #missing(): string | undefined {
    if (process.platform === 'darwin') return undefined;
    if (process.platform !== 'linux') return 'There is no sandbox on this system. On Windows, run Cadre in WSL 2.';
    const missing = Object.entries(this.#tools).flatMap(([name, path]) => (path ? [] : name));
    return missing.length > 0 ? `The sandbox needs ${missing.join(' and ')}. ${INSTALL}` : undefined;
  }

  async #prepare({ id, cwd: given, program: { env }, confinement }: Job): Promise<Cell> {
    const { cadreHome, stateDir } = this.#host;
    const workspace = realPath(resolve(confinement.workspace));
    const cwd = realPath(resolve(given));
    const repository = findRepository(workspace);
    const scratch = this.#scratchPath();
    const folder = join(scratch, id);
    this.#ledger.makeScratch(id, folder);
    // An agent comes back for what it left in /tmp; a check must not depend on what an earlier one left.
    const temp = confinement.purpose === 'agent' ? join(scratch, keyOf(workspace)) : join(folder, 'tmp');
    const cacheRoot = isWithin(scratch, workspace) ? scratch : realPath(resolve(stateDir));
    const cache = join(cacheRoot, 'caches', keyOf(repository?.commonDir ?? workspace));
    const home = this.#host.env.HOME ?? homedir();
    const around = { cwd, home, cadreHome, stateDir, scratch, own: [temp, cache], env, repository };
    const policy = await policyFor({ ...confinement, workspace }, around);
    const socket = process.platform === 'linux' ? join(folder, 'gateway') : undefined;
    return { cwd, policy, repository, folder, temp, socket, env: innerEnvironment(env, confinement, cache) };
  }

  async #confine({ id, program: { argv } }: Job, cell: Cell, gateway?: Gateway): Promise<Program> {
    const { cwd, policy, repository, folder, temp, socket, env } = cell;
    if (process.platform === 'darwin') {
      return (await import('./seatbelt.ts')).inSeatbelt({ argv, env }, { policy, temp, gateway });
    }
    const standIns = repository ? await maskedIndex(repository, policy.hidden, join(folder, 'index')) : {};
    const notice = join(folder, 'notice');
    writeFileSync(notice, NOTICE);
    // Only what exists can be mounted read-only. Git does not list an empty folder, so that is what stands in.
    this.#ledger.holdPlaceholders(id, guardedPaths(policy.workspace, cwd));
    const bubble = { ...this.#tools, cwd, policy, temp, notice, standIns, gateway: gateway && socket };
    return inBubblewrap({ argv, env }, bubble);
  }

  /** Under /tmp whatever TMPDIR says: a socket's path must be short, and no sandbox sees the real /tmp. */
  #scratchPath(): string {
    // Systems clear /tmp of what has lain idle for days.
    if (!this.#scratch || !existsSync(this.#scratch.path)) {
      const id = this.#scratch?.id ?? this.#ledger.open();
      const path = join(realPath('/tmp'), `cadre-${randomBytes(6).toString('hex')}`);
      this.#ledger.makeScratch(id, path);
      this.#scratch = { id, path };
    }
    return this.#scratch.path;
  }
}

function keyOf(path: string): string {
  return createHash('sha256').update(path).digest('hex').slice(0, 10);
}
