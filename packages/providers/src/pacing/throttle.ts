import { unlessAborted, wait } from './waiting.ts';

/** Lets a provider's calls through in order, a few at a time, and none while it is rate limited. */
export class Throttle {
  private free: number;
  private readonly waiting = new Set<() => void>();
  private pausedUntil = 0;

  constructor(maxConcurrent: number) {
    this.free = maxConcurrent;
  }

  pause(ms: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, Date.now() + ms);
  }

  async pass<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.free > 0) this.free -= 1;
    else await this.queue(signal);
    try {
      while (Date.now() < this.pausedUntil) await wait(this.pausedUntil - Date.now(), signal);
      return await call();
    } finally {
      this.leave();
    }
  }

  private async queue(signal: AbortSignal): Promise<void> {
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    this.waiting.add(admit);
    try {
      await unlessAborted(admitted, signal);
    } catch (reason) {
      const wasAdmitted = !this.waiting.delete(admit);
      if (wasAdmitted) this.leave();
      throw reason;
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
