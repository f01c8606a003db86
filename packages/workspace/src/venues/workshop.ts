import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Call, type CheckResult, messageOf } from '@cadre/protocol';
import type { CommandResult, RunCommand } from '../commands/command.ts';
import type { Shell } from '../commands/shell.ts';
import { makePrivateFolder } from '../disk/entries.ts';
import { withPathsMoved } from '../disk/paths.ts';
import { removeTree } from '../disk/removal.ts';
import { namesIn, statIfReachable } from '../disk/walk.ts';
import type { Setup } from '../worktrees/installer.ts';
import { type LineToServer, lineToServer, type Order, type Parcel } from './messages.ts';
import { Mirror } from './mirror.ts';
import { OutputStream } from './output-stream.ts';
import { THIS_MACHINE } from './venue.ts';

export interface WorkshopOptions {
  /** For this worker alone. */
  folder: string;
  shell: Shell;
  /** By the worker's own settings. */
  sandbox: Setup['sandbox'];
  /** Is told of each job as it ends. */
  log(line: string): void;
}

const KEPT_MS = 30 * 86_400_000;
const STOPPED = { exitCode: null, output: '', timedOut: false };

/** Does the jobs that servers give a worker, as they would be done on the server itself. */
export class Workshop {
  readonly #options: WorkshopOptions;
  readonly #mirrors = new Map<string, Promise<Mirror>>();

  constructor(options: WorkshopOptions) {
    this.#options = options;
  }

  /** Cleans up after a worker that died, and forgets the projects that no server has asked for in a long time. */
  async recover(): Promise<void> {
    const { folder, shell } = this.#options;
    await shell.endOrphans();
    makePrivateFolder(folder);
    const projects = namesIn(folder).map((name) => join(folder, name));
    await removeTree(...projects.filter((path) => (statIfReachable(path)?.mtimeMs ?? 0) < Date.now() - KEPT_MS));
  }

  /** Never rejects. A job ends with its call. */
  readonly serve = async (call: Call, leaveSlot: () => void): Promise<void> => {
    const line = lineToServer(call);
    try {
      const order = await line.hear('gate', 'prepare');
      const mirror = await this.#mirrorFor(order.parcel);
      const branch = await mirror.receive(order.parcel, line);
      const setup = this.#setupFor(order.parcel, mirror, call.signal);
      const job = { line, mirror, branch, setup };
      const outcome = await (order.kind === 'gate' ? gate(order, job) : command(order, job, leaveSlot));
      this.#options.log(`${order.parcel.root}: ${outcome}`);
    } catch (error) {
      if (call.signal.aborted) return;
      line.say({ kind: 'failed', reason: messageOf(error) });
      this.#options.log(`A job failed: ${messageOf(error)}`);
    }
  };

  #mirrorFor(parcel: Parcel): Promise<Mirror> {
    const { folder, shell } = this.#options;
    const opening =
      this.#mirrors.get(parcel.origin) ??
      Mirror.open(join(folder, parcel.origin.slice(0, 12)), parcel, {
        stateDir: folder,
        home: folder,
        environment: shell.environment,
      });
    this.#mirrors.set(parcel.origin, opening);
    opening.catch(() => this.#mirrors.delete(parcel.origin));
    return opening;
  }

  #setupFor(
    { project, setupCommands, groundwork, owed, venv, hosts }: Parcel,
    mirror: Mirror,
    signal: AbortSignal,
  ): Setup {
    const { shell, sandbox } = this.#options;
    return {
      project,
      commands: setupCommands,
      groundwork,
      owed,
      signal,
      run: venv ? activating(join(mirror.repository.root, venv), shell.run) : shell.run,
      sandbox: sandbox && { ...sandbox, allowHosts: [...sandbox.allowHosts, ...hosts] },
    };
  }
}

interface Job {
  line: LineToServer;
  mirror: Mirror;
  branch: string;
  setup: Setup;
}

async function gate(
  { parcel, commands: given, cwd }: Order<'gate'>,
  { line, mirror, branch, setup }: Job,
): Promise<string> {
  const { repository } = mirror;
  const moved = (text: string): string => withPathsMoved(text, parcel.root, repository.root);
  const commands = given.map((each) => ({ ...each, command: moved(each.command), args: each.args?.map(moved) }));
  const { tree } = parcel;
  const { status, checks } = await THIS_MACHINE.gate({
    repository,
    gate: { commands, cwd, setup },
    due: commands,
    tree,
    branch,
  });
  line.say({ kind: 'verdict', tree, isSetUp: status !== 'setup-failed', checks: asOnServer(checks, mirror, parcel) });
  return `the gate is ${status}`;
}

async function command(
  order: Order<'prepare'>,
  { line, mirror, branch, setup }: Job,
  leaveSlot: () => void,
): Promise<string> {
  const { parcel } = order;
  const writer = await mirror.writerFor(order, branch, setup.sandbox?.canLayer === true);
  const { worktree, received } = writer;
  const job = { repository: mirror.repository, worktree, setup, written: [...received], isConfined: true, hosts: [] };
  const { failure, start } = await THIS_MACHINE.prepare(job);
  line.say({ kind: 'prepared', failure: failure && asOnServer(failure, mirror, parcel) });

  const { command, folder, env, outlasts, timeoutMs } = await line.hear('start');
  if (!existsSync(join(worktree.directory, parcel.project, folder)))
    throw new Error(
      `it has no folder ${folder}, since it gets none that is empty or that git ignores. Give another cwd.`,
    );
  if (outlasts) leaveSlot();
  const stop = new AbortController();
  let isRunning = true;
  line
    .hear('stop')
    .catch(() => {
      if (isRunning) writer.work = undefined;
    })
    .then(() => stop.abort());
  const shown = (text: string): string => withPathsMoved(text, worktree.shownAt, parcel.root);
  const stream = new OutputStream((text) => line.say({ kind: 'output', text }));
  const { exitCode, output, timedOut, hint }: Omit<CommandResult, 'stdout' | 'stderr'> = await start({
    command: withPathsMoved(command, parcel.root, worktree.shownAt),
    folder,
    env,
    outlasts,
    timeoutMs: timeoutMs ?? Number.POSITIVE_INFINITY,
    signal: stop.signal,
    onOutput: (text) => stream.add(shown(text)),
  }).catch((error: unknown) => (stop.signal.aborted ? STOPPED : Promise.reject(error)));
  isRunning = false;
  stream.flush();
  line.call.signal.throwIfAborted();
  const result = { exitCode, output: shown(output), timedOut, hint: hint && shown(hint) };
  await mirror.handIn(writer, parcel, (work, pack) => line.say({ kind: 'ended', result, work }, pack));
  return `a command ${exitCode === null ? 'was ended' : `exited with ${exitCode}`}`;
}

function asOnServer(checks: CheckResult[], { repository }: Mirror, { root }: Parcel): CheckResult[] {
  return checks.map((check) => ({ ...check, output: withPathsMoved(check.output, repository.root, root) }));
}

function activating(venv: string, run: RunCommand): RunCommand {
  return ({ adapt = (env) => env, ...command }) =>
    run({
      ...command,
      adapt: (env) => adapt({ ...env, VIRTUAL_ENV: venv, PATH: `${join(venv, 'bin')}${delimiter}${env.PATH}` }),
    });
}
