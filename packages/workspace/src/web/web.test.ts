import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { fetchPage, isHostAllowed } from './index.ts';
import { routeTo } from './route.ts';

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) {
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, undefined);
  }
  return () => vi.unstubAllEnvs();
});

/** Every name resolves to this test's own server. */
async function setUp(answer) {
  const seen = { requests: [], permits: [], lookups: [] };
  const server = createServer((request, response) => {
    seen.requests.push(request.headers.host + request.url);
    answer(response, request.url, port);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const options = {
    permit: async (host) => void seen.permits.push(host),
    allowHosts: ['docs.test', `cdn.test:${port}`],
    signal: new AbortController().signal,
    resolve: async (name) => seen.lookups.push(name) && [{ address: '127.0.0.1', family: 4 }],
  };
  const get = (path, extra?) => fetchPage(`http://docs.test:${port}${path}`, { ...options, ...extra });
  return { ...seen, port, options, get, server };
}

const send = (type, body) => (response) => response.setHeader('content-type', type).end(body);
const redirect = (response, location) => response.writeHead(302, { location }).end();

test('HTML becomes text with whole links, fetched from the address that was checked', async () => {
  const html = '<script>x()</script><nav>Menu</nav><h1>Café</h1><p>See <a href="b">this &amp; that</a>.</p>';
  const { get, port, lookups } = await setUp(send('text/html; charset=ISO-8859-1', Buffer.from(html, 'latin1')));
  expect(await get('/a/')).toBe(`Café\n\nSee this & that [http://docs.test:${port}/a/b].`);
  expect(lookups).toEqual(['docs.test']);
});

test('each host of a redirect is permitted and checked before it is visited', async () => {
  const { get, port, permits, requests } = await setUp((response, path, own) =>
    path === '/end' ? response.end('arrived') : redirect(response, `http://${path.slice(1)}.test:${own}/end`),
  );
  expect(await get('/cdn')).toBe('arrived');
  expect(permits).toEqual([`docs.test:${port}`, `cdn.test:${port}`]);
  requests.length = 0;
  await expect(get('/inner')).rejects.toThrow('security.allowHosts');
  const permit = async (host) => host.startsWith('cdn') && Promise.reject(new Error('denied'));
  await expect(get('/cdn', { permit })).rejects.toThrow(/^denied$/);
  expect(requests).toEqual([`docs.test:${port}/inner`, `docs.test:${port}/cdn`]);
});

test('loopback is refused in every spelling, and a bare * does not name it', async () => {
  const { options, port, requests } = await setUp(send('text/plain', 'inside'));
  for (const host of ['127.0.0.1', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]', 'localhost']) {
    await expect(fetchPage(`http://${host}:${port}`, { ...options, allowHosts: ['*'] })).rejects.toThrow('private');
  }
  expect(requests).toEqual([]);
});

test.each([
  '10.1.2.3',
  '192.168.7.7',
  '169.254.7.7',
  '100.64.7.7',
  '0.0.0.0',
  'fd12::7',
  'fe80::7',
  '64:ff9b::a01:203',
])('no route is given to a name that resolves to %s', async (address) => {
  const resolve = async () => [{ address, family: address.includes(':') ? 6 : 4 }];
  await expect(routeTo(new URL('http://docs.test'), [], resolve)).rejects.toThrow('private');
});

test('a proxy in the environment is used', async () => {
  const { server, port, options, requests } = await setUp(send('text/plain', 'relayed'));
  server.on('connect', (_, socket) => socket.write('HTTP/1.1 200 OK\r\n\r\n', () => server.emit('connection', socket)));
  vi.stubEnv('http_proxy', `http://127.0.0.1:${port}`);
  expect(await fetchPage('http://outside.test/a', { ...options, resolve: async () => [] })).toBe('relayed');
  expect(requests).toEqual([expect.stringContaining('outside.test')]);
});

test('a huge page is cut however it is packed, and an endlessly nested one is given up', async () => {
  const { get } = await setUp((response, path) => {
    const body = path === '/nested' ? `<p>start</p>${'<div>'.repeat(500_000)}` : 'word '.repeat(4e6);
    send('text/html', gzipSync(body))(response.setHeader('content-encoding', 'gzip'));
  });
  await expect(get('/nested')).rejects.toThrow('timed out');
  const text = await get('/');
  expect([text.length < 61_000, text.slice(-40)]).toEqual([true, expect.stringContaining('was cut')]);
});

test('failures say what went wrong', async () => {
  const { get, options } = await setUp((response, path) => {
    if (path === '/loop') redirect(response, '/loop');
    else if (path === '/file') redirect(response, 'file:///notes');
    else if (path === '/image') send('image/png', 'x')(response);
    else response.writeHead(404).end('Moved away');
  });
  const problems = { '/loop': 'redirects more', '/file': 'http or https', '/image': 'not text', '/': '404. Moved' };
  for (const [path, problem] of Object.entries(problems)) await expect(get(path)).rejects.toThrow(problem);
  await expect(get('/', { resolve: () => Promise.reject(new Error()) })).rejects.toThrow('no such host');
  await expect(fetchPage('docs', options)).rejects.toMatchObject({ code: 'invalid-input' });
});

test('a stop ends a stalled page', async () => {
  const stop = new AbortController();
  const { get } = await setUp((response) => response.write('begun', () => stop.abort(new Error('stopped'))));
  await expect(get('/', { signal: stop.signal })).rejects.toThrow(/^stopped$/);
});

test.each([
  ['Example.com', 'example.com.:8080', true],
  ['example.com', 'a.example.com', false],
  ['*.example.com', 'a.b.example.com', true],
  ['*.example.com', 'example.com', false],
  ['*.example.com', 'badexample.com', false],
  ['*.example.com', 'other.test/.example.com', false],
  ['example.com:443', 'example.com', true],
  ['localhost:3000', 'localhost:3001', false],
  ['[::1]:80', '[0::1]:80', true],
  ['*', 'example.com', true],
])('%s covers %s: %s', (entry, host, covers) => expect(isHostAllowed([entry], host)).toBe(covers));
