import type { Services } from './services.ts';

const CALM_MS = 1000;

/** Indexes what was said shortly after each request, so that no search has to. Gives the function that ends this. */
export function keepSearchCurrent({ store, memory, logError }: Services): () => void {
  const index = (): void =>
    void memory.indexConversations().catch((error) => logError('indexing conversations', error));
  const timer = setTimeout(index, CALM_MS);
  const unsubscribe = store.subscribe((event) => {
    if (event.type === 'request' && event.data.settled) timer.refresh();
  });
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}
