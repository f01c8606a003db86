import { setMaxListeners } from 'node:events';
import type { StoredEvent } from '@cadre/protocol';
import { Stopped } from '../site/actor.ts';
import type { Site } from '../site/site.ts';
import type { RunHandle } from './active-run.ts';
import { beginRun } from './lifecycle.ts';
import { perform } from './loop.ts';

/** Takes one conversation through its runs, one at a time. */
interface Driver {
  done: Promise<void>;
  woken: boolean;
  run?: RunHandle;
  stop?: AbortController;
}

/** Runs every conversation that has mail or an unfinished run. */
export class Scheduler {
  readonly #site: Site;
  readonly #drivers = new Map<string, Driver>();

  constructor(site: Site) {
    this.#site = site;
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
      driver.run = await this.#site.chore('starting a run', () => this.#begin(conversationId, driver));
      if (!driver.run) continue;
      try {
        await perform(driver.run);
        driver.woken = true;
      } catch (error) {
        // Not even the failure could be stored. The run stays open, and the next wake resumes it.
        this.#site.services.logError('ending a run', error);
      }
    }
    this.#drivers.delete(conversationId);
  }

  async #begin(conversationId: string, driver: Driver): Promise<RunHandle | undefined> {
    const site = this.#site;
    const { services } = site;
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    driver.stop = stop;
    const begun = await services.store.write((tx) => beginRun(tx, services, conversationId));
    if (!begun) return undefined;
    const { record, conversation } = begun;
    site.attend(record.requestId);
    if (record.status === 'stopping') stop.abort(new Stopped());
    const { id, requestId } = record;
    const presence = site.presence(stop.signal, site.slots);
    return { id, requestId, conversation, services, site, presence, signal: stop.signal, hasMail: true };
  }
}
