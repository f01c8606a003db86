import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { CadreError } from '@cadre/protocol';
import ipaddr from 'ipaddr.js';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { isHostAllowed } from './hosts.ts';

export type Resolve = (hostname: string) => Promise<LookupAddress[]>;

const resolveByDns: Resolve = (hostname) => lookup(hostname, { all: true });

/** Checks where a URL leads, and gives a client that connects there without asking DNS again. */
export async function routeTo(url: URL, allowHosts: string[], resolve = resolveByDns): Promise<Dispatcher> {
  const name = url.hostname.replace(/^\[|\]$/g, '');
  const family = isIP(name);
  // Behind a proxy, outside names often do not resolve here; without one, the connection reports it.
  const addresses = family ? [{ address: name, family }] : await resolve(name).catch(() => []);
  const connect = { lookup: pinnedTo(addresses) };
  if (addresses.every(({ address }) => ipaddr.process(address).range() === 'unicast')) {
    return new EnvHttpProxyAgent({ connect });
  }
  const named = allowHosts.filter((entry) => !/^\*(:|$)/.test(entry.trim()));
  const port = url.port || (url.protocol === 'https:' ? 443 : 80);
  if (isHostAllowed(named, `${url.hostname}:${port}`)) return new Agent({ connect });
  throw new CadreError(
    'invalid-input',
    `${url.host} is a private or local address. It can be fetched once the user adds it to security.allowHosts.`,
  );
}

function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  return (_hostname, options, done) => {
    const [first] = addresses;
    if (!first) done(new Error('no such host'), []);
    else if (options.all) done(null, addresses);
    else done(null, first.address, first.family);
  };
}
