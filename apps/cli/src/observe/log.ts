import { join } from 'node:path';
import { inspect } from 'node:util';
import { type CadreEvent, SECRET_MASK } from '@cadre/protocol';
import type { Logger } from 'pino';
// The build without transports and worker threads, which loads in a third of the time.
import pino from 'pino/browser.js';
import { LogFile } from './log-file.ts';
import type { Span } from './spans.ts';

/** What is worth a line of an event that ends no span. Free text stays out, since it may quote a message. */
function fieldsOf({ type, data }: CadreEvent): object | undefined {
  switch (type) {
    case 'retry':
      return { waitMs: data.waitMs };
    case 'approval':
      return { id: data.id, kind: data.question.kind, status: data.status, decision: data.answer?.decision };
    case 'change':
      return { id: data.id, agent: data.agent, status: data.status, files: data.files.length, ref: data.ref };
    case 'task':
    case 'team':
      return { id: data.id, status: data.status };
    case 'job':
      // A finished capture names facts by id and gives its reasons in fixed words.
      return data.kind === 'capture' && data.status === 'done' ? { kind: data.kind, outcome: data.outcome } : undefined;
    default:
      return undefined;
  }
}

export class Log {
  readonly #file: LogFile;
  readonly #logger: Logger;

  constructor(home: string) {
    this.#file = new LogFile(join(home, 'logs', 'cadre.log'));
    const write = (record: object): void => this.#file.append(JSON.stringify({ ...record, pid: process.pid }));
    this.#logger = pino({ browser: { write } });
  }

  event(event: CadreEvent): void {
    const fields = fieldsOf(event);
    const requestId = 'requestId' in event ? event.requestId : undefined;
    if (fields) this.#logger.info({ requestId, conversationId: event.conversationId, ...fields }, event.type);
  }

  span({ name, id, parentId, requestId, startedAt, endedAt, failure, attributes }: Span): void {
    const fields = { requestId, id, parentId, durationMs: endedAt - startedAt, failure, ...attributes };
    this.#logger[failure ? 'warn' : 'info'](fields, name);
  }

  /** Only the stack is kept: an error's other properties may hold a request's body or headers. */
  error(what: string, error: unknown, secrets: string[]): void {
    const stack = error instanceof Error ? (error.stack ?? error.message) : inspect(error);
    const masked = secrets.reduce((text, secret) => text.replaceAll(secret, SECRET_MASK), stack);
    this.#logger.error({ error: masked }, `failed while ${what}`);
    this.flush();
  }

  flush(): void {
    this.#file.flush();
  }
}
