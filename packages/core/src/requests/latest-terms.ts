import type { Wait } from '@cadre/protocol';
import type { ModelRequest } from '@cadre/providers';

const LOOK_INTERVAL_MS = 500;

interface Caller {
  signal: AbortSignal;
  /** Changes with whatever decides who answers: the choice of model, and its provider's settings. */
  terms(): string;
  /** Brings the choice up to date, before each attempt. */
  renew?(): Promise<void>;
  onWait?(wait: Wait | null): void;
}

/** What one attempt passes on to its provider. */
export type Watch = Required<Pick<ModelRequest, 'signal' | 'onWait' | 'onDelta'>>;

/** Makes a model call, and makes it anew if its terms change while it is waiting. */
export async function onLatestTerms<Answer>(
  { signal, terms, renew, onWait }: Caller,
  call: (watch: Watch) => Promise<Answer>,
): Promise<Answer> {
  for (;;) {
    await renew?.();
    const [began, outdated] = [terms(), new AbortController()];
    let isAnswering = false;
    let told: Wait | null = null;
    const tell = (wait: Wait | null): void => {
      if (wait) isAnswering = false;
      if (wait || told) onWait?.(wait);
      told = wait;
    };
    const timer = setInterval(() => isAnswering || terms() === began || outdated.abort(), LOOK_INTERVAL_MS);
    try {
      return await call({
        signal: AbortSignal.any([signal, outdated.signal]),
        onWait: tell,
        onDelta() {
          isAnswering = true;
        },
      });
    } catch (error) {
      if (signal.aborted || !outdated.signal.aborted) throw error;
    } finally {
      clearInterval(timer);
      tell(null);
    }
  }
}
