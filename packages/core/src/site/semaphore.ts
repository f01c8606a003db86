export type Release = () => void;

/** First come, first served. */
export class Semaphore {
  #limit: number;
  #taken = 0;
  readonly #waiting = new Set<(release: Release) => void>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  set limit(limit: number) {
    this.#limit = limit;
    this.#admit();
  }

  tryAcquire(): Release | undefined {
    return this.#taken < this.#limit ? this.#take() : undefined;
  }

  acquire(signal?: AbortSignal): Promise<Release> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = (): void => {
        this.#waiting.delete(admit);
        reject(signal?.reason);
      };
      const admit = (release: Release): void => {
        signal?.removeEventListener('abort', leave);
        resolve(release);
      };
      signal?.addEventListener('abort', leave, { once: true });
      this.#waiting.add(admit);
      this.#admit();
    });
  }

  async run<Result>(job: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const release = await this.acquire(signal);
    try {
      return await job();
    } finally {
      release();
    }
  }

  #take(): Release {
    this.#taken += 1;
    return () => {
      this.#taken -= 1;
      this.#admit();
    };
  }

  #admit(): void {
    for (const admit of this.#waiting) {
      if (this.#taken >= this.#limit) return;
      this.#waiting.delete(admit);
      admit(this.#take());
    }
  }
}
