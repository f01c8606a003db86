import { wait } from '../pacing/waiting.ts';

const CACHE_LIFE_MS = 300_000;
const MAX_WAIT_MS = 2000;

interface Prefix {
  usedAt: number;
  /** Set until the first reply has begun. */
  warming?: Promise<void>;
}

/**
 * A cached prefix can be read only once a reply to it has begun. So the first call on a cold prefix goes ahead,
 * and its siblings wait briefly, to read what it wrote and not each write it again.
 */
export class WarmUp {
  readonly #prefixes = new Map<string, Prefix>();

  /** `call` is given a function to call when its reply begins. */
  async after<T>(key: string, signal: AbortSignal, call: (begun?: () => void) => Promise<T>): Promise<T> {
    const known = this.#prefixes.get(key);
    if (!known || Date.now() - known.usedAt > CACHE_LIFE_MS) return this.#lead(key, call);
    known.usedAt = Date.now();
    if (known.warming) await wait(MAX_WAIT_MS, signal, known.warming);
    return call();
  }

  async #lead<T>(key: string, call: (begun: () => void) => Promise<T>): Promise<T> {
    const prefix: Prefix = { usedAt: Date.now() };
    for (const [old, { usedAt }] of this.#prefixes)
      if (prefix.usedAt - usedAt > CACHE_LIFE_MS) this.#prefixes.delete(old);
    let begun = (): void => {};
    prefix.warming = new Promise((resolve) => {
      begun = (): void => {
        prefix.warming = undefined;
        resolve();
      };
    });
    this.#prefixes.set(key, prefix);
    try {
      return await call(begun);
    } finally {
      if (prefix.warming !== undefined) this.#prefixes.delete(key);
      begun();
    }
  }
}
