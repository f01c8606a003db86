import { setMaxListeners } from 'node:events';
import type { StoredEvent } from '@cadre/protocol';
import { findCheckout, Repository } from '@cadre/workspace';
import { JobRunner } from '../jobs/runner.ts';
import { Desks } from '../landing/desks.ts';
import { Scheduler } from '../run/scheduler.ts';
import { OPEN_RUN } from '../run/states.ts';
import type { Services } from '../services.ts';
import { Presence } from './presence.ts';
import { Semaphore } from './semaphore.ts';

/** A checkout that this process owns: all of its runs, jobs and landings happen here. */
export class Site {
  readonly services: Services;
  readonly checkout: string;
  /** Undefined outside git. */
  readonly repository: Repository | undefined;
  readonly desks: Desks;
  readonly scheduler: Scheduler;
  /** `agent.maxParallel`. */
  readonly slots = new Semaphore(1);
  readonly #jobs: JobRunner;
  readonly #requests = new Map<string, AbortController>();
  readonly #onQuiet: () => void;
  readonly #recovered: Promise<unknown>;
  #busy = 0;

  constructor(services: Services, checkout: string, onQuiet: () => void) {
    this.services = services;
    this.checkout = checkout;
    this.repository =
      findCheckout(checkout) === checkout
        ? new Repository(checkout, services.places.stateDir, services.places.home)
        : undefined;
    this.#onQuiet = onQuiet;
    this.desks = new Desks(this);
    this.scheduler = new Scheduler(this);
    this.#jobs = new JobRunner(this);
    this.#recovered = this.chore('recovering', async () => {
      await services.shell.endOrphans();
      await this.desks.recover();
    });
  }

  /** Nothing is at work: whatever is still open waits for the user. */
  get isQuiet(): boolean {
    return this.#busy === 0 && !this.desks.areLanding;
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
    void this.chore('taking up a request', async () => {
      const { store } = this.services;
      const { read } = store;
      const { settled, pid } = await read.requests.get(requestId);
      if (settled) return this.#forget(requestId);
      if (pid !== process.pid) await store.write((tx) => tx.requests.update(requestId, { pid: process.pid }));
      const runs = await read.runs.all({ requestId, status: OPEN_RUN });
      const mail = await read.inbox.all({ requestId, state: 'waking' });
      for (const { conversationId } of [...runs, ...mail]) void this.scheduler.wake(conversationId);
      for (const { id } of await read.jobs.all({ requestId, status: 'queued' })) this.#jobs.start(id);
    });
  }

  /** Aborts when the request has settled. */
  lifetimeOf(requestId: string): AbortSignal {
    return this.#requests.get(requestId)?.signal ?? AbortSignal.abort();
  }

  /** Acts on an event of a request that it attends. */
  notify(event: StoredEvent): void {
    this.scheduler.notify(event);
    this.#jobs.notify(event);
    if (event.type === 'request' && event.data.settled) this.#forget(event.data.id);
    if (event.type === 'team' && event.data.status === 'ended') {
      void this.chore('clearing a team’s worktrees', () => this.desks.clearTeam(event.data.id));
    }
  }

  /** The presence of a run, which needs a slot, or of a job, which does not. Neither begins before recovery has ended. */
  presence(signal: AbortSignal, slots?: Semaphore): Presence {
    return new Presence(async () => {
      const idle = this.#markBusy();
      await this.#recovered;
      // A stopped run winds up without a slot.
      const release = await slots?.acquire(signal).catch(() => undefined);
      return () => {
        release?.();
        idle();
      };
    });
  }

  /** Keeps the process from exiting until then: for a wait that will end without the user. */
  busyUntil<Result>(end: Promise<Result>): Promise<Result> {
    return end.finally(this.#markBusy());
  }

  /** Short work of the site's own, which has no run to fail. */
  chore<Result>(what: string, job: () => Promise<Result>): Promise<Result | undefined> {
    const logged = (error: unknown): undefined => void this.services.logError(`${what} in ${this.checkout}`, error);
    return this.busyUntil(job().catch(logged));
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
    this.desks.forgetRequest(requestId);
    idle();
  }
}
