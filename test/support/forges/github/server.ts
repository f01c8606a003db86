import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { answerTo, recognise } from './openapi.ts';
import { type Records, Refused } from './records.ts';
import { graphql, routesOf } from './routes.ts';

export const TOKENS = {
  full: 'ghp_full5f1c0e7a9b3d48e2',
  weak: 'ghp_weak91d2c7e4a6c45f1c',
  fineGrained: 'github_pat_7a9b3d48e2',
};

export interface Seen {
  /** An id from GitHub's document, such as `pulls/create`, or `graphql`. */
  operation: string;
  at: number;
  status?: number;
}

export interface Reply {
  status: number;
  headers?: Record<string, string | number>;
  /** Text is sent as it is, as by a proxy before GitHub. */
  body?: unknown;
}

/** Runs before each request. It can wait, answer in GitHub's place, or call `carryOut` and then spoil the answer. */
export type Mishap = (operation: string, carryOut: () => Reply) => Reply | undefined | Promise<Reply | undefined>;

/** GitHub's API, as Enterprise Server lays it out. */
export class ApiServer {
  readonly requests: Seen[] = [];
  mishap: Mishap | undefined;
  /** What is left of the hour's REST requests, and when they come back. */
  remaining = 5000;
  resetAt = Date.now() + 3_600_000;
  mostAtOnce = 0;
  #underWay = 0;
  readonly #records: Records;
  readonly #routes: ReturnType<typeof routesOf>;
  readonly #storage: string;

  /** Logs lie at `storage`, another origin. */
  constructor(records: Records, site: string, storage: string) {
    this.#records = records;
    this.#routes = routesOf(records, site);
    this.#storage = storage;
  }

  async serve(url: URL, request: IncomingMessage, response: ServerResponse) {
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.#underWay);
    const body = JSON.parse((await text(request)) || 'null');
    assert.ok(request.headers['user-agent'], 'GitHub refuses a request with no User-Agent.');
    const { id, parameters } =
      url.pathname === '/api/graphql'
        ? { id: 'graphql', parameters: {} }
        : recognise(request.method ?? '', url.pathname.replace(/^\/api\/v3/, ''), url.searchParams, body);
    const seen: Seen = { operation: id, at: Date.now() };
    this.requests.push(seen);
    const carryOut = () => this.#metered(id, request, () => this.#carryOut(id, parameters, body, url, request));
    const reply = (await this.mishap?.(id, carryOut)) ?? carryOut();
    seen.status = reply.status;
    this.#underWay--;
    const isJson = typeof reply.body === 'object';
    const whole = isJson && id !== 'graphql' ? answerTo(id, reply.status, reply.body) : reply.body;
    response.writeHead(reply.status, reply.headers).end(isJson ? JSON.stringify(whole) : whole);
  }

  /** An unchanged answer is free. */
  #metered(id: string, request: IncomingMessage, carryOut: () => Reply): Reply {
    if (id === 'graphql') return carryOut();
    if (Date.now() >= this.resetAt) [this.remaining, this.resetAt] = [5000, Date.now() + 3_600_000];
    const reply = this.remaining > 0 ? carryOut() : { status: 403, body: { message: 'API rate limit exceeded' } };
    const etag = reply.status === 200 && `"${createHash('sha1').update(JSON.stringify(reply.body)).digest('hex')}"`;
    const isUnchanged = etag === request.headers['if-none-match'];
    if (!isUnchanged && this.remaining > 0) this.remaining--;
    const headers = { 'x-ratelimit-remaining': this.remaining, 'x-ratelimit-reset': Math.ceil(this.resetAt / 1000) };
    return isUnchanged
      ? { status: 304, headers }
      : { ...reply, headers: { ...reply.headers, ...headers, ...(etag && { etag }) } };
  }

  #carryOut(
    id: string,
    parameters: Record<string, string>,
    body: object,
    url: URL,
    { method, headers }: IncomingMessage,
  ): Reply {
    const token = headers.authorization?.replace(/^(Bearer|token) /, '') ?? '';
    const links: Reply['headers'] = {};
    const page = <One>(all: One[]) => {
      const [size, number] = [Math.min(Number(parameters.per_page ?? 30), 100), Number(parameters.page ?? 1)];
      url.searchParams.set('page', `${number + 1}`);
      if (all.length > number * size) links.link = `<${url}>; rel="next"`;
      return all.slice((number - 1) * size, number * size);
    };
    try {
      if (!Object.values(TOKENS).includes(token)) throw new Refused(401, 'Bad credentials');
      if (id === 'graphql') return { status: 200, body: graphql(this.#records, body) };
      if (parameters.repo && `${parameters.owner}/${parameters.repo}` !== 'sam/shop')
        throw new Refused(404, 'Not Found');
      if ((token === TOKENS.weak && method === 'POST') || (token === TOKENS.fineGrained && id.startsWith('checks/')))
        throw new Refused(403, 'Resource not accessible by personal access token');
      const answer = this.#routes[id]?.({ parameters, body, page });
      if (id.startsWith('actions/download'))
        return { status: 302, headers: { location: `${this.#storage}/${parameters.job_id}` } };
      return { status: method === 'POST' ? 201 : 200, headers: links, body: answer };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      return { status: error.status, body: { message: error.message, errors: error.errors } };
    }
  }
}
