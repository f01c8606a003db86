import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { CadreError } from '@cadre/protocol';

/** Keeps a network namespace in being until its input closes. */
const HOLDER = ['--unshare-user', '--unshare-net', '--ro-bind', '/', '/', '--', '/bin/sh', '-c', 'echo $$; read _'];
const FIRST_GATEWAY_PORT = 31_281;
const GATEWAY_PORTS = 1000;

export interface Guest {
  /** The start of a command line that runs the rest on this loopback. */
  wayIn: string[];
  /** Each command has its own gateway, so each needs its own port. */
  gatewayPort: number;
  leave(): void;
}

interface Shared {
  holder: ChildProcess;
  wayIn: Promise<string[]>;
  guests: number;
  visits: number;
}

/** The loopbacks that a workspace's commands share while one of them runs in the background. */
export class Loopbacks {
  readonly #tools: { bwrap: string; nsenter: string };
  readonly #shared = new Map<string, Shared>();

  constructor(tools: { bwrap: string; nsenter: string }) {
    this.#tools = tools;
  }

  wayInto(workspace: string): Promise<string[]> | undefined {
    return this.#shared.get(workspace)?.wayIn;
  }

  /** Undefined where there is none to join, and the command has a loopback to itself. */
  async join(workspace: string, mayOpen: boolean): Promise<Guest | undefined> {
    const shared = this.#shared.get(workspace) ?? (mayOpen && this.#tools.nsenter ? this.#open(workspace) : undefined);
    if (!shared) return undefined;
    shared.guests += 1;
    const gatewayPort = FIRST_GATEWAY_PORT + (shared.visits++ % GATEWAY_PORTS);
    const leave = (): void => {
      if (--shared.guests > 0) return;
      this.#shared.delete(workspace);
      shared.holder.stdin?.destroy();
    };
    try {
      return { wayIn: await shared.wayIn, gatewayPort, leave };
    } catch (error) {
      leave();
      throw error;
    }
  }

  #open(workspace: string): Shared {
    const holder = spawn(this.#tools.bwrap, HOLDER, { stdio: ['pipe', 'pipe', 'ignore'], env: {}, detached: true });
    const failure = once(holder, 'exit').then(() => {
      throw new CadreError('workspace-error', 'The sandbox could not make a loopback for the command.');
    });
    const wayIn = Promise.race([once(holder.stdout, 'data'), failure]).then(([pid]) => [
      ...[this.#tools.nsenter, '--target', String(pid).trim()],
      ...['--user', '--net', '--preserve-credentials', '--'],
    ]);
    const shared = { holder, wayIn, guests: 0, visits: 0 };
    this.#shared.set(workspace, shared);
    return shared;
  }
}
