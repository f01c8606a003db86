import { execFile } from 'node:child_process';
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { findProgram } from '../disk/system.ts';

/** A command's standard streams. */
export interface Streams {
  /** The command's ends. */
  stdio: [number | 'ignore', number, number];
  stdout: Readable;
  stderr: Readable;
}

/**
 * A file for input and two named pipes for output, made in `folder`. Node's own pipes are sockets, which Linux
 * refuses to open again as /dev/stdin, /dev/stdout or /dev/stderr.
 */
export async function openStreams(folder: string, input: string | undefined, path?: string): Promise<Streams> {
  const [stdin, stdout, stderr] = [join(folder, 'in'), join(folder, 'out'), join(folder, 'err')];
  await promisify(execFile)(findProgram('mkfifo', `/usr/bin:/bin:${path}`) ?? 'mkfifo', [stdout, stderr], { env: {} });
  if (input !== undefined) writeFileSync(stdin, input);
  const [out, err] = [openPipe(stdout), openPipe(stderr)];
  return {
    stdio: [input === undefined ? 'ignore' : openSync(stdin, 'r'), out.writer, err.writer],
    stdout: out.reader,
    stderr: err.reader,
  };
}

/** Once the command has its own copies. The output ends when those have closed too. */
export function closeCommandEnds({ stdio }: Streams): void {
  for (const end of stdio) if (end !== 'ignore') closeSync(end);
}

/** The reading end goes first and does not block, since either end would wait for the other. */
function openPipe(path: string): { reader: Readable; writer: number } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd, readable: true, writable: false }), writer };
}
