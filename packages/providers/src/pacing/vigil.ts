import type { Wait } from '@cadre/protocol';
import type { ModelRequest } from '../types.ts';

export interface Silence {
  /** How long a provider may stay silent before the user is told. */
  quietMs: number;
  /** How long it may stay silent before the attempt is given up. */
  stallMs: number;
}

/** Tells a caller what its call waits for, each time that changes. */
export class Vigil {
  readonly #providerId: string;
  readonly #silence: Silence;
  readonly #onWait: ModelRequest['onWait'];
  #told: Wait | null = null;
  #timer: NodeJS.Timeout | undefined;
  #heardAt = 0;
  #backoffEnd = 0;

  constructor(providerId: string, silence: Silence, onWait: ModelRequest['onWait']) {
    this.#providerId = providerId;
    this.#silence = silence;
    this.#onWait = onWait;
  }

  tell(wait: Wait | null): void {
    if (wait?.reason === this.#told?.reason && wait?.until === this.#told?.until) return;
    this.#told = wait;
    this.#onWait?.(wait);
  }

  /** Counts the provider's silence from now on. */
  listen(): void {
    this.#timer ??= setTimeout(() => this.#noticeSilence(), this.#silence.quietMs);
    this.heard();
  }

  heard(): void {
    if (!this.#timer) return;
    this.#timer.refresh();
    this.#heardAt = Date.now();
    if (this.#heardAt >= this.#backoffEnd) this.tell(null);
  }

  /** A CLI waits before a retry of its own. */
  backOff(reason: string, waitMs: number): void {
    this.#backoffEnd = Date.now() + waitMs;
    this.tell({ reason, until: Math.ceil(this.#backoffEnd) });
  }

  /** Nothing is expected of the provider now. */
  rest(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#backoffEnd = 0;
    this.tell(null);
  }

  #noticeSilence(): void {
    if (Date.now() < this.#backoffEnd) this.#timer?.refresh();
    else
      this.tell({
        reason: `Provider "${this.#providerId}" is not answering.`,
        until: this.#heardAt + this.#silence.stallMs,
      });
  }
}
