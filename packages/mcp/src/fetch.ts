import type { FetchLike } from '@modelcontextprotocol/client';
import type { Dispatcher } from 'undici';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
/** A tool may be silent for longer than the five minutes that `fetch` allows. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

let dispatchers: Promise<Record<'direct' | 'proxied', Dispatcher>> | undefined;

/** Obeys the proxy variables, except for this machine. */
export const patientFetch: FetchLike = async (url, init) => {
  dispatchers ??= import('undici').then(({ Agent, EnvHttpProxyAgent }) => ({
    direct: new Agent(PATIENT),
    proxied: new EnvHttpProxyAgent(PATIENT),
  }));
  const dispatcher: unknown = (await dispatchers)[LOOPBACK.test(new URL(url).hostname) ? 'direct' : 'proxied'];
  return fetch(url, { ...init, dispatcher } as RequestInit);
};

export function fetchWithin(ms: number): FetchLike {
  return (url, init) => patientFetch(url, { ...init, signal: AbortSignal.timeout(ms) });
}
