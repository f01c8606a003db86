import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@cadre/protocol';
import type { Command } from './command.ts';
import type { Output } from './output.ts';
import { type Outputs, openStreams, type Streams } from './streams.ts';
import { awaitSandbox, endTree, markerOf } from './tree.ts';

export const LONGEST_TIMER_MS = 2 ** 31 - 1;
const DRAIN_MS = 200;
const OUTPUTS = ['stdout', 'stderr'] as const;

export interface Program {
  argv: string[];
  env: Record<string, string>;
}

interface Launch extends Program {
  id: string;
  /** An empty folder that lasts as long as the command. */
  folder: string;
  output: Output;
  onStart: (pid: number) => void;
}

interface Ending {
  exitCode: number | null;
  timedOut: boolean;
}

/** Runs a program in a process group of its own. Resolves once nothing that it started is left. */
export async function execute(command: Command, launch: Launch): Promise<Ending> {
  let child: ChildProcess;
  let outputs: Outputs;
  try {
    const streams = await openStreams(launch.folder, command.stdin, launch.env.PATH);
    child = await start(command, launch, streams);
    outputs = streams.connect(child);
  } catch (error) {
    launch.output.add('stderr', `${whyNotStarted(command, error)}\n`);
    return { exitCode: 127, timedOut: false };
  }
  const recordings = OUTPUTS.map((name) => launch.output.record(name, outputs[name]));
  try {
    if (child.pid) launch.onStart(child.pid);
    return await ending(child, command);
  } finally {
    const isContained = command.confinement && process.platform === 'linux' && child.exitCode !== null;
    await (isContained ? awaitSandbox : endTree)(launch.id, child.pid);
    // Nothing in a sandbox writes any more, but with bubblewrap's overlays its pipes close only once the disk is flushed.
    const drained = isContained ? nextPoll() : sleep(DRAIN_MS, undefined, { ref: false });
    await Promise.race([Promise.all(recordings), drained.then(nextPoll)]);
    for (const name of OUTPUTS) outputs[name].destroy();
    await Promise.all(recordings);
  }
}

async function start(
  { cwd, signal, confinement }: Command,
  { id, argv, env }: Launch,
  streams: Streams,
): Promise<ChildProcess> {
  const [program = '', ...args] = argv;
  try {
    signal?.throwIfAborted();
    const child = spawn(program, args, {
      // In a view, the folder may exist only inside the sandbox.
      cwd: confinement?.view ? '/' : cwd,
      env: { ...env, PWD: cwd, [markerOf(id)]: '1' },
      detached: true,
      stdio: streams.stdio,
    });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    streams.abandon();
    throw error;
  }
}

function ending(child: ChildProcess, { timeoutMs, signal }: Command): Promise<Ending> {
  return new Promise((resolve) => {
    const finish = (exitCode: number | null, timedOut = false): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      resolve({ exitCode, timedOut });
    };
    const stop = (): void => finish(null);
    const timer = setTimeout(finish, Math.min(timeoutMs, LONGEST_TIMER_MS), null, true);
    signal?.addEventListener('abort', stop);
    child.once('exit', (code) => finish(code));
    if (signal?.aborted) stop();
  });
}

/** On a busy event loop a timer can fire while output still waits in the pipes. */
function nextPoll(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

function whyNotStarted({ command, cwd }: Command, error: unknown): string {
  if (!existsSync(cwd)) return `Cannot run the command: the folder ${cwd} does not exist.`;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return `${command}: command not found`;
  if (code === 'E2BIG') return 'The command is too long. Write it to a file and run that.';
  return `Cannot run the command: ${messageOf(error)}`;
}
