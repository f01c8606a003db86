import { type Agent, request as http, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import { getProxyForUrl } from 'proxy-from-env';

export const TIMEOUT_SECONDS = 30;
/** Of a longer answer only the end is kept, which is what matters of a log. */
const MAX_BYTES = 32 * 2 ** 20;

export interface Outgoing {
  url: URL;
  headers: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** One request and its whole answer. It follows no redirect and repeats nothing. */
export async function exchange({ url, headers, body }: Outgoing): Promise<Answer> {
  const options = { method: body === undefined ? 'GET' : 'POST', headers, agent: await proxyFor(url) };
  const outgoing = (url.protocol === 'https:' ? https : http)(url, options);
  let deadline: NodeJS.Timeout | undefined;
  return new Promise<Answer>((resolve, reject) => {
    deadline = setTimeout(() => {
      reject(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }));
      outgoing.destroy();
    }, TIMEOUT_SECONDS * 1000);
    outgoing.on('response', (incoming) => read(incoming).then(resolve, reject));
    outgoing.on('error', reject).end(body);
  }).finally(() => clearTimeout(deadline));
}

async function read(incoming: IncomingMessage): Promise<Answer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of incoming as AsyncIterable<Buffer>) {
    pieces.push(piece);
    size += piece.length;
    while (size > MAX_BYTES) size -= pieces.shift()?.length ?? size;
  }
  return { status: incoming.statusCode ?? 0, headers: incoming.headers, text: Buffer.concat(pieces).toString() };
}

async function proxyFor(url: URL): Promise<Agent | undefined> {
  // To a proxy, loopback is the proxy's own machine.
  const proxy = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname) ? '' : getProxyForUrl(url.href);
  if (!proxy) return undefined;
  if (url.protocol === 'https:') return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
}
