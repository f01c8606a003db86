import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CadreError } from '@cadre/protocol';
import type { Command, CommandResult, RunCommand } from './command.ts';
import { findProgram } from './disk.ts';
import { execute, type Program } from './execute.ts';
import { Ledger } from './ledger.ts';
import { Output } from './output.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import { SecretMask, scrubEnvironment } from './secrets.ts';

const SETTLE_MS = 750;
const FIRST_OUTPUT_ROUNDS = 4;

export interface ShellOptions {
  env: NodeJS.ProcessEnv;
  cadreHome: string;
  stateDir: string;
  /** The configured providers' keys and Cadre's token. */
  secrets: () => string[];
}

/** Starts every command of a Cadre process, and sees to it that none outlives its purpose. */
export class Shell {
  readonly #options: ShellOptions;
  readonly #ledger: Ledger;
  readonly #running = new Map<AbortController, Promise<CommandResult>>();
  #sandbox: Promise<Sandbox> | undefined;
  #problem: Promise<string | undefined> | undefined;
  #bash: string | undefined;
  #closed: CadreError | undefined;

  constructor(options: ShellOptions) {
    this.#options = options;
    this.#ledger = new Ledger(join(options.stateDir, 'commands'));
  }

  readonly run: RunCommand = async (command) => this.#track(command, new Output(this.#options.secrets()));

  /** Starts a server, which runs until `signal` aborts, and gives what it prints in its first moments. */
  async start(command: Command): Promise<{ running: boolean; output: string }> {
    const output = new Output(this.#options.secrets());
    const ended = this.#track({ ...command, timeoutMs: Number.POSITIVE_INFINITY }, output);
    for (let round = 0; round < FIRST_OUTPUT_ROUNDS; round += 1) {
      const result = await Promise.race([ended, sleep(SETTLE_MS, undefined, { ref: false })]);
      if (result) return { running: false, output: describeEnd(result) };
      if (output.texts().output) break;
    }
    return { running: true, output: output.texts().output };
  }

  /** Undefined when the OS sandbox works here; else why not, and how to get it. */
  sandboxProblem(): Promise<string | undefined> {
    this.#problem ??= this.#loadSandbox().then((sandbox) => sandbox.findProblem(this.run));
    return this.#problem;
  }

  /** Ends the commands that dead Cadre processes left behind. */
  endOrphans(): Promise<void> {
    return this.#ledger.endOrphans();
  }

  /** Cadre's environment, less provider keys and its token. */
  environment(): Record<string, string> {
    return scrubEnvironment(this.#options.env, this.#options.secrets());
  }

  /** The text with provider keys and Cadre's token hidden. */
  mask(text: string): string {
    const mask = new SecretMask(this.#options.secrets());
    return mask.push(text) + mask.end();
  }

  /** Stops every command, and starts no more. */
  async close(): Promise<void> {
    this.#closed ??= new CadreError('workspace-error', 'The command was stopped because Cadre is closing.');
    for (const stop of this.#running.keys()) stop.abort(this.#closed);
    await Promise.allSettled(this.#running.values());
    await (await this.#sandbox)?.close();
  }

  async #track(command: Command, output: Output): Promise<CommandResult> {
    if (this.#closed) throw this.#closed;
    command.signal?.throwIfAborted();
    const stop = new AbortController();
    const forward = (): void => stop.abort(command.signal?.reason);
    command.signal?.addEventListener('abort', forward);
    const result = this.#run({ ...command, signal: stop.signal }, output);
    this.#running.set(stop, result);
    try {
      return await result;
    } finally {
      this.#running.delete(stop);
      command.signal?.removeEventListener('abort', forward);
    }
  }

  async #run(command: Command, output: Output): Promise<CommandResult> {
    const id = this.#ledger.open();
    const launch = async ({ argv, env }: Program): Promise<CommandResult> => {
      const folder = join(this.#options.stateDir, `streams-${id}`);
      this.#ledger.makeScratch(id, folder);
      const onStart = (pid: number): void => this.#ledger.started(id, pid);
      const ending = await execute(command, { id, argv, env, folder, output, onStart });
      command.signal?.throwIfAborted();
      return { ...ending, ...output.texts() };
    };
    try {
      const program = { argv: this.#argvOf(command), env: { ...this.environment(), ...command.env } };
      const { confinement, cwd } = command;
      if (!confinement) return await launch(program);
      return await (await this.#loadSandbox()).run({ id, cwd, program, confinement }, launch);
    } finally {
      await this.#ledger.close(id);
    }
  }

  #loadSandbox(): Promise<Sandbox> {
    this.#sandbox ??= import('./sandbox/sandbox.ts').then(({ Sandbox }) => new Sandbox(this.#options, this.#ledger));
    return this.#sandbox;
  }

  #argvOf({ command, args }: Command): string[] {
    if (args) return [command, ...args];
    this.#bash ??= findProgram('bash', `${this.#options.env.PATH}:/bin`);
    // Bash reads ~/.bashrc when it believes that sshd started it.
    return this.#bash ? [this.#bash, '--norc', '-c', '--', command] : ['/bin/sh', '-c', command];
  }
}

function describeEnd({ exitCode, output, denial }: CommandResult): string {
  const end = exitCode === null ? 'It was killed.' : `Exit code ${exitCode}.`;
  return [output.trimEnd(), end, denial].filter(Boolean).join('\n');
}
