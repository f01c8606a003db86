import { setTimeout as sleep } from 'node:timers/promises';

/** Does a job now, and again after each pause, until the signal aborts. It keeps no process alive. */
export async function repeat(signal: AbortSignal, pauseMs: () => number, job: () => Promise<unknown>): Promise<void> {
  while (!signal.aborted) {
    await job();
    await sleep(pauseMs(), undefined, { signal, ref: false }).catch(() => undefined);
  }
}
