import { type Silence, Vigil } from '../pacing/vigil.ts';
import { wait } from '../pacing/waiting.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest } from '../types.ts';
import { explain, Failure, type FailureKind, isBusy } from './failure.ts';

export interface Patience extends Silence {
  /** The first wait between attempts; each later one is twice as long. */
  backoffMs: number;
}

export const USUAL_PATIENCE: Patience = { quietMs: 20_000, stallMs: 300_000, backoffMs: 500 };

const RETRIES: Partial<Record<FailureKind, number>> = {
  // About five minutes.
  overloaded: 16,
  'rate-limit': 8,
  transient: 5,
  unreachable: 2,
  'unparsed-call': 2,
  crashed: 1,
};
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 600_000;

type Caller = Pick<ModelRequest, 'signal' | 'beforeSend' | 'onRetry' | 'onWait' | 'duringBackoff'>;

function nextWait(provider: Provider, failure: Failure, retries: number, { backoffMs }: Patience): number {
  const { kind, retryAfterMs } = failure;
  if (retries >= (RETRIES[kind] ?? 0)) throw explain(provider, failure);
  if (retryAfterMs === undefined) return Math.min(backoffMs * 2 ** retries, MAX_BACKOFF_MS) * (1 - Math.random() / 4);
  if (retryAfterMs <= MAX_RETRY_AFTER_MS) return retryAfterMs;
  throw explain(
    provider,
    failure,
    `Try again in ${Math.ceil(retryAfterMs / 60_000)} minutes, or pick another provider.`,
  );
}

/** Makes attempts through the provider's throttle, until one succeeds or its `Failure` is final. */
export async function withRetries<T>(
  provider: Provider,
  caller: Caller,
  patience: Patience,
  attempt: (vigil: Vigil) => Promise<T>,
): Promise<T> {
  const { signal } = caller;
  const vigil = new Vigil(provider.id, patience, caller.onWait);
  const failures: FailureKind[] = [];
  try {
    while (true) {
      const outcome = await provider.throttle.pass(signal, vigil, async () => {
        await caller.beforeSend?.();
        try {
          vigil.listen();
          return { value: await attempt(vigil) };
        } catch (failure) {
          vigil.rest();
          signal.throwIfAborted();
          if (!(failure instanceof Failure)) throw failure;
          const retries = failures.filter((kind) => kind === failure.kind).length;
          failures.push(failure.kind);
          const waitMs = Math.ceil(nextWait(provider, failure, retries, patience));
          const retry = { reason: explain(provider, failure, '').message.trim(), until: Date.now() + waitMs };
          // Before the slot is freed, or the next call in the queue would slip through.
          if (failure.kind === 'rate-limit') provider.throttle.pause(retry.reason, retry.until);
          return { retry, waitMs, kind: failure.kind };
        }
      });
      if (!outcome.retry) return outcome.value;
      caller.onRetry?.(outcome.retry.reason, isBusy(outcome.kind));
      vigil.tell(outcome.retry);
      const over = wait(outcome.waitMs, signal);
      await (caller.duringBackoff?.(over) ?? over);
    }
  } finally {
    vigil.rest();
  }
}
