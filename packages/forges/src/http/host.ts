import PQueue from 'p-queue';
import type { ForgeError } from '../errors.ts';
import { endpointsOf, type Site, type Token } from '../site.ts';
import { Failures, type Purpose } from './failures.ts';
import { isRateLimited, Limits, Pace } from './limits.ts';
import { type Answer, exchange, type Outgoing } from './transport.ts';

const MAX_REDIRECTS = 4;
const MAX_CACHED = 2000;

export interface Call extends Purpose {
  /** Below the REST API's root. Without one, it is a GraphQL query. */
  path?: string;
  body?: object;
  /** A download may lie on another host, which is then asked without the token. */
  isDownload?: boolean;
}

/** All requests to one forge, one at a time. */
export class Host {
  readonly url: string;
  readonly failures: Failures;
  readonly #endpoints: ReturnType<typeof endpointsOf>;
  readonly #token: Token;
  readonly #limits = new Limits();
  readonly #pace: Pace | undefined;
  /** By address, the one that was used longest ago first. */
  readonly #cache = new Map<string, { etag: string; text: string }>();
  readonly #queue = new PQueue({ concurrency: 1 });
  #lastTimeout: ForgeError | undefined;

  constructor(site: Site, token: Token) {
    this.url = site.url;
    this.failures = new Failures(site, token);
    this.#endpoints = endpointsOf(site);
    this.#token = token;
    this.#pace = site.type === 'github' ? new Pace() : undefined;
  }

  /** The text of a successful answer. */
  ask(call: Call): Promise<string> {
    const timeoutBefore = this.#lastTimeout;
    return this.#queue.add(() => {
      // Those who waited behind a silent host do not each wait it out again.
      if (this.#lastTimeout !== timeoutBefore) throw this.#lastTimeout;
      return this.#ask(call);
    });
  }

  async #ask(call: Call): Promise<string> {
    const quota = call.path ? 'rest' : 'graphql';
    const blockedUntil = this.#limits.blockedUntil(quota);
    if (blockedUntil) throw this.failures.limited(blockedUntil);
    await this.#pace?.take(call.isWrite ? 'write' : 'read');

    const address = call.path ? this.#endpoints.rest + call.path : this.#endpoints.graphql;
    const cached = call.body ? undefined : this.#cache.get(address);
    const answer = await this.#follow(call, new URL(address), cached?.etag);
    this.#limits.note(quota, answer);
    if (isRateLimited(answer)) throw this.failures.limited(this.#limits.blockedUntil(quota) ?? Date.now());
    if (cached && answer.status === 304) return this.#keep(address, cached);
    if (answer.status >= 300) throw this.failures.refused(call, answer);
    const { etag } = answer.headers;
    if (call.isDownload) return answer.text.replaceAll(this.#token.value, '***');
    return etag && !call.body ? this.#keep(address, { etag, text: answer.text }) : answer.text;
  }

  #keep(address: string, entry: { etag: string; text: string }): string {
    this.#cache.delete(address);
    this.#cache.set(address, entry);
    const [oldest = ''] = this.#cache.keys();
    if (this.#cache.size > MAX_CACHED) this.#cache.delete(oldest);
    return entry.text;
  }

  /** A renamed repository redirects within its host, and a log to wherever it is stored. */
  async #follow(call: Call, first: URL, etag: string | undefined): Promise<Answer> {
    const body = call.body && JSON.stringify(call.body);
    const own = {
      authorization: `Bearer ${this.#token.value}`,
      accept: 'application/json',
      ...(body && { 'content-type': 'application/json' }),
      ...(etag && { 'if-none-match': etag }),
    };
    let [url, hasLeft] = [first, false];
    for (let redirects = 0; ; redirects++) {
      const answer = await this.#send(call, { url, body, headers: { 'user-agent': 'cadre', ...(!hasLeft && own) } });
      const next = redirectIn(answer, url);
      if (!next || redirects === MAX_REDIRECTS) return answer;
      hasLeft ||= next.origin !== first.origin;
      if (hasLeft && !call.isDownload) return answer;
      url = next;
    }
  }

  async #send({ isWrite }: Call, outgoing: Outgoing): Promise<Answer> {
    try {
      return await exchange(outgoing).catch((error: NodeJS.ErrnoException) => {
        // The host may have just closed a connection that was kept open.
        if (error.code === 'ECONNRESET' && !isWrite) return exchange(outgoing);
        throw error;
      });
    } catch (error) {
      const failure = this.failures.unreachable(error as Error);
      if ((error as NodeJS.ErrnoException).code === 'ETIMEDOUT') this.#lastTimeout = failure;
      throw failure;
    }
  }
}

function redirectIn({ status, headers: { location } }: Answer, from: URL): URL | null {
  return location && [301, 302, 303, 307, 308].includes(status) ? URL.parse(location, from.href) : null;
}
