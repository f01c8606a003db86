import { messageOf, type ResponseOf } from '@cadre/protocol';
import { useEffect, useState } from 'react';
import { call } from '../../api/client.ts';
import { rereadRoute } from '../../api/queries.ts';

type Outcome = ResponseOf<'POST /providers/:id/test'>;

interface Test {
  isRunning: boolean;
  outcome: Outcome | undefined;
  start(): void;
  clear(): void;
}

/** A provider's test. Clearing it, starting another or leaving the screen hangs up on the one under way. */
export function useTest(id: string, startsAtOnce: boolean): Test {
  const [state, setState] = useState<symbol | Outcome>();
  const start = (): void => setState(Symbol('running'));
  useEffect(() => {
    if (startsAtOnce) setState(Symbol('running'));
  }, [startsAtOnce]);
  useEffect(() => {
    if (typeof state !== 'symbol') return;
    const cancel = new AbortController();
    void call('POST /providers/:id/test', { id }, cancel.signal)
      .catch((error) => ({ ok: false, message: messageOf(error) }))
      .then((outcome) => {
        if (cancel.signal.aborted) return;
        setState(outcome);
        void rereadRoute('GET /providers');
      });
    return () => cancel.abort();
  }, [id, state]);
  const isRunning = typeof state === 'symbol';
  return { isRunning, outcome: isRunning ? undefined : state, start, clear: () => setState(undefined) };
}
