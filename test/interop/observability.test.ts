import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { delegate, eventually, read, say, sayJson } from '../support/script.ts';
import { KEY, openWorld, READER, type World } from '../support/world.ts';
import { spansIn } from './otlp.ts';

const PRIVATE = 'zebra-crossing';
const LOG = '../home/logs/cadre.log';

const delegating = {
  agents: { api: READER },
  script: {
    lead: [delegate('api'), say(`Done with ${PRIVATE}.`)],
    api: [read(`${PRIVATE}.txt`), say(PRIVATE)],
    'job:capture': sayJson({ facts: [{ text: `The project is called ${PRIVATE}.`, scope: 'project' }] }),
  },
};
const MESSAGE = `Remember that this project is called ${PRIVATE}, and have it read.`;

function logOf(world: World) {
  const lines = world.file(LOG)?.trim().split('\n') ?? [];
  return lines.map((line) => JSON.parse(line));
}

async function startCollector(status = 200) {
  const posts: { url?: string; authorization?: string; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    posts.push({ url: request.url, authorization: request.headers.authorization, body: await buffer(request) });
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { posts, env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } };
}

test('a request is one trace of runs, model calls and tools, and neither it nor the log holds text or keys', async () => {
  const { posts, env } = await startCollector();
  const world = await openWorld({
    ...delegating,
    env: { ...env, OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Basic%20x' },
  });
  await world.run(MESSAGE);
  expect(posts[0]).toMatchObject({ url: '/v1/traces', authorization: 'Basic x' });

  const spans = posts.flatMap(({ body }) => spansIn(body));
  const pathTo = (id: string): string => {
    const span = spans.find(({ spanId }) => spanId === id);
    return span?.parentId ? `${pathTo(span.parentId)} > ${span.name}` : String(span?.name);
  };
  const specialist = 'request > invoke_agent lead > execute_tool run_specialist > invoke_agent api';
  expect(spans.map(({ spanId }) => pathTo(spanId)).sort()).toEqual([
    'request',
    'request > invoke_agent lead',
    'request > invoke_agent lead > chat large',
    'request > invoke_agent lead > chat large',
    'request > invoke_agent lead > execute_tool run_specialist',
    specialist,
    `${specialist} > chat large`,
    `${specialist} > chat large`,
    `${specialist} > execute_tool read_file`,
    'request > job capture',
  ]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.filter(({ failed }) => failed).map(({ name }) => name)).toEqual(['execute_tool read_file']);
  expect(spans.find(({ name }) => name === 'chat large')?.attributes).toContain('gen_ai.usage.input_tokens');
  for (const { start, end } of spans) expect(end).toBeGreaterThanOrEqual(start);

  const captures = logOf(world).flatMap(({ outcome }) => outcome ?? []);
  expect(captures).toEqual([expect.stringMatching(/^Skipped: .*minUserChars/), expect.stringMatching(/^Kept 1/)]);
  for (const written of [world.file(LOG), Buffer.concat(posts.map(({ body }) => body)).toString()])
    expect(written).not.toMatch(new RegExp(`${PRIVATE}|${KEY}`));
});

test('only the process that does the work logs it', async () => {
  const world = await openWorld(delegating);
  const server = await world.serve();
  await world.run(MESSAGE);
  await eventually(() => logOf(world).some(({ msg }) => msg === 'request'));
  await server.kill('SIGTERM');
  const lines = logOf(world);
  expect(lines.filter(({ msg }) => msg === 'chat large')).toHaveLength(4);
  expect(new Set(lines.map(({ pid }) => pid)).size).toBe(1);
});

test('a failed run is logged by its code, without what the provider said', async () => {
  const world = await openWorld({ script: { lead: { status: 400, error: { message: `Cannot read ${PRIVATE}` } } } });
  await world.run();
  expect(logOf(world)).toContainEqual(expect.objectContaining({ level: 40, failure: 'provider-error' }));
  expect(world.file(LOG)).not.toContain(PRIVATE);
});

test('the log keeps one older generation and no more', async () => {
  const world = await openWorld();
  world.put(`${LOG}.1`, 'oldest');
  world.put(LOG, 'x'.repeat(5_000_000));
  await world.run();
  expect(readdirSync(join(world.home, 'logs'))).toEqual(['cadre.log', 'cadre.log.1']);
  expect(statSync(join(world.project, `${LOG}.1`)).size).toBe(5_000_000);
  expect(logOf(world).at(-1)).toMatchObject({ msg: 'request' });
});

test('a refusing collector and an unwritable log cost a line each, and not the request', async () => {
  const world = await openWorld({ env: (await startCollector(400)).env });
  world.put('../home/logs', 'A file, where the folder should be.');
  const { code, stderr } = await world.cadre('run', 'Go.');
  expect(code).toBe(0);
  expect(stderr).toMatch(/The log cannot be written[\s\S]*Spans did not reach/);
});

test('a run loads no telemetry, chat or MCP code unless it needs it', async () => {
  const world = await openWorld();
  const hook = `import { appendFileSync } from 'node:fs';
    export const load = (url, context, next) => (appendFileSync('../loaded', url + '\\n'), next(url, context));`;
  world.put('../hook.mjs', hook);
  world.put(
    '../register.mjs',
    `import fs from 'node:fs';
    (await import('node:module')).register('./hook.mjs', import.meta.url);
    const { readFileSync } = fs;
    fs.readFileSync = (path, ...rest) => (/\\.cjs$/.test(path) && fs.appendFileSync('../loaded', path + '\\n'), readFileSync(path, ...rest));`,
  );
  world.env.NODE_OPTIONS = `--import ${join(world.root, 'register.mjs')}`;
  await world.run();
  // Node 20 loads the build as scripts, which that hook does not see.
  expect(world.file('../loaded')).toMatch(/\/dist\/(cli|scripts)\//);
  expect(world.file('../loaded')).not.toMatch(/\/(traces|full-screen|converse|mcp|doctor)-/);
});
