import { EventEmitter, once } from 'node:events';
import type { Request, StoredEvent } from '@cadre/protocol';
import { type Lease, tryLease } from '@cadre/store';
import { Owner } from './owner.ts';
import type { Services } from './services.ts';

const TAKEOVER_INTERVAL_MS = 100;
const WAKING_EVENTS = new Set<StoredEvent['type']>(['request', 'mail', 'run', 'job', 'approval']);

/**
 * Decides which checkouts this process owns. It owns one while it has open requests there and nobody else
 * holds the lease; otherwise it is that owner's client, and stands by to take over.
 */
export class Ownership {
  readonly #services: Services;
  readonly #owned = new Map<string, { owner: Owner; lease: Lease }>();
  /** The checkouts of open requests that this process answers for, by request. */
  readonly #pursued = new Map<string, string>();
  readonly #quiet = new EventEmitter().setMaxListeners(0);
  readonly #observers: ((event: StoredEvent) => void)[] = [];
  #pursuesAll = false;
  #standby: NodeJS.Timeout | undefined;

  constructor(services: Services) {
    this.#services = services;
    services.store.subscribe((event) => this.#route(event));
  }

  /** The events of the requests that this process runs. */
  observe(observer: (event: StoredEvent) => void): void {
    this.#observers.push(observer);
  }

  /** Sees to it that a request runs, here or with the checkout's owner. */
  async pursue(requestId: string): Promise<void> {
    const request = await this.#services.store.read.requests.get(requestId);
    if (!request.settled) this.#pursue(request);
  }

  /** Answers for every request of the home, from now on. */
  async pursueAll(): Promise<void> {
    this.#pursuesAll = true;
    this.#services.store.onOutage(({ message }) => this.#services.warn(message));
    for (const request of await this.#services.store.read.requests.all({ settled: false })) this.#pursue(request);
  }

  /** Whether this process owns the checkout, or has just been able to take it. */
  claim(checkout: string): boolean {
    if (this.#owned.has(checkout)) return true;
    const lease = tryLease(this.#services.places.home, checkout);
    if (!lease) return false;
    const services = { ...this.#services, store: this.#services.store.patient() };
    this.#owned.set(checkout, { lease, owner: new Owner(services, checkout, () => this.#onQuiet(checkout)) });
    return true;
  }

  /** Resolves once all that this process runs has settled or waits for the user. */
  async quiet(): Promise<void> {
    while ([...this.#owned.values()].some(({ owner }) => !owner.isQuiet))
      await this.#services.store.unlessHeldUp(once(this.#quiet, 'quiet'));
  }

  close(): void {
    clearTimeout(this.#standby);
    for (const { lease } of this.#owned.values()) lease.release();
    this.#owned.clear();
  }

  #pursue({ id, checkout }: Pick<Request, 'id' | 'checkout'>): void {
    this.#pursued.set(id, checkout);
    if (this.claim(checkout)) this.#owned.get(checkout)?.owner.attend(id);
    else this.#standby ??= setTimeout(() => this.#tryTakeover(), TAKEOVER_INTERVAL_MS);
  }

  #tryTakeover(): void {
    this.#standby = undefined;
    for (const [id, checkout] of this.#pursued) this.#pursue({ id, checkout });
  }

  #onQuiet(checkout: string): void {
    const owned = this.#owned.get(checkout);
    if (owned?.owner.isQuiet && !owned.owner.hasOpenRequests) {
      this.#owned.delete(checkout);
      owned.lease.release();
    }
    this.#quiet.emit('quiet');
  }

  #route(event: StoredEvent): void {
    const { requestId } = event;
    if (!requestId) return;
    const attending = [...this.#owned.values()].find(({ owner }) => owner.attends(requestId));
    if (attending) for (const observer of this.#observers) observer(event);
    if (event.type === 'entry') return;
    if (event.type === 'request' && event.data.settled) this.#pursued.delete(requestId);
    if (attending) attending.owner.notify(event);
    else if (WAKING_EVENTS.has(event.type)) {
      this.#adopt(requestId).catch((error) => this.#services.logError('taking up a request', error));
    }
  }

  /** An owner also runs what its clients ask for. */
  async #adopt(requestId: string): Promise<void> {
    const request = await this.#services.store.read.requests.get(requestId);
    if (!request.settled && (this.#pursuesAll || this.#owned.has(request.checkout))) this.#pursue(request);
  }
}
