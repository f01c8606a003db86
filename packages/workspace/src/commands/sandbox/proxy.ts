import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { resolveParentProxy } from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { isHostAllowed } from '../../web/hosts.ts';

/** One command's only way to the network. Each has its own, so what one may reach is closed to the others. */
export interface Gateway {
  /** On a loopback port, which any process could reach, it asks for `token`. */
  port?: number;
  token: string;
  /** The hosts that it turned away. */
  refused: Set<string>;
  close(): void;
}

export async function openGateway(hosts: string[], socketPath?: string): Promise<Gateway> {
  const refused = new Set<string>();
  const token = randomBytes(16).toString('hex');
  const server = createHttpProxyServer({
    filter: (port, name) => {
      const isAllowed = isHostAllowed(hosts, `${name.includes(':') ? `[${name}]` : name}:${port}`);
      if (!isAllowed && refused.size < 100) refused.add(name);
      return isAllowed;
    },
    lookupFor: createResolvedAddressGuard({ allowedDomains: hosts }).lookupFor,
    parentProxy: resolveParentProxy(),
    proxyAuthToken: socketPath ? undefined : token,
  });
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(socketPath ? { path: socketPath } : { port: 0, host: '127.0.0.1' }), 'listening');
  return {
    port: socketPath ? undefined : (server.address() as AddressInfo).port,
    token,
    refused,
    close: (): void => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
