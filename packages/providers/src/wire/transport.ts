import type { Agent, IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { getProxyForUrl } from 'proxy-from-env';
import { Failure } from '../calls/failure.ts';

/** What a call hands to the transport through an SDK's `fetchOptions`. */
export interface Payload {
  /** In pieces, so that a long history is never copied. */
  body?: Buffer[];
  signal: AbortSignal;
}

/** The part of a `Response` that the SDKs read, with the body left as a Node stream: web streams cost far more CPU. */
export interface Answered {
  ok: boolean;
  status: number;
  url: string;
  headers: Map<string, unknown>;
  text(): Promise<string>;
  stream: IncomingMessage;
}

interface Route {
  url: URL;
  send: typeof request;
  agent: Agent;
}

const POOL = { keepAlive: true, maxFreeSockets: 1024, timeout: 30_000 };
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|EPROTO)$|CERT|SIGNATURE|^ERR_(TLS|SSL)/;

export function connectionFailure(error: NodeJS.ErrnoException, host: string): Failure {
  if (error instanceof Failure) return error;
  const kind = UNREACHABLE.test(error.code ?? '') ? 'unreachable' : 'transient';
  return new Failure(kind, `the connection to ${host} failed (${error.code ?? error.message})`);
}

async function routeTo(url: URL): Promise<Route> {
  const secure = url.protocol === 'https:';
  const { request: send, Agent } = secure ? await import('node:https') : await import('node:http');
  // To a proxy, loopback is the proxy's own machine.
  const proxy = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname) ? '' : getProxyForUrl(url.href);
  if (!proxy) return { url, send, agent: new Agent(POOL) };
  if (secure) return { url, send, agent: new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, POOL) };
  return { url, send, agent: new (await import('http-proxy-agent')).HttpProxyAgent(proxy, POOL) };
}

/** The `fetch` that the SDKs are given: `node:http` with connections kept alive, through a proxy if one is set. */
export class Transport {
  private readonly routes = new Map<string, Promise<Route>>();
  private readonly stallMs: number;

  constructor(stallMs: number) {
    this.stallMs = stallMs;
  }

  readonly fetch = (async (address: string, init: RequestInit & { payload: Payload }): Promise<Answered> => {
    const route = this.routes.get(address) ?? routeTo(new URL(address));
    this.routes.set(address, route);
    const stream = await this.send(await route, init, init.payload);
    const status = stream.statusCode ?? 0;
    const headers = new Map(Object.entries(stream.headers));
    return { ok: status >= 200 && status < 300, status, url: address, headers, text: () => text(stream), stream };
  }) as unknown as typeof fetch;

  async close(): Promise<void> {
    for (const route of await Promise.allSettled(this.routes.values()))
      if (route.status === 'fulfilled') route.value.agent.destroy();
    this.routes.clear();
  }

  private send(
    { url, send, agent }: Route,
    init: RequestInit,
    { body = [], signal }: Payload,
  ): Promise<IncomingMessage> {
    signal.throwIfAborted();
    const headers = Object.fromEntries(init.headers as Headers);
    if (body.length) headers['content-length'] = String(body.reduce((sum, piece) => sum + piece.length, 0));
    return new Promise((resolve, reject) => {
      let incoming: IncomingMessage | undefined;
      const outgoing = send(url, { method: init.method, headers, agent, timeout: this.stallMs }, (response) => {
        incoming = response;
        resolve(response);
      });
      const end = (reason: string): unknown => (incoming ?? outgoing).destroy(new Failure('transient', reason));
      const abort = (): unknown => end('the call was stopped');
      signal.addEventListener('abort', abort);
      outgoing.on('close', () => signal.removeEventListener('abort', abort));
      outgoing.on('timeout', () => end(`it sent nothing for ${this.stallMs / 1000} seconds`));
      outgoing.on('error', (error) => reject(connectionFailure(error, url.host)));
      for (const piece of body) outgoing.write(piece);
      outgoing.end();
    });
  }
}
