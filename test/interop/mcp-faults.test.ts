import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../support/process.ts';
import { eventually, say, use } from '../support/script.ts';
import { openWorld } from '../support/world.ts';

const node = (source: string) => ({ command: process.execPath, args: ['--input-type=module', '-e', source] });

/** Lists its tools on two pages, and carelessly. `crash` ends it in mid-call. */
const FRAGILE = node(`
  import { createInterface } from 'node:readline';
  const outputSchema = { type: 'object', properties: { gone: { $ref: '#/$defs/gone' } } };
  const tool = (name) => ({ name, description: null, inputSchema: { properties: null }, outputSchema });
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (params?.name === 'crash') process.exit(1);
    if (params?.arguments?.hangs) continue;
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'f', version: '1' } },
      'tools/list': params?.cursor ? { tools: [tool('ping')] } : { tools: [tool('crash'), {}], nextCursor: 'more' },
      'tools/call': { content: [{ type: 'text', text: 'pong' }] },
    }[method];
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  }`);

const MUTE = node(
  `(await import('node:fs')).writeFileSync('../mute.pid', String(process.pid)); setInterval(() => {}, 1000)`,
);

async function serving(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

test('dead and slow servers each cost a note that says why, and leave no process', async () => {
  const silent = await serving(() => {});
  const mcpServers = {
    missing: { command: 'no-such-mcp-server' },
    crashing: node('console.error("DATABASE_URL is not set"); process.exit(1)'),
    mute: MUTE,
    silent: { type: 'http', url: silent },
    silentSse: { type: 'sse', url: silent },
    cut: { type: 'http', url: await serving((request) => request.socket.destroy()) },
    locked: { type: 'http', url: await serving((_, response) => response.writeHead(401).end('Sign in first.')) },
    fragile: FRAGILE,
  };
  const world = await openWorld({
    config: { mcpServers },
    env: { MCP_TIMEOUT: '5000' },
    script: { lead: [use('mcp__fragile__ping'), say('Done.')] },
  });
  const { status, runs } = await world.run();
  expect(status).toBe('completed');
  expect(runs[0]?.notes.toSorted()).toEqual(
    [
      /crashing: .*DATABASE_URL is not set/s,
      /cut: /,
      /locked: .*Sign in first/,
      /missing: .*no-such-mcp-server/,
      /mute: .*5 s/,
      /silent: .*5 s/,
      /silentSse: .*5 s/,
    ].map((note) => expect.stringMatching(note)),
  );
  expect(world.calls('lead')[1]?.results).toEqual(['pong']);
  await eventually(() => !isRunning(Number(world.file('../mute.pid'))), 5000);
});

test('Stop does not wait for a server to start, and the server does not outlive the command', async () => {
  const world = await openWorld({ config: { mcpServers: { mute: MUTE } }, env: { MCP_TIMEOUT: '600000' } });
  const run = world.start('run', 'Go.');
  const pid = Number(await eventually(() => world.file('../mute.pid')));
  expect((await run.kill('SIGINT')).code).toBe(130);
  await eventually(() => !isRunning(pid), 5000);
});

test('a server that dies or hangs in a call fails that call, and serves the next', async () => {
  const world = await openWorld({
    config: { mcpServers: { fragile: FRAGILE } },
    env: { MCP_TOOL_TIMEOUT: '1000' },
    script: {
      lead: [
        use('mcp__fragile__crash'),
        use('mcp__fragile__ping', { hangs: true }),
        use('mcp__fragile__ping'),
        say('Done.'),
      ],
    },
  });
  expect((await world.run()).status).toBe('completed');
  expect(world.calls('lead').flatMap(({ results }) => results)).toEqual([
    expect.stringMatching(/closed/i),
    expect.stringMatching(/1 s. MCP_TOOL_TIMEOUT/),
    'pong',
  ]);
});
