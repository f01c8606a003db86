import type { StoredEvent } from '@cadre/protocol';
import type { Store } from '@cadre/store';

/** Looks now, and again after each event of these types, until `look` finds something. */
export function until<Found>(
  store: Store,
  types: StoredEvent['type'][],
  look: () => Promise<Found | false | undefined>,
  signal?: AbortSignal,
): Promise<Found> {
  let stopListening = (): void => {};
  const finding = new Promise<Found>((resolve, reject) => {
    signal?.throwIfAborted();
    const check = (): void => void look().then((found) => found && resolve(found), reject);
    const abort = (): void => reject(signal?.reason);
    const unsubscribe = store.subscribe((event) => types.includes(event.type) && check());
    signal?.addEventListener('abort', abort);
    stopListening = () => {
      unsubscribe();
      signal?.removeEventListener('abort', abort);
    };
    check();
  });
  return store.unlessHeldUp(finding).finally(() => stopListening());
}
