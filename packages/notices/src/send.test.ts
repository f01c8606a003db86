import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sendNotice } from './index.ts';

const NOTICE = { title: '<!channel> & @everyone\n[a](http://b) 🎉', url: 'https://cadre.example/c/1', needsYou: true };

/** It answers with the status that the path begins with, and under /0 not at all. */
async function openService() {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ path: request.url, login: request.headers.authorization, body: await json(request) });
    const status = Number(/^\/(\d+)/.exec(request.url)?.[1] ?? 200);
    if (status) response.writeHead(status, { location: '/elsewhere' }).end(request.url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const send = (type, url, more = {}, signal = new AbortController().signal) =>
    sendNotice({ type, url: `http://${url}`, ...more }, NOTICE, signal);
  return { seen, host, server, send };
}

test('a title stays text in each service’s format', async () => {
  const { seen, host, send } = await openService();
  await send('ntfy', `${host}/ntfy/topic`, { token: 'tk' });
  await send('slack', `${host}/hook`);
  await send('discord', `${host}/hook?thread_id=1`);
  await send('webhook', `me:p%40ss@${host}/hook`);
  const [ntfy, slack, discord, webhook] = seen;
  const title = '<!channel> & @everyone [a](http://b) 🎉';
  expect(ntfy).toEqual({
    ...{ path: '/ntfy/', login: 'Bearer tk' },
    body: { topic: 'topic', title: 'Cadre needs you', message: title, click: NOTICE.url, priority: 4 },
  });
  const escaped = '&lt;!channel&gt; &amp; @everyone [a](http://b) 🎉';
  expect(slack.body).toMatchObject({
    ...{ text: `${escaped}\n${NOTICE.url}`, mrkdwn: false },
    blocks: [{ text: { type: 'plain_text', text: escaped } }, { text: { text: `<${NOTICE.url}>` } }],
  });
  expect(discord).toMatchObject({
    path: '/hook?thread_id=1&wait=true',
    body: {
      content: `${String.raw`\<!channel\> & \@everyone \[a\]\(http\://b\)`} 🎉\n${NOTICE.url}`,
      allowed_mentions: { parse: [] },
    },
  });
  expect(webhook).toEqual({ path: '/hook', login: `Basic ${btoa('me:p@ss')}`, body: { ...NOTICE, title } });
});

test('a failure is tried once, and names its cure and no secret', async () => {
  const { seen, host, server, send } = await openService();
  const failure = (status, signal?) =>
    send('webhook', `${host}/${status}/secret`, {}, signal).catch(({ message }) => message);
  const messages = [await failure(307), await failure(403), await failure(404), await failure(503)];

  const [limit, stop] = [new AbortController(), new AbortController()];
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(limit.signal);
  const hanging = [failure(0), failure(0, stop.signal)];
  await vi.waitFor(() => expect(seen).toHaveLength(6), 20_000);
  limit.abort();
  stop.abort(new Error('Stopped.'));
  messages.push(...(await Promise.all(hanging)));
  await once(server.close(), 'close');
  messages.push(await failure(200));

  expect(timeout).toHaveBeenCalledWith(10_000);
  expect(messages).toEqual([
    `${host} points to another address (307). Give that one instead.`,
    `${host} refused the notice (403). Check the address and the token.`,
    `${host} does not know this address (404). Copy it again from the service.`,
    `${host} has a problem of its own (503). Try again later.`,
    `${host} did not answer within 10 seconds.`,
    'Stopped.',
    `${host} refused the connection. Check the address, and that the service is running.`,
  ]);
});
