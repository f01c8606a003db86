import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { explain, Failure, kindOf } from '../calls/failure.ts';
import type { Provider } from '../provider.ts';

export interface Command {
  args: string[];
  env?: Record<string, string | undefined>;
  /** By path within the process's folder. Secrets and prompts go here, since arguments are public and limited. */
  files?: Record<string, string>;
  /** Which of the user's variables are this vendor's own. */
  ownVariables?: RegExp;
}

const NEUTRAL_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL)_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|DO_NOT_TRACK)$/i;

/**
 * Runs the CLI beside a watcher that waits on descriptor 3. That closes when Cadre lets go or dies, by any signal,
 * and the watcher then ends the whole process group and removes the folder.
 */
const WATCHED = `folder=$1; shift
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 1; rm -rf "$folder"; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`;

const SIGNED_OUT = /not (logged|signed) in|(log|sign) ?in\b|authenticat|unauthori[sz]ed|api key/i;
const NOT_RUNNABLE = [126, 127];
const MAX_STDERR = 500;
const LAST_WORDS_MS = 1000;

/** What a CLI has reported as its final failure. It has done its own retrying. */
export function cliError(provider: Provider, said: string, status?: number): Error {
  const reported = kindOf(said, status);
  const kind = ['transient', 'rejected'].includes(reported) && SIGNED_OUT.test(said) ? 'auth' : reported;
  const program = provider.config.command ?? provider.preset?.command;
  const cures: Partial<Record<typeof kind, string>> = {
    auth: `Run \`${program}\` in a terminal and sign in.`,
    'not-found': "Check the model's id.",
  };
  return explain(provider, new Failure(kind, said), cures[kind]);
}

/** A CLI in a private folder of its own, where it finds no project to read or change. */
export class CliProcess {
  readonly folder: string;
  readonly cwd: string;
  /** Resolves, with why, when it has ended. */
  readonly ended: Promise<Error>;
  /** The variables with which it was started. */
  variables: NodeJS.ProcessEnv = {};
  readonly #provider: Provider;
  readonly #env: NodeJS.ProcessEnv;
  #child: ChildProcessWithoutNullStreams | undefined;
  #stopped = false;
  #end = (_why: Error): void => {};

  constructor(provider: Provider, env: NodeJS.ProcessEnv, stateDir: string) {
    this.#provider = provider;
    this.#env = env;
    this.folder = resolve(stateDir, 'clis', randomUUID());
    this.cwd = join(this.folder, 'work');
    this.ended = new Promise((done) => {
      this.#end = done;
    });
  }

  start(command: Command): { stdin: Writable; stdout: Readable } {
    const { config, preset } = this.#provider;
    const program = config.command ?? preset?.command;
    if (this.#stopped) throw new Failure('crashed', 'it was stopped before it started');
    if (!program)
      throw explain(
        this.#provider,
        new Failure('rejected', 'it has no program'),
        'Name its command or preset in config.yaml.',
      );
    this.#writeFiles(command.files ?? {});
    this.variables = this.#environment(command);
    const child = spawn('/bin/sh', ['-c', WATCHED, 'cadre', this.folder, program, ...command.args], {
      cwd: this.cwd,
      env: this.variables,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.#child = child;
    this.#watch(child, program);
    return child;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    if (!this.#child) return;
    this.#child.stdio[3]?.destroy();
    await this.ended;
  }

  #writeFiles(files: Record<string, string>): void {
    mkdirSync(this.cwd, { recursive: true, mode: 0o700 });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.folder, path), content);
    }
  }

  #environment({ env = {}, ownVariables }: Command): NodeJS.ProcessEnv {
    const passed = Object.entries(this.#env).filter(
      ([name]) => NEUTRAL_VARIABLES.test(name) || ownVariables?.test(name),
    );
    const ours = Object.entries(env).filter(([, value]) => value !== undefined);
    const direct = [this.#env.no_proxy ?? this.#env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
    const given = Object.entries(this.#provider.config.env ?? {});
    return Object.fromEntries([...passed, ['no_proxy', direct], ['NO_PROXY', direct], ...given, ...ours]);
  }

  #watch(child: ChildProcessWithoutNullStreams, program: string): void {
    let stderr = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR);
    });
    // A write fails only because the process has gone, which its exit reports.
    child.stdin.on('error', () => {});
    child.on('error', (error) => this.#end(new Failure('crashed', error.message)));
    const closed = new Promise((done) => child.on('close', done));
    child.on('exit', async (code, signal) => {
      child.stdio[3]?.destroy();
      await Promise.race([closed, sleep(LAST_WORDS_MS, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
      this.#end(this.#whyEnded(program, code ?? signal, stripVTControlCharacters(stderr).trim()));
    });
  }

  #whyEnded(program: string, status: number | string | null, stderr: string): Error {
    const provider = this.#provider;
    if (NOT_RUNNABLE.includes(Number(status))) {
      const cure = `Install ${provider.preset?.name ?? 'it'}, or give its path as the command in config.yaml.`;
      return explain(provider, new Failure('not-found', `\`${program}\` could not be run (${stderr})`), cure);
    }
    const said = `\`${program}\` ended with ${status}: ${stderr}`;
    return SIGNED_OUT.test(stderr) ? cliError(provider, said) : new Failure('crashed', said);
  }
}
