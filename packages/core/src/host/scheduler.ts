import { setMaxListeners } from 'node:events';
import { type BudgetConfig, codeOf, type StoredEvent } from '@cadre/protocol';
import type { RunActor } from '../agent/run.ts';
import type { Location } from '../base/location.ts';
import { Stopped } from '../requests/actor.ts';
import { beginRun } from '../requests/runs.ts';
import { perform } from './perform.ts';
import type { Host } from './services.ts';

/** Takes one conversation through its runs, one at a time. */
interface Driver {
  done: Promise<void>;
  woken: boolean;
  run?: RunActor;
  stop?: AbortController;
}

/** Runs every conversation that has mail or an unfinished run. */
export class Scheduler {
  readonly #host: Host;
  readonly #drivers = new Map<string, Driver>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Resolves when the conversation has nothing more to do. */
  wake(conversationId: string): Promise<void> {
    const driver = this.#drivers.get(conversationId) ?? { done: Promise.resolve(), woken: true };
    driver.woken = true;
    if (driver.run) driver.run.hasMail = true;
    if (!this.#drivers.has(conversationId)) {
      this.#drivers.set(conversationId, driver);
      driver.done = this.#drive(conversationId, driver);
    }
    return driver.done;
  }

  notify(event: StoredEvent): void {
    const driver = this.#drivers.get(event.conversationId);
    if (event.type === 'conversation' && driver?.run) driver.run.conversation = event.data;
    if (event.type === 'run' && event.data.status === 'stopping') driver?.stop?.abort(new Stopped());
    if (event.type === 'mail' || (event.type === 'run' && !driver && event.data.endedAt === null)) {
      void this.wake(event.conversationId);
    }
  }

  async #drive(conversationId: string, driver: Driver): Promise<void> {
    while (driver.woken) {
      driver.woken = false;
      const run = await this.#host.targets.around.chore('starting a run', () => this.#begin(conversationId, driver));
      driver.run = run;
      if (!run) continue;
      try {
        await run.seat.work(() => perform(this.#host, run));
        driver.woken = true;
      } catch (error) {
        // Not even the failure could be stored. The run stays open, and the next wake resumes it.
        this.#host.services.logError('ending a run', error);
      }
    }
    this.#drivers.delete(conversationId);
  }

  async #begin(conversationId: string, driver: Driver): Promise<RunActor | undefined> {
    const host = this.#host;
    const { store, settingsAt } = host.services;
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    driver.stop = stop;
    const begun = await store.write((tx) => beginRun(tx, conversationId, (location) => this.#budgetAt(location)));
    if (!begun) return undefined;
    const { record, conversation } = begun;
    const { id, requestId } = record;
    host.attend(requestId);
    if (record.status === 'stopping') stop.abort(new Stopped());
    const seat = host.seat(stop.signal, host.slots);
    return {
      id,
      requestId,
      conversation,
      store,
      seat,
      signal: stop.signal,
      hasMail: true,
      settings: () => settingsAt(conversation),
    };
  }

  #budgetAt(location: Location): BudgetConfig | undefined {
    try {
      return this.#host.services.settingsAt(location).config.budget;
    } catch (error) {
      // The run that is about to begin fails on the same mistake, and reports it.
      if (codeOf(error) === 'invalid-config') return undefined;
      throw error;
    }
  }
}
