import type { Cadre } from '@cadre/core';
import type { CadreEvent } from '@cadre/protocol';
import type { Context } from 'hono';
import { stream } from 'hono/streaming';
import type { StreamingApi } from 'hono/utils/stream';
import { lightened } from './attachments.ts';

const PAGE = 200;
const HEARTBEAT_MS = 20_000;
/** Events that may wait for one client. Beyond that it loses the deltas, and reads the rest from the store. */
const MAX_BACKLOG = 5000;

function frame(event: CadreEvent): string {
  const shown = event.type === 'entry' ? { ...event, data: lightened(event.data) } : event;
  return `${'seq' in event ? `id: ${event.seq}\n` : ''}data: ${JSON.stringify(shown)}\n\n`;
}

/** Follows the events for one client, at that client's pace. */
class Follower {
  readonly #cadre: Cadre;
  readonly #output: StreamingApi;
  #backlog: CadreEvent[] = [];
  #isBehind = true;
  #wake = (): void => {};
  #sent: number;

  constructor(cadre: Cadre, output: StreamingApi, sent: number) {
    this.#cadre = cadre;
    this.#output = output;
    this.#sent = sent;
  }

  /** A client that has no id yet is told where it begins, so that it can resume even if no event comes. */
  async follow(hasId: boolean): Promise<void> {
    const unsubscribe = this.#cadre.subscribe((event) => this.#queue(event));
    const heartbeat = setInterval(() => this.#wake(), HEARTBEAT_MS);
    this.#output.onAbort(() => this.#wake());
    try {
      await this.#output.write(`retry: 1000\n${hasId ? '' : `id: ${this.#sent}\n`}event: ready\ndata: {}\n\n`);
      while (!this.#output.aborted) await this.#send(await this.#next());
    } finally {
      unsubscribe();
      clearInterval(heartbeat);
    }
  }

  #queue(event: CadreEvent): void {
    if (this.#backlog.push(event) > MAX_BACKLOG) {
      this.#backlog = [];
      this.#isBehind = true;
    }
    this.#wake();
  }

  async #next(): Promise<CadreEvent[]> {
    if (this.#isBehind) {
      this.#isBehind = false;
      const page = await this.#cadre.eventsAfter(this.#sent, PAGE);
      this.#isBehind ||= page.length === PAGE;
      return page;
    }
    if (this.#backlog.length === 0) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      // What else happens in this turn of the event loop goes out in the same write.
      await new Promise(setImmediate);
    }
    return this.#isBehind ? [] : this.#backlog.splice(0);
  }

  async #send(events: CadreEvent[]): Promise<void> {
    const fresh = events.filter((event) => !('seq' in event) || event.seq > this.#sent);
    for (const event of fresh) if ('seq' in event) this.#sent = event.seq;
    await this.#output.write(fresh.map(frame).join('') || ':\n\n');
  }
}

export async function eventStream(cadre: Cadre, c: Context): Promise<Response> {
  const latest = await cadre.lastEventSeq();
  const resumed = c.req.header('last-event-id') ?? '';
  const sent = /^\d+$/.test(resumed) ? Math.min(Number(resumed), latest) : latest;
  c.header('content-type', 'text/event-stream');
  c.header('x-accel-buffering', 'no');
  return stream(
    c,
    (output) => new Follower(cadre, output, sent).follow(resumed === String(sent)),
    async (error) => cadre.logError('streaming events', error),
  );
}
