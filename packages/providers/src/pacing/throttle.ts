import type { Wait } from '@cadre/protocol';
import type { Vigil } from './vigil.ts';
import { unlessAborted, wait } from './waiting.ts';

/** A shorter wait for a place is not worth telling. */
const QUEUE_NOTICE_MS = 1500;

/** Lets a provider's calls through in order, a few at a time, and none while it is rate limited. */
export class Throttle {
  private free: number;
  private readonly waiting = new Set<() => void>();
  private readonly full: Wait;
  private paused = { reason: '', until: 0 };

  constructor(providerId: string, maxConcurrent: number) {
    const calls = maxConcurrent === 1 ? 'one call' : `${maxConcurrent} calls`;
    this.full = { reason: `Provider "${providerId}" takes ${calls} at a time, and others are ahead.`, until: null };
    this.free = maxConcurrent;
  }

  pause(reason: string, until: number): void {
    if (until > this.paused.until) this.paused = { reason, until };
  }

  async pass<T>(signal: AbortSignal, vigil: Vigil, call: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.free > 0) this.free -= 1;
    else await this.queue(signal, vigil);
    try {
      while (this.isPaused) {
        vigil.tell(this.paused);
        await wait(this.paused.until - Date.now(), signal);
      }
      return await call();
    } finally {
      this.leave();
    }
  }

  private get isPaused(): boolean {
    return Date.now() < this.paused.until;
  }

  private async queue(signal: AbortSignal, vigil: Vigil): Promise<void> {
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    this.waiting.add(admit);
    const notices = setInterval(() => vigil.tell(this.isPaused ? this.paused : this.full), QUEUE_NOTICE_MS);
    try {
      await unlessAborted(admitted, signal);
    } catch (reason) {
      const wasAdmitted = !this.waiting.delete(admit);
      if (wasAdmitted) this.leave();
      throw reason;
    } finally {
      clearInterval(notices);
    }
  }

  private leave(): void {
    const [next] = this.waiting;
    if (!next) this.free += 1;
    else {
      this.waiting.delete(next);
      next();
    }
  }
}
