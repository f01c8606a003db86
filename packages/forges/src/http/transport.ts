import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';

export const TIMEOUT_SECONDS = 30;
/** Of a longer answer only the end is kept, which is what matters of a log. */
const MAX_BYTES = 32 * 2 ** 20;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
const USUAL_CODES: Record<string, string> = { UND_ERR_SOCKET: 'ECONNRESET', UND_ERR_CONNECT_TIMEOUT: 'ETIMEDOUT' };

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
  const { Agent, EnvHttpProxyAgent, request } = await import('undici');
  // To a proxy, loopback is the proxy's own machine.
  const dispatcher = LOOPBACK.test(url.hostname) ? new Agent() : new EnvHttpProxyAgent({ proxyTunnel: false });
  const timeout = Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' });
  const deadline = setTimeout(() => dispatcher.destroy(timeout), TIMEOUT_SECONDS * 1000);
  try {
    return await read(await request(url, { method: body === undefined ? 'GET' : 'POST', headers, body, dispatcher }));
  } catch (error) {
    const code = USUAL_CODES[(error as NodeJS.ErrnoException).code ?? ''];
    throw code ? Object.assign(new Error(code, { cause: error }), { code }) : error;
  } finally {
    clearTimeout(deadline);
    await dispatcher.destroy();
  }
}

async function read({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<Answer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of body as AsyncIterable<Buffer>) {
    pieces.push(piece);
    size += piece.length;
    while (size > MAX_BYTES) size -= pieces.shift()?.length ?? size;
  }
  return { status: statusCode, headers, text: Buffer.concat(pieces).toString() };
}
