import { setMaxListeners } from 'node:events';
import type { StoredEvent } from '@cadre/protocol';
import PQueue from 'p-queue';
import { Targets } from '../changes/targets.ts';
import { type Release, Seat } from '../requests/seat.ts';
import { OPEN_RUN } from '../requests/states.ts';
import { JobRunner } from './jobs.ts';
import { backgroundFor } from './kit.ts';
import { Scheduler } from './scheduler.ts';
import type { Host, Services } from './services.ts';

/** This process as the owner of one checkout: all of its runs, jobs and landings happen here. */
export class Owner implements Host {
  readonly services: Services;
  readonly checkout: string;
  readonly targets: Targets;
  readonly slots = new PQueue({ concurrency: 1 });
  readonly #scheduler: Scheduler;
  readonly #jobs: JobRunner;
  readonly #requests = new Map<string, AbortController>();
  readonly #onQuiet: () => void;
  readonly #recovered: Promise<unknown>;
  #busy = 0;

  constructor(services: Services, checkout: string, onQuiet: () => void) {
    this.services = services;
    this.checkout = checkout;
    this.#onQuiet = onQuiet;
    this.targets = new Targets(checkout, {
      ...services,
      backgroundFor: (actor) => backgroundFor(this, actor),
      busyUntil: (end) => end.finally(this.#markBusy()),
      chore: (what, job) => this.#chore(what, job),
    });
    this.#scheduler = new Scheduler(this);
    this.#jobs = new JobRunner(this);
    this.#recovered = this.#chore('recovering', async () => {
      await services.shell.endOrphans();
      await this.targets.recover();
    });
  }

  /** Nothing is at work: whatever is still open waits for the user. */
  get isQuiet(): boolean {
    return this.#busy === 0;
  }

  get hasOpenRequests(): boolean {
    return this.#requests.size > 0;
  }

  attends(requestId: string): boolean {
    return this.#requests.has(requestId);
  }

  /** Takes up a request from its last stored step. Starting one and resuming one are the same. */
  attend(requestId: string): void {
    if (this.attends(requestId)) return;
    const lifetime = new AbortController();
    setMaxListeners(0, lifetime.signal);
    this.#requests.set(requestId, lifetime);
    void this.#chore('taking up a request', async () => {
      const { store } = this.services;
      const { read } = store;
      const { settled, pid } = await read.requests.get(requestId);
      if (settled) return this.#forget(requestId);
      if (pid !== process.pid) await store.write((tx) => tx.requests.update(requestId, { pid: process.pid }));
      const runs = await read.runs.all({ requestId, status: OPEN_RUN });
      const mail = await read.inbox.all({ requestId, state: 'waking' });
      for (const { conversationId } of [...runs, ...mail]) void this.wake(conversationId);
      for (const { id } of await read.jobs.all({ requestId, status: 'queued' })) this.#jobs.start(id);
    });
  }

  wake(conversationId: string): Promise<void> {
    return this.#scheduler.wake(conversationId);
  }

  /** Aborts when the request has settled. */
  lifetimeOf(requestId: string): AbortSignal {
    return this.#requests.get(requestId)?.signal ?? AbortSignal.abort();
  }

  /** Acts on an event of a request that it attends. */
  notify(event: StoredEvent): void {
    this.#scheduler.notify(event);
    this.#jobs.notify(event);
    if (event.type === 'request' && event.data.settled) this.#forget(event.data.id);
    if (event.type === 'team' && event.data.status === 'ended') {
      void this.#chore('clearing a team’s worktrees', async () => {
        const members = await this.services.store.read.members.all({ teamId: event.data.id });
        for (const { conversationId } of members) await this.targets.release(conversationId);
      });
    }
  }

  /** Nothing begins before recovery has ended. */
  seat(signal: AbortSignal, slots?: PQueue): Seat {
    return new Seat(async () => {
      const idle = this.#markBusy();
      await this.#recovered;
      const release = slots && (await takeSlot(slots, signal));
      return () => {
        release?.();
        idle();
      };
    });
  }

  #chore<Result>(what: string, job: () => Promise<Result>): Promise<Result | undefined> {
    const logged = (error: unknown): undefined => void this.services.logError(`${what} in ${this.checkout}`, error);
    return job().catch(logged).finally(this.#markBusy());
  }

  #markBusy(): () => void {
    this.#busy += 1;
    return () => {
      this.#busy -= 1;
      if (this.#busy === 0) setImmediate(() => this.isQuiet && this.#onQuiet());
    };
  }

  #forget(requestId: string): void {
    const idle = this.#markBusy();
    this.#requests.get(requestId)?.abort();
    this.#requests.delete(requestId);
    this.targets.forgetRequest(requestId);
    idle();
  }
}

/** A stopped run winds up without a slot. */
function takeSlot(slots: PQueue, signal: AbortSignal): Promise<Release | undefined> {
  return new Promise((taken) => {
    slots.add(() => new Promise<void>(taken), { signal }).catch(() => taken(undefined));
  });
}
