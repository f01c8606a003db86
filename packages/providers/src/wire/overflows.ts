import type { Failure } from '../calls/failure.ts';
import type { ModelRequest } from '../types.ts';

/** By then a window may have been enlarged. */
const OVERFLOW_LIFE_MS = 60_000;
/** A history must shrink below this share of a refused one to be worth sending. */
const SHRUNK_SHARE = 0.95;
/** A shorter history costs little to try again. */
const MIN_REMEMBERED_SIZE = 16_000;

const subjectOf = ({ model, conversationId, system }: ModelRequest): string =>
  `${model.id} ${conversationId ?? system}`;

/** The requests that have just been refused as too long, so that none is uploaded again before it has shrunk. */
export class Overflows {
  private readonly latest = new Map<string, { historySize: number; failure: Failure }>();

  remember(request: ModelRequest, historySize: number, failure: Failure): void {
    if (historySize < MIN_REMEMBERED_SIZE) return;
    const subject = subjectOf(request);
    this.latest.set(subject, { historySize, failure });
    setTimeout(() => this.latest.delete(subject), OVERFLOW_LIFE_MS).unref();
  }

  /** Throws the earlier refusal if it would only come again. */
  check(request: ModelRequest, historySize: number): void {
    if (this.latest.size === 0) return;
    const refused = this.latest.get(subjectOf(request));
    if (refused && historySize >= refused.historySize * SHRUNK_SHARE) throw refused.failure;
    this.latest.delete(subjectOf(request));
  }
}
