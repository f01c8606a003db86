import type { ChildProcess, StdioOptions } from 'node:child_process';
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { runSystemProgram } from '../disk/launcher.ts';
import { findProgram } from '../disk/system.ts';

export interface Outputs {
  stdout: Readable;
  stderr: Readable;
}

/** A command's standard streams. */
export interface Streams {
  /** The command's ends. */
  stdio: StdioOptions;
  /** Once the command has started. */
  connect(child: ChildProcess): Outputs;
  /** If it has not. */
  abandon(): void;
}

export async function openStreams(
  folder: string,
  input: string | undefined,
  path?: string,
  platform: string = process.platform,
): Promise<Streams> {
  return platform === 'linux' ? namedStreams(folder, input, path) : unnamedStreams(input);
}

/** Seatbelt refuses even `fstat` on a stream whose name lies in a hidden folder, and Node then aborts. */
function unnamedStreams(input: string | undefined): Streams {
  return {
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    connect(child) {
      // A command need not read its input.
      child.stdin?.on('error', () => {}).end(input);
      return child as Outputs;
    },
    abandon() {},
  };
}

/**
 * A file for input and two named pipes for output, made in `folder`. Node's own pipes are sockets, which Linux
 * refuses to open again as /dev/stdin, /dev/stdout or /dev/stderr.
 */
async function namedStreams(folder: string, input: string | undefined, path?: string): Promise<Streams> {
  const [stdin, stdout, stderr] = [join(folder, 'in'), join(folder, 'out'), join(folder, 'err')];
  await runSystemProgram([
    findProgram('mkfifo', `/usr/bin:/bin:${path}`) ?? 'mkfifo',
    resolve(stdout),
    resolve(stderr),
  ]);
  if (input !== undefined) writeFileSync(stdin, input);
  const [out, err] = [openPipe(stdout), openPipe(stderr)];
  const stdio: (number | 'ignore')[] = [input === undefined ? 'ignore' : openSync(stdin, 'r'), out.writer, err.writer];
  // The output ends when the command's own copies have closed too.
  const handOver = (): Outputs => {
    for (const end of stdio) if (end !== 'ignore') closeSync(end);
    return { stdout: out.reader, stderr: err.reader };
  };
  return {
    stdio,
    connect: handOver,
    abandon() {
      for (const reader of Object.values(handOver())) reader.destroy();
    },
  };
}

/** The reading end goes first and does not block, since either end would wait for the other. */
function openPipe(path: string): { reader: Readable; writer: number } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd, readable: true, writable: false }), writer };
}
