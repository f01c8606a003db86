import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Cadre } from '@cadre/core';
import { CadreError, messageOf } from '@cadre/protocol';
import { createAdaptorServer } from '@hono/node-server';
import { createApp } from './app.ts';
import { isWildcard } from './guard.ts';
import { tokenFor } from './token.ts';

export interface ServeOptions {
  host: string;
  port: number;
  /** Further names by which it may be addressed, such as a reverse proxy's. */
  allowHosts: string[];
  /** `CADRE_TOKEN`. */
  token: string | undefined;
  webRoot: string;
  version: string;
}

export interface Listening {
  signInLink: string;
  close(): void;
}

export async function serve(cadre: Cadre, { host, port, allowHosts, ...options }: ServeOptions): Promise<Listening> {
  const token = options.token || tokenFor(cadre.places.home);
  const app = createApp(cadre, { ...options, token, hosts: [host, ...allowHosts] });
  const server = createAdaptorServer({ fetch: app.fetch }) as Server;
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw new CadreError(
      'invalid-input',
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Pick another with --port or --host.`,
    );
  });
  const name = isWildcard(host) ? '127.0.0.1' : isIPv6(host) ? `[${host}]` : host;
  return {
    signInLink: `http://${name}:${(server.address() as AddressInfo).port}/sign-in?token=${encodeURIComponent(token)}`,
    close: () => server.close().closeAllConnections(),
  };
}
