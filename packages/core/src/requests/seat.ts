export type Release = () => void;

/**
 * Held while any strand of a run is at work, and given up while all of them wait.
 * That is what keeps nested delegation from deadlocking, and what tells when a process may exit.
 */
export class Seat {
  readonly #takeSeat: () => Promise<Release>;
  #strands = 0;
  #seat: Promise<Release> | undefined;

  constructor(takeSeat: () => Promise<Release>) {
    this.#takeSeat = takeSeat;
  }

  async work<Result>(job: () => Promise<Result>): Promise<Result> {
    await this.#enter();
    try {
      return await job();
    } finally {
      this.#leave();
    }
  }

  /** Called from within `work`. */
  async wait<Result>(event: Promise<Result>): Promise<Result> {
    this.#leave();
    try {
      return await event;
    } finally {
      await this.#enter();
    }
  }

  async #enter(): Promise<void> {
    this.#strands += 1;
    this.#seat ??= this.#takeSeat();
    await this.#seat;
  }

  #leave(): void {
    this.#strands -= 1;
    if (this.#strands > 0) return;
    // One strand often ends just before the next begins; the seat is kept across that gap.
    setImmediate(() => {
      if (this.#strands > 0) return;
      void this.#seat?.then((release) => release());
      this.#seat = undefined;
    });
  }
}
