import { hostname } from 'node:os';
import type { Dispatcher } from '@cadre/workers';

/** This process's connections to workers' queues. Nothing is loaded until one is asked for. */
export class Queues {
  /** Tells this home from others that use the same workers. */
  readonly identity: string;
  readonly #version: string;
  readonly #dispatchers = new Map<string, Promise<Dispatcher>>();

  constructor(home: string, version: string) {
    this.identity = `${hostname()} ${home}`;
    this.#version = version;
  }

  at(url: string): Promise<Dispatcher> {
    const opening =
      this.#dispatchers.get(url) ??
      import('@cadre/workers').then(({ Dispatcher }) => Dispatcher.open(url, this.#version));
    this.#dispatchers.set(url, opening);
    opening.catch(() => this.#dispatchers.delete(url));
    return opening;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#dispatchers.values()].map(async (opening) => (await opening).close()));
  }
}
