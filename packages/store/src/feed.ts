import type { StoredEvent } from '@cadre/protocol';
import { keepIdsAfter } from './ids.ts';
import type { Journal } from './journal.ts';

const FOLLOW_INTERVAL_MS = 50;
const PAGE = 500;

/** `foreign` marks an event that may have come from another process. */
export type Listener = (event: StoredEvent, foreign: boolean) => void;

/** Publishes the journal's events, of every process, once and in order. What goes wrong here undoes no write. */
export class Feed {
  readonly #journal: Journal;
  readonly #onError: (error: unknown) => void;
  readonly #listeners = new Set<Listener>();
  readonly #follower: NodeJS.Timeout;
  #published: number;

  constructor(journal: Journal, published: number, onError: (error: unknown) => void) {
    this.#journal = journal;
    this.#published = published;
    this.#onError = onError;
    // SQLite cannot notify one process of another's commit, so the journal's end is looked at.
    this.#follower = setInterval(() => void this.#catchUp(), FOLLOW_INTERVAL_MS);
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async committed(events: StoredEvent[]): Promise<void> {
    if (events[0] && events[0].seq > this.#published + 1) await this.#catchUp();
    else this.#publish(events, false);
  }

  close(): void {
    clearInterval(this.#follower);
  }

  async #catchUp(): Promise<void> {
    try {
      const events = await this.#journal.after(this.#published, PAGE);
      this.#publish(events, true);
      if (events.length === PAGE) await this.#catchUp();
    } catch (error) {
      this.#onError(error);
    }
  }

  #publish(events: StoredEvent[], foreign: boolean): void {
    for (const event of events) {
      if (event.seq <= this.#published) continue;
      this.#published = event.seq;
      if (foreign) keepIdsAfter(event.at);
      for (const listener of this.#listeners) {
        try {
          listener(event, foreign);
        } catch (error) {
          this.#onError(error);
        }
      }
    }
  }
}
