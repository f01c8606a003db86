import type { Wait } from '@cadre/protocol';
import PQueue from 'p-queue';
import type { Vigil } from './vigil.ts';
import { wait } from './waiting.ts';

/** A shorter wait for a place is not worth telling. */
const QUEUE_NOTICE_MS = 1500;

/** Lets a provider's calls through in order, a few at a time, and none while it is rate limited. */
export class Throttle {
  readonly #places: PQueue;
  readonly #full: Wait;
  #paused = { reason: '', until: 0 };

  constructor(providerId: string, maxConcurrent: number) {
    const calls = maxConcurrent === 1 ? 'one call' : `${maxConcurrent} calls`;
    this.#full = { reason: `Provider "${providerId}" takes ${calls} at a time, and others are ahead.`, until: null };
    this.#places = new PQueue({ concurrency: maxConcurrent });
  }

  pause(reason: string, until: number): void {
    if (until > this.#paused.until) this.#paused = { reason, until };
  }

  async pass<T>(signal: AbortSignal, vigil: Vigil, call: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const leave = await this.#takePlace(signal, vigil);
    try {
      while (this.#isPaused) {
        vigil.tell(this.#paused);
        await wait(this.#paused.until - Date.now(), signal);
      }
      return await call();
    } finally {
      leave();
    }
  }

  get #isPaused(): boolean {
    return Date.now() < this.#paused.until;
  }

  /** Resolves once it has a place, with the function that gives the place back. */
  #takePlace(signal: AbortSignal, vigil: Vigil): Promise<() => void> {
    const notices = setInterval(() => vigil.tell(this.#isPaused ? this.#paused : this.#full), QUEUE_NOTICE_MS);
    return new Promise<() => void>((admit, refuse) => {
      this.#places.add(() => new Promise<void>((leave) => admit(leave)), { signal }).catch(refuse);
    }).finally(() => clearInterval(notices));
  }
}
