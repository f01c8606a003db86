import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { mkdtempSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { quoted } from './paths.ts';
import { readBytes, unlessOutOfReach } from './system.ts';

const IDLE_MS = 5000;
const LONGEST_COMPLAINT = 100_000;
/** An exit code of `xargs`. */
const SOME_FAILED = 123;

export interface Launch {
  argv: string[];
  /** Beside the launcher's own. */
  variables: Record<string, string>;
  input: Buffer | string;
  /** Of its output. */
  maxBytes?: number;
}

export interface Exit {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** By environment. */
const launchers = new Map<string, Launcher>();

/**
 * Runs a short program from a waiting shell. Node forks its whole heap for each child, which costs more than most git
 * calls do, and holds up everything else in the process.
 */
export async function launch(env: NodeJS.ProcessEnv, job: Launch): Promise<Exit> {
  const key = JSON.stringify(env);
  const launcher =
    launchers.get(key) ?? new Launcher(env, () => launchers.get(key) === launcher && launchers.delete(key));
  launchers.set(key, launcher);
  return launcher.run(job);
}

/** Runs one of the system's own programs, and gives its output. */
export async function runSystemProgram(argv: string[], input: Launch['input'] = '', accepted = [0]): Promise<Buffer> {
  const { code, stdout, stderr } = await launch({ PATH: '/usr/bin:/bin' }, { argv, variables: {}, input });
  if (accepted.includes(code)) return stdout;
  throw new Error(`${argv[0]} failed: ${stderr.trim() || `it ended with ${code}`}`);
}

/** Runs one of GNU's programs on the files in `directory` whose `paths` are each ended by NUL. Some may be missing. */
export function runOnFiles(argv: string[], directory: string, paths: Buffer): Promise<Buffer> {
  const forEach = ['env', `--chdir=${directory}`, 'xargs', '--null', '--no-run-if-empty'];
  return runSystemProgram([...forEach, ...argv, '--'], paths, [0, SOME_FAILED]);
}

class Launcher {
  /** Holds the jobs' streams. The shell removes it when its input closes, as it does when Cadre dies. */
  readonly #folder = mkdtempSync(join(tmpdir(), 'cadre-git-'));
  readonly #shell: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Map<string, (code: number | Error) => void>();
  readonly #idle: NodeJS.Timeout;
  #jobs = 0;

  constructor(env: NodeJS.ProcessEnv, onEnd: () => void) {
    this.#shell = spawn('/bin/sh', [], { env, cwd: this.#folder, stdio: ['pipe', 'pipe', 'ignore'] });
    const end = (): void => {
      onEnd();
      this.#shell.stdin.end();
      for (const settle of this.#waiting.values()) settle(new Error('The shell that starts programs has ended'));
    };
    this.#idle = setTimeout(() => this.#waiting.size === 0 && end(), IDLE_MS).unref();
    this.#shell.on('error', end).on('close', end).unref();
    this.#shell.stdin
      .on('error', end)
      .write(`trap '' INT; trap ${quoted(`wait; /bin/rm -rf ${quoted(this.#folder)}`)} EXIT\n`);
    let partial = '';
    this.#shell.stdout.setEncoding('utf8').on('data', (text: string) => {
      const lines = (partial + text).split('\n');
      partial = lines.pop() ?? '';
      for (const [id = '', code] of lines.map((line) => line.split(' '))) this.#waiting.get(id)?.(Number(code));
    });
  }

  async run({ argv, variables, input, maxBytes = Number.POSITIVE_INFINITY }: Launch): Promise<Exit> {
    const id = String(++this.#jobs);
    const path = (stream: string): string => join(this.#folder, `${id}.${stream}`);
    const read = (stream: string, most: number): Buffer =>
      readBytes(path(stream), 0, Math.min(most, statSync(path(stream)).size));
    const replies = this.#shell.stdout as Socket;
    try {
      const words = [
        ...Object.entries(variables).map(([name, value]) => `${name}=${quoted(value)}`),
        ...argv.map(quoted),
      ];
      if (words.some((word) => word.includes('\0'))) throw new Error('An argument holds a null character');
      if (input.length > 0) writeFileSync(path('in'), input);
      const code = await new Promise<number | Error>((settle) => {
        this.#waiting.set(id, settle);
        replies.ref();
        const streams = `<${input.length > 0 ? `${id}.in` : '/dev/null'} >${id}.out 2>${id}.err`;
        // Dash keeps the jobs that have ended as zombies, until it is asked about them.
        this.#shell.stdin.write(`jobs >/dev/null; { ${words.join(' ')} ${streams}; echo ${id} $?; } &\n`);
      });
      if (code instanceof Error) throw code;
      return {
        code,
        stdout: read('out', maxBytes),
        stderr: code === 0 ? '' : read('err', LONGEST_COMPLAINT).toString(),
      };
    } finally {
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) replies.unref();
      this.#idle.refresh();
      for (const stream of input.length > 0 ? ['in', 'out', 'err'] : ['out', 'err'])
        unlessOutOfReach(() => unlinkSync(path(stream)));
    }
  }
}
