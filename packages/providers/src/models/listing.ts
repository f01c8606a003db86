import { unlessAborted, wait } from '../pacing/waiting.ts';
import type { ModelList } from './model-list.ts';

/** How long a new list is waited for when there is an earlier outcome to give instead. */
const GRACE_MS = 1000;

/** One provider's models. Only its first callers ever wait long for a provider that hangs. */
export class Listing {
  /** The latest list that could be had. */
  latest: ModelList | undefined;
  readonly #find: () => Promise<ModelList>;
  readonly #lifeMs: number;
  #freshUntil = 0;
  #failure: { error: unknown; wasSlow: boolean } | undefined;
  /** While a list is being sought: resolves when it is no longer worth waiting for. */
  #patience: Promise<void> | undefined;

  constructor(find: () => Promise<ModelList>, lifeMs: number) {
    this.#find = find;
    this.#lifeMs = lifeMs;
  }

  async get(signal: AbortSignal): Promise<ModelList> {
    if (this.#freshUntil < Date.now()) {
      this.#patience ??= this.latest || this.#failure?.wasSlow ? wait(GRACE_MS, signal, this.#seek()) : this.#seek();
      await unlessAborted(this.#patience, signal);
    }
    if (this.latest) return this.latest;
    throw this.#failure?.error;
  }

  async #seek(): Promise<void> {
    const began = Date.now();
    await this.#find().then(
      (list) => {
        this.latest = list;
      },
      (error: unknown) => {
        this.#failure = { error, wasSlow: Date.now() - began > GRACE_MS };
      },
    );
    if (this.latest) this.#freshUntil = Date.now() + this.#lifeMs;
    this.#patience = undefined;
  }
}
