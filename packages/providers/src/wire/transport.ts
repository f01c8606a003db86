import type { Agent, IncomingHttpHeaders, IncomingMessage, request } from 'node:http';
import type { Readable } from 'node:stream';
import { isLoopback } from '../addresses.ts';
import { Failure, kindOf } from '../calls/failure.ts';

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  /** In pieces, so that a long one is never copied. */
  body: Uint8Array[];
  signal: AbortSignal | undefined;
}

interface Incoming {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

/** The way to one origin, with its connections kept alive. */
interface Route {
  send(url: URL, outgoing: Outgoing): Promise<Incoming>;
  close(): unknown;
}

const POOL = { keepAlive: true, maxFreeSockets: 1024, timeout: 30_000 };
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|EPROTO)$|CERT|SIGNATURE|^ERR_(TLS|SSL)/;
const WITHOUT_BODY = [204, 205, 304];

function connectionFailure(error: NodeJS.ErrnoException, { host }: URL): Failure {
  if (error instanceof Failure) return error;
  const refusal = /^Proxy response \((\d+)\)/.exec(error.message)?.[1];
  if (refusal)
    return new Failure(kindOf('', Number(refusal)), `the proxy answered HTTP ${refusal} when asked for ${host}`);
  const cause = !error.code || error.code.startsWith('UND_') ? error.message : error.code;
  return new Failure(
    UNREACHABLE.test(cause) ? 'unreachable' : 'transient',
    `the connection to ${host} failed (${cause})`,
  );
}

function directRoute(send: typeof request, agent: Agent, stallMs: number): Route {
  return {
    close: () => agent.destroy(),
    send: (url, { method, headers, body, signal }) =>
      new Promise((resolve, reject) => {
        let incoming: IncomingMessage | undefined;
        const outgoing = send(url, { method, headers, agent, timeout: stallMs }, (response) => {
          incoming = response;
          resolve({ statusCode: response.statusCode ?? 0, headers: response.headers, body: response });
        });
        const end = (reason: string): unknown => (incoming ?? outgoing).destroy(new Failure('transient', reason));
        const abort = (): unknown => end('the call was stopped');
        signal?.addEventListener('abort', abort);
        outgoing.on('close', () => signal?.removeEventListener('abort', abort));
        outgoing.on('timeout', () => end(`it sent nothing for ${stallMs / 1000} seconds`));
        outgoing.on('error', reject);
        for (const piece of body) outgoing.write(piece);
        outgoing.end();
      }),
  };
}

async function proxiedRoute(proxy: string, stallMs: number): Promise<Route> {
  const { EnvHttpProxyAgent, request: send } = await import('undici');
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  const dispatcher = new EnvHttpProxyAgent({ httpProxy: address, httpsProxy: address, proxyTunnel: false });
  return {
    close: () => dispatcher.destroy(),
    send: (url, { body, ...outgoing }) =>
      send(url, { ...outgoing, body: Buffer.concat(body), dispatcher, headersTimeout: stallMs, bodyTimeout: stallMs }),
  };
}

async function routeTo(url: URL, stallMs: number): Promise<Route> {
  const names = [`${url.protocol.slice(0, -1)}_proxy`, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const proxy = names.map((name) => process.env[name]).find(Boolean);
  // To a proxy, loopback is the proxy's own machine.
  if (proxy && !isLoopback(url)) return proxiedRoute(proxy, stallMs);
  const { request: send, Agent } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  return directRoute(send, new Agent(POOL), stallMs);
}

async function piecesOf(body: RequestInit['body']): Promise<Uint8Array[]> {
  if (body instanceof Uint8Array) return [body];
  if (!(body instanceof ReadableStream)) return body ? [Buffer.from(String(body))] : [];
  const pieces: Uint8Array[] = [];
  for await (const piece of body) pieces.push(piece);
  return pieces;
}

/** All that has arrived is passed on as one chunk, since a web stream costs much for each. */
function webStreamOf(body: Readable, url: URL): ReadableStream<Uint8Array> {
  let isCancelled = false;
  return new ReadableStream({
    start(stream): void {
      body.on('readable', () => {
        for (let chunk = body.read(); chunk && !isCancelled; chunk = body.read()) stream.enqueue(chunk);
      });
      body.on('end', () => isCancelled || stream.close());
      body.on('error', (error) => stream.error(connectionFailure(error, url)));
    },
    cancel(): void {
      isCancelled = true;
      body.destroy();
    },
  });
}

/** Each header costs a check, and of a success only the type is read. */
function responseOf({ statusCode: status, headers: given, body }: Incoming, url: URL): Response {
  const stream = webStreamOf(body, url);
  const response = new Response(WITHOUT_BODY.includes(status) ? null : stream, { status });
  for (const name of response.ok ? ['content-type'] : Object.keys(given))
    if (given[name]) response.headers.set(name, String(given[name]));
  return response;
}

/** The `fetch` that the SDKs are given. Node's own starts slowly, knows no proxy, and follows redirects. */
export class Transport {
  private readonly routes = new Map<string, Promise<Route>>();
  private readonly stallMs: number;

  constructor(stallMs: number) {
    this.stallMs = stallMs;
  }

  readonly fetch: typeof fetch = async (address, { method = 'GET', headers, body, signal } = {}) => {
    const url = new URL(String(address));
    const routing = this.routes.get(url.origin) ?? routeTo(url, this.stallMs);
    this.routes.set(url.origin, routing);
    const route = await routing;
    const pieces = await piecesOf(body);
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    signal?.throwIfAborted();
    const outgoing = {
      method,
      headers: {
        ...Object.fromEntries(headers instanceof Headers ? headers : new Headers(headers)),
        ...(length > 0 && { 'content-length': String(length) }),
      },
      body: pieces,
      signal: signal ?? undefined,
    };
    const incoming = await route.send(url, outgoing).catch((error) => Promise.reject(connectionFailure(error, url)));
    return responseOf(incoming, url);
  };

  async close(): Promise<void> {
    const routes = [...this.routes.values()];
    this.routes.clear();
    await Promise.allSettled(routes.map(async (route) => (await route).close()));
  }
}
