import { setTimeout as sleep } from 'node:timers/promises';
import { CadreError } from '@cadre/protocol';

const RETRY_MS = 1000;

/** Nothing was stored, for a reason that passes: the disk is full, or another program keeps the database locked. */
export class Unwritable extends CadreError {
  constructor(message: string) {
    super('internal', message);
  }
}

/** Holds writes back, in their order, for as long as the database cannot be written. */
export class Outages {
  readonly #listeners = new Set<(error: Unwritable) => void>();
  #pause: Promise<void> | undefined;

  subscribe(listener: (error: Unwritable) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async outlast<Result>(write: () => Promise<Result>): Promise<Result> {
    for (;;) {
      if (this.#pause) await this.#pause;
      try {
        return await write();
      } catch (error) {
        if (!(error instanceof Unwritable)) throw error;
        this.#pause ??= sleep(RETRY_MS).then(() => {
          this.#pause = undefined;
        });
        for (const listener of this.#listeners) listener(error);
      }
    }
  }
}
