import type { CadreEvent } from '@cadre/protocol';
import { createStore } from '../lib/store.ts';
import { API } from './client.ts';
import { reread } from './queries.ts';
import { refreshAfter } from './refresh.ts';
import { openThreads } from './threads.ts';

const RECONNECT_MS = 2000;

export const disconnected = createStore(false);

function receive(event: CadreEvent): void {
  openThreads.get(event.conversationId)?.receive(event);
  if ('seq' in event) refreshAfter(event);
}

function catchUp(): void {
  disconnected.set(false);
  void reread();
  for (const thread of openThreads.values()) thread.reload();
}

/** Listens until the signal ends it. */
function listen(signal: AbortSignal): void {
  if (signal.aborted) return;
  const source = new EventSource(`${API}/events`);
  signal.addEventListener('abort', () => source.close());
  source.addEventListener('ready', catchUp);
  source.onmessage = (message) => receive(JSON.parse(message.data));
  source.onerror = () => {
    disconnected.set(true);
    if (source.readyState !== EventSource.CLOSED) return;
    // The browser gives up after a refusal. Reading again reveals whether the sign-in has lapsed.
    void reread();
    setTimeout(() => listen(signal), RECONNECT_MS);
  };
}

/** A browser allows six connections to a server, so of the hidden tabs only one listens, for notifications. */
function listenInTurn(signal: AbortSignal): void {
  const ended = new Promise((resolve) => signal.addEventListener('abort', resolve));
  void navigator.locks?.request('hidden-listener', () => {
    listen(signal);
    return ended;
  });
}

export function followEvents(): void {
  const listening = new AbortController();
  (document.hidden ? listenInTurn : listen)(listening.signal);
  const startOver = (): void => {
    listening.abort();
    followEvents();
  };
  document.addEventListener('visibilitychange', startOver, { once: true });
}
