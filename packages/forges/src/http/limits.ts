import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer } from './transport.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** GitHub allows 900, which the user's other tools share. */
const POINTS_PER_MINUTE = 750;
const POINTS = { read: 1, write: 5 };
const WRITE_GAP_MS = 1000;

/** GitHub counts these apart. */
export type Quota = 'rest' | 'graphql';

export function isRateLimited({ status, headers, text }: Answer): boolean {
  if (status === 200) return /^\{\s*"errors":\s*\[\s*\{\s*"type":\s*"RATE_LIMIT/.test(text);
  return status === 429 || (status === 403 && ('retry-after' in headers || /rate limit/i.test(text)));
}

/** Until when a host has said that it wants no requests. */
export class Limits {
  readonly #until: Record<Quota, number> = { rest: 0, graphql: 0 };
  #refusalsInARow = 0;

  blockedUntil(quota: Quota): number | undefined {
    return this.#until[quota] > Date.now() ? this.#until[quota] : undefined;
  }

  note(quota: Quota, answer: Answer): void {
    const { 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': reset, 'retry-after': after } = answer.headers;
    if (remaining === '0') this.#block([quota], Number(reset) * 1000);
    if (!isRateLimited(answer)) {
      this.#refusalsInARow = 0;
      return;
    }
    const both: Quota[] = ['rest', 'graphql'];
    if (after) this.#block(both, /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after));
    if (!this.blockedUntil(quota)) this.#block(both, Date.now() + MINUTE_MS * 2 ** this.#refusalsInARow++);
  }

  #block(quotas: Quota[], until: number): void {
    for (const quota of quotas)
      if (until > this.#until[quota]) this.#until[quota] = Math.min(until, Date.now() + HOUR_MS);
  }
}

/** Keeps under GitHub's secondary limits, which count unchanged answers too. */
export class Pace {
  /** When each of the latest points was spent. */
  #spent: number[] = [];
  #wroteAt = 0;

  async take(kind: keyof typeof POINTS): Promise<void> {
    const roomAt = (this.#spent.at(POINTS[kind] - POINTS_PER_MINUTE - 1) ?? 0) + MINUTE_MS;
    const wait = Math.max(roomAt, kind === 'write' ? this.#wroteAt + WRITE_GAP_MS : 0) - Date.now();
    if (wait > 0) await sleep(Math.min(wait, MINUTE_MS));
    if (kind === 'write') this.#wroteAt = Date.now();
    this.#spent = [...this.#spent, ...Array<number>(POINTS[kind]).fill(Date.now())].slice(-POINTS_PER_MINUTE);
  }
}
