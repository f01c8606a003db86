import * as z from 'zod';
import { CadreError } from './errors.ts';

export const WorkerSummary = z.object({
  name: z.string(),
  version: z.string(),
  slots: z.number(),
  since: z.number(),
  /** Why it gets no work, if it does not. */
  problem: z.string().nullable(),
});
export type WorkerSummary = z.infer<typeof WorkerSummary>;

/** The exchange between a server and a worker about one job. Messages arrive once and in order, or the call is lost. */
export interface Call {
  /** The id of the other side's process. */
  readonly peer: string;
  /** Aborts with `CallLost` when either side closes it, or it breaks. */
  readonly signal: AbortSignal;
  send(message: object, bytes?: Uint8Array): void;
  /** Throws the signal's reason once nothing is left to read. */
  receive(): Promise<{ message: unknown; bytes: Uint8Array }>;
  close(): void;
}

export class CallLost extends CadreError {
  /** The other side has died or is cut off, as far as the queue can tell. */
  readonly isPeerGone: boolean;

  constructor(why: string, isPeerGone = false) {
    super('workspace-error', why);
    this.isPeerGone = isPeerGone;
  }
}

export interface CallTerms {
  /** The worker that must take it, for as long as that one lives. */
  worker?: string;
  signal?: AbortSignal;
  /** Is told why no worker can take it, and null once that is over. */
  onWait?(reason: string | null): void;
}

/** The workers, as a server sees them. */
export interface Workers {
  /** Has `converse` with the worker that takes the job, and anew if that call is lost. It closes the call, unless it throws. */
  call<Result>(terms: CallTerms, converse: (call: Call) => Promise<Result>): Promise<Result>;
  freeSlots(): Promise<number>;
}

export function isOnLoopback(queue: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(queue.hostname);
}

/** What is wrong with a queue's address, as the end of a sentence. */
export function problemWithQueue(url: string): string | undefined {
  const queue = URL.parse(url);
  if (!queue?.hostname || !/^rediss?:$/.test(queue.protocol))
    return 'must be an address such as redis://:PASSWORD@host:6379, or rediss:// for TLS.';
  if (!isOnLoopback(queue) && !queue.password)
    return 'needs a password, as in redis://:PASSWORD@host:6379: whoever can write to the queue can run commands on a worker.';
  return undefined;
}

/** The address without its password. */
export function nameOfQueue(url: string): string {
  const queue = URL.parse(url);
  return queue?.host ? `${queue.protocol}//${queue.host}` : 'an invalid address';
}
