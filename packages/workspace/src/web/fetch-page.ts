import { once } from 'node:events';
import { CadreError, messageOf } from '@cadre/protocol';
import { fetch } from 'undici';
import { pageText } from './page-text.ts';
import { type Resolve, routeTo } from './route.ts';

const MOST_REDIRECTS = 10;
const TIMEOUT_SECONDS = 30;
const HEADERS = { accept: 'text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5', 'user-agent': 'Cadre' };

export interface FetchOptions {
  /** Awaited once for each host (with its port, if unusual) before it is looked up. It throws to refuse. */
  permit: (host: string) => Promise<void>;
  /** Private addresses are refused unless this names their host. */
  allowHosts: string[];
  signal: AbortSignal;
  resolve?: Resolve;
}

export async function fetchPage(address: string, options: FetchOptions): Promise<string> {
  const permitted = new Set<string>();
  let url = webAddress(address);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects += 1) {
    if (!permitted.has(url.host)) await options.permit(url.host);
    permitted.add(url.host);
    const answer = await visitInTime(url, options);
    if (typeof answer === 'string') return answer;
    url = answer;
  }
  throw new CadreError('invalid-input', `${address} redirects more than ${MOST_REDIRECTS} times. Try another page.`);
}

function webAddress(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new CadreError('invalid-input', `Cannot fetch ${address}. Give a full http or https URL with no password.`);
}

/** The clock runs for each visit, so the time that a user takes to permit a host does not count. */
async function visitInTime(url: URL, options: FetchOptions): Promise<string | URL> {
  options.signal.throwIfAborted();
  const stop = new AbortController();
  const abort = (): void => stop.abort(new Error(`no answer in ${TIMEOUT_SECONDS} seconds`));
  const timer = setTimeout(abort, TIMEOUT_SECONDS * 1000);
  options.signal.addEventListener('abort', abort);
  try {
    // A DNS lookup cannot be cancelled, only left behind.
    const stopped = once(stop.signal, 'abort').then(() => Promise.reject(stop.signal.reason));
    return await Promise.race([visit(url, { ...options, signal: stop.signal }), stopped]);
  } catch (error) {
    options.signal.throwIfAborted();
    if (error instanceof CadreError) throw error;
    const cause = messageOf((error as Error).cause ?? error) || 'the connection failed';
    throw new CadreError('invalid-input', `Could not fetch ${url}: ${cause}. Check the address or try another.`);
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', abort);
  }
}

/** The page's text, or where it redirects to. */
async function visit(url: URL, { allowHosts, resolve, signal }: FetchOptions): Promise<string | URL> {
  const dispatcher = await routeTo(url, allowHosts, resolve);
  try {
    const response = await fetch(url, { dispatcher, signal, redirect: 'manual', headers: HEADERS });
    const location = response.headers.get('location');
    if (location && response.status >= 300 && response.status < 400) return webAddress(location, url);
    const text = await pageText(response, url);
    if (response.ok) return text || 'The page has no text. It may need JavaScript.';
    throw new CadreError('invalid-input', `${url} answered ${response.status}. ${text.slice(0, 500)}`.trim());
  } finally {
    await dispatcher.destroy();
  }
}
