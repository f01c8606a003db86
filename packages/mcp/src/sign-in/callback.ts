import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CadreError, messageOf } from '@cadre/protocol';

const HEADERS = {
  'content-type': 'text/plain; charset=utf-8',
  'x-content-type-options': 'nosniff',
  connection: 'close',
};

export interface Callback {
  url: string;
  close(): void;
}

/** Where a browser on this machine brings the answer. The address is Claude Code's, so a client registered for that works. */
export async function listenForCallback(port: number, receive: (address: string) => Promise<void>): Promise<Callback> {
  const listener = createServer(({ url = '' }, response) => {
    receive(`http://localhost${url}`).then(
      () => response.writeHead(200, HEADERS).end('Cadre is signed in. You can close this tab.'),
      (error) => response.writeHead(400, HEADERS).end(messageOf(error)),
    );
  });
  await once(listener.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    const message = `Cannot wait for the sign-in on port ${port}. End what uses it, or change oauth.callbackPort.`;
    throw new CadreError('conflict', message, { cause });
  });
  // A browser opens connections ahead of need, and leaves them open.
  listener.on('connection', (socket) => socket.unref());
  return {
    url: `http://localhost:${(listener.address() as AddressInfo).port}/callback`,
    close: () => void listener.close(),
  };
}
