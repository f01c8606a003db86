import type { Piece, Verdict } from './piece.ts';

/** A submitted piece and the promise of its verdict. */
export class Ticket {
  readonly piece: Piece;
  /** Those that it changes. */
  readonly files: string[];
  readonly verdict: Promise<Verdict>;
  /** False once it has a verdict or was withdrawn. */
  open = true;
  #resolve!: (verdict: Verdict) => void;
  #reject!: (reason: unknown) => void;
  #pinned = false;

  constructor(piece: Piece, files: string[]) {
    this.files = files;
    this.piece = piece;
    this.verdict = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    piece.signal?.addEventListener('abort', this.#withdrawIfAborted);
    this.#withdrawIfAborted();
  }

  settle(verdict: Verdict): void {
    this.#close();
    this.#resolve(verdict);
  }

  /** While its files are being written it is too late to withdraw. */
  pin(): void {
    this.#pinned = true;
  }

  unpin(): void {
    this.#pinned = false;
    this.#withdrawIfAborted();
  }

  readonly #withdrawIfAborted = (): void => {
    if (this.#pinned || !this.piece.signal?.aborted) return;
    this.#close();
    this.#reject(this.piece.signal.reason);
  };

  #close(): void {
    this.open = false;
    this.piece.signal?.removeEventListener('abort', this.#withdrawIfAborted);
  }
}

/** Aborts once none of the tickets waits for a verdict any more. */
export function whileWanted(tickets: Ticket[]): AbortSignal {
  const controller = new AbortController();
  void Promise.allSettled(tickets.map(({ verdict }) => verdict)).then(() => controller.abort());
  return controller.signal;
}
