import { join } from 'node:path';

import { CadreError } from '@cadre/protocol';
import { findProgram } from '../disk/system.ts';
import { withoutKeys } from '../secrets/credentials.ts';
import { Secrets } from '../secrets/secrets.ts';
import { AgentCommands } from './agent-commands.ts';
import type { Command, CommandResult, RunCommand } from './command.ts';
import { execute, type Program } from './execute.ts';
import { Output } from './output.ts';
import { RunningCommands } from './running.ts';
import type { Sandbox, SandboxSupport } from './sandbox/sandbox.ts';

export interface ShellOptions {
  env: NodeJS.ProcessEnv;
  cadreHome: string;
  stateDir: string;
  /** The configured providers' keys and Cadre's token. */
  keys: () => string[];
}

/** Starts every command of a Cadre process, and sees to it that none outlives its purpose. */
export class Shell {
  readonly secrets: Secrets;
  readonly agents: AgentCommands;
  readonly #options: ShellOptions;
  readonly #underWay: RunningCommands;
  readonly #running = new Map<AbortController, Promise<CommandResult>>();
  readonly #clearing = new Set<Promise<void>>();
  #sandbox: Promise<Sandbox> | undefined;
  #support: Promise<SandboxSupport> | undefined;
  #bash: string | undefined;
  #closed: CadreError | undefined;

  constructor(options: ShellOptions) {
    this.#options = options;
    this.secrets = new Secrets(options.env, options.keys);
    this.agents = new AgentCommands(join(options.stateDir, 'outputs'));
    this.#underWay = new RunningCommands(join(options.stateDir, 'commands'));
  }

  readonly run: RunCommand = async (command) =>
    this.#track(command, new Output(this.secrets.values(), command.onOutput));

  /** The start of a command line that leads to the loopback of a workspace's sandboxed servers, while there is one. */
  async wayIntoLoopback(workspace: string): Promise<string[] | undefined> {
    return (await this.#sandbox)?.wayIntoLoopback(workspace);
  }

  /** What the OS sandbox can do here. */
  sandboxSupport(): Promise<SandboxSupport> {
    this.#support ??= this.#loadSandbox().then((sandbox) => sandbox.findSupport(this.run));
    return this.#support;
  }

  /** Tries what ordinary commands do, which takes longer than finding out that the sandbox starts. */
  async trySandbox(): Promise<string | undefined> {
    return (await this.#loadSandbox()).tryNode(this.run);
  }

  /** Lends a private folder in the state folder. If this process dies, the next removes it. */
  withScratch<Result>(job: (folder: string) => Promise<Result>): Promise<Result> {
    return this.#underWay.withScratch(this.#options.stateDir, job);
  }

  /** Ends the commands that dead Cadre processes left behind. */
  endOrphans(): Promise<void> {
    this.agents.expire();
    return this.#underWay.endOrphans();
  }

  /** Cadre's environment, less provider keys and its token. */
  readonly environment = (): Record<string, string> => withoutKeys(this.#options.env, this.#options.keys());

  /** Stops every command, and starts no more. */
  async close(): Promise<void> {
    this.#closed ??= new CadreError('workspace-error', 'The command was stopped because Cadre is closing.');
    for (const stop of this.#running.keys()) stop.abort(this.#closed);
    await Promise.allSettled(this.#running.values());
    await Promise.all(this.#clearing);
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
    const id = this.#underWay.open();
    const folder = join(this.#options.stateDir, `command-${id}`);
    const launch = async ({ argv, env }: Program): Promise<CommandResult> => {
      const onStart = (pid: number): void => this.#underWay.started(id, pid);
      const ending = await execute(command, { id, argv, env, folder, output, onStart });
      command.signal?.throwIfAborted();
      return { ...ending, ...output.texts() };
    };
    try {
      this.#underWay.makeScratch(id, folder);
      const { confinement, cwd, adapt } = command;
      const inherited = adapt?.(this.environment()) ?? this.environment();
      const program = { argv: this.#argvOf(command), env: { ...inherited, ...command.env } };
      if (!confinement) return await launch(program);
      return await (await this.#loadSandbox()).run({ id, cwd, staging: folder, program, confinement }, launch);
    } finally {
      // The kernel may still be unmounting its layers. What cannot be removed now, the next process removes.
      const clearing = this.#underWay.close(id).catch(() => undefined);
      this.#clearing.add(clearing);
      void clearing.then(() => this.#clearing.delete(clearing));
    }
  }

  #loadSandbox(): Promise<Sandbox> {
    this.#sandbox ??= import('./sandbox/sandbox.ts').then(({ Sandbox }) => new Sandbox(this.#options, this.#underWay));
    return this.#sandbox;
  }

  #argvOf({ command, args }: Command): string[] {
    if (args) return [command, ...args];
    this.#bash ??= findProgram('bash', `${this.#options.env.PATH}:/bin`);
    // Bash reads ~/.bashrc when it believes that sshd started it.
    return this.#bash ? [this.#bash, '--norc', '-c', '--', command] : ['/bin/sh', '-c', command];
  }
}
