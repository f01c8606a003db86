import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { eventually } from './script.ts';

/** A webhook for notices. Under /hangs it never answers, and under /fails it refuses. `mishaps` come first. */
export async function openPhone() {
  const notices: { title: string; url: string; needsYou: boolean; message?: string }[] = [];
  const mishaps: 'busy'[] = [];
  const server = createServer(async (request, response) => {
    const notice = await json(request).catch(() => undefined);
    if (!notice || request.url?.startsWith('/hangs')) return;
    const mishap = mishaps.shift();
    if (mishap === 'busy') response.statusCode = 503;
    else if (request.url?.startsWith('/fails')) response.statusCode = 403;
    else notices.push(notice);
    response.end(request.url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    notices,
    mishaps,
    /** An entry of `notify`. */
    service: (path = 'works') => ({ type: 'webhook', url: `${url}/${path}/secret-part` }),
    titles: () => notices.map(({ title }) => title),
    shows: (title: string | RegExp) => eventually(() => notices.find((notice) => notice.title.match(title))),
  };
}
