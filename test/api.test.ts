import { request as httpRequest } from 'node:http';
import { type CadreEvent, type Route, routes } from '@cadre/protocol';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TOKEN } from './support/client.ts';
import { delegate, eventually, read, say, write } from './support/script.ts';
import { openWorld, READER, WRITER } from './support/world.ts';

const authorization = `Bearer ${TOKEN}`;

/** `fetch` would not send a foreign Host. */
function statusOf(url: string, headers: Record<string, string>, body?: string) {
  return new Promise((resolve, reject) => {
    const sent = httpRequest(url, { method: body === undefined ? 'GET' : 'POST', headers }, (response) =>
      resolve(response.destroy().statusCode),
    );
    sent.on('error', reject).end(body);
  });
}

async function listen(url: string, headers = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const { body } = await fetch(`${url}/api/v1/events`, { headers: { authorization, ...headers }, signal: stop.signal });
  const events: CadreEvent[] = [];
  const collect = new WritableStream({ write: ({ event, data }) => void (event || events.push(JSON.parse(data))) });
  body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(collect)
    .catch(() => {});
  return { events, seqs: () => events.flatMap((event) => ('seq' in event ? event.seq : [])) };
}

test('attachments stay out of transcripts and events, and only a plain image is served as anything but a download', async () => {
  const server = await (await openWorld()).serve();
  const { events } = await listen(server.url);
  const id = await server.begin();
  await server.settled(id);
  const content = '<svg xmlns="http://www.w3.org/2000/svg"/>'.repeat(1000);
  const types = ['image/png', 'image/svg+xml', 'text/html', 'application/pdf'];
  const attachments = types.map((mediaType) => ({ name: 'a "é"\n.html', mediaType, data: btoa(content) }));
  await server.send(id, 'Look.', { attachments });
  const event = await eventually(() => events.find(({ type, data }) => type === 'entry' && 'attachments' in data));
  const transcript = await server.api('GET /conversations/:id/transcript', { id });
  expect(JSON.stringify([events, transcript])).not.toContain(attachments[0]?.data);

  const path = `/conversations/${id}/entries/${'seq' in event && event.seq}/attachments`;
  for (const index of types.keys()) {
    const response = await server.request(`GET ${path}/${index}`);
    const headers = ['content-type', 'content-disposition', 'x-content-type-options'].map(
      (name) => response.headers.get(name)?.split(';')[0],
    );
    const served = index === 0 ? ['image/png', 'inline'] : ['application/octet-stream', 'attachment'];
    expect([...headers, await response.text()]).toEqual([...served, 'nosniff', content]);
  }
  for (const wrong of [
    `${path}/4`,
    `${path}/length`,
    `${path.replace(id, 'other')}/0`,
    `/conversations/${id}/entries/${'9'.repeat(400)}/attachments/0`,
  ])
    expect((await server.request(`GET ${wrong}`)).status).toBe(404);
  expect(await statusOf(`${server.url}/api/v1${path}/0`, {})).toBe(401);
});

describe('the guard', () => {
  test('refuses a missing token, a foreign Host or Origin, a form’s POST and a huge body, and starts nothing', async () => {
    const world = await openWorld();
    const server = await world.serve();
    const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
    const [events, messages] = [`${server.url}/api/v1/events`, `${server.url}/api/v1/conversations/${id}/messages`];
    const json = { 'content-type': 'application/json' };
    const cases: [Record<string, string>, number][] = [
      [{}, 401],
      [{ authorization: 'Bearer wrong' }, 401],
      [{ authorization, host: 'other.example' }, 403],
      [{ authorization, origin: 'http://other.example' }, 403],
      [{ authorization, origin: 'http://127.0.0.1:1' }, 403],
      [{ authorization, origin: 'null' }, 403],
    ];
    for (const [headers, status] of cases) {
      expect([
        await statusOf(events, headers),
        await statusOf(messages, { ...json, ...headers }, '{"text":"Go."}'),
      ]).toEqual([status, status]);
    }
    expect(await statusOf(messages, { authorization, 'content-type': 'text/plain' }, '{"text":"Go."}')).toBe(415);
    expect(await statusOf(messages, { authorization, ...json, 'content-length': String(2 ** 26) }, '{')).toBe(413);
    for (const bulk of ['[', '0,']) {
      const body = `{"text":"\\"","attachments":[${bulk.repeat(30_000)}`;
      expect(await statusOf(messages, { authorization, ...json }, body)).toBe(413);
    }
    expect(await statusOf(messages, { authorization, ...json }, '{"text":')).toBe(400);
    expect([await statusOf(`${server.url}/api/v1/health`, {}), (await server.report(id)).runs]).toEqual([200, []]);
  });

  test('signs a browser in with a private cookie, by a generated token that outlives the server', async () => {
    const world = await openWorld({ env: { CADRE_TOKEN: '' } });
    const first = await world.serve();
    await first.kill();
    const { url, signInLink } = await world.serve();
    expect([new URL(signInLink).hostname, new URL(signInLink).search]).toEqual([
      '127.0.0.1',
      new URL(first.signInLink).search,
    ]);
    const { headers } = await fetch(signInLink, { redirect: 'manual' });
    expect(headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Strict/);
    expect(headers.get('content-security-policy')).toMatch(/default-src 'self'/);
    expect(await statusOf(`${url}/api/v1/projects`, { cookie: headers.get('set-cookie')?.split(';')[0] ?? '' })).toBe(
      200,
    );
    expect(await statusOf(`${url}/sign-in?token=wrong`, {})).toBe(401);
  });
});

test('events stream live, from any process, and resume with no gap and no repeat', async () => {
  const world = await openWorld({
    agents: { a: READER },
    script: { lead: [delegate('a'), say('All done.')], a: Array(90).fill(read()) },
  });
  const server = await world.serve();
  const live = await listen(server.url);
  await server.settled(await server.begin());
  await world.run('From a terminal.');
  await eventually(() => live.events.filter((event) => event.type === 'request' && event.data.settled).length === 2);
  expect(live.seqs()).toEqual(live.seqs().map((_, index) => index + 1));
  expect(live.events.flatMap((event) => (event.type === 'delta' ? event.data.text : [])).join('')).toContain(
    'All done.',
  );

  const resumed = await listen(server.url, { 'last-event-id': '7' });
  await eventually(() => resumed.seqs().at(-1) === live.seqs().at(-1));
  expect(resumed.seqs()).toEqual(live.seqs().slice(7));
});

test('an idle server calls no model; a card is one run, once it has an agent and its dependency is done', async () => {
  const world = await openWorld({ agents: { a: READER } });
  const { api } = await world.serve();
  const cwd = world.project;
  const first = await api('POST /tasks', { body: { cwd, title: 'First', brief: 'One.' } });
  await api('POST /tasks', { body: { cwd, title: 'Second', brief: 'Two.', agentId: 'a', dependsOn: [first.id] } });
  expect(world.model.requests).toEqual([]);
  await api('PATCH /tasks/:id', { id: first.id, body: { agentId: 'a' } });
  await eventually(async () =>
    (await api('GET /tasks', { query: { cwd } })).tasks.every(({ status }) => status === 'completed'),
  );
  expect(world.calls('a').map(({ latest }) => /\[task\] (\w+)/.exec(latest)?.[1])).toEqual(['First', 'Second']);
});

interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

interface Operation {
  parameters?: { in: string; name: string; required?: boolean; schema: Schema }[];
  requestBody?: { content: Record<string, { schema: Schema }> };
}

const AWKWARD = [
  '',
  ' ',
  '__proto__',
  'constructor',
  '../x',
  'a\0b',
  '"; drop table runs; --',
  '\ud800',
  '💥'.repeat(300),
  `$\{HOME}`,
];

/** Values that mostly fit a schema, with real ids and awkward text among them. Folders stay within the scratch world. */
function valuesOf(schema: Schema, real: string[], folders: string[], name = ''): fc.Arbitrary<unknown> {
  if (name === 'cwd' || name === 'path') return fc.constantFrom(...folders);
  if (name === 'baseUrl' || name === 'preset' || name === 'type') return fc.constantFrom('not one', 7);
  const inner = (part: Schema, key?: string) => valuesOf(part, real, folders, key);
  const fields = Object.entries(schema.properties ?? {}).map(([key, part]) => [key, inner(part, key)]);
  const choices = schema.anyOf ?? schema.oneOf;
  const byType: Record<string, () => fc.Arbitrary<unknown>> = {
    string: () => fc.oneof(fc.constantFrom(...real), fc.constantFrom(...AWKWARD)),
    boolean: fc.boolean,
    array: () => fc.array(inner(schema.items ?? {}), { maxLength: 2 }),
    object: () => fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] }),
  };
  const fitting = choices
    ? fc.oneof(...choices.map((choice) => inner(choice)))
    : schema.enum || 'const' in schema
      ? fc.constantFrom(...(schema.enum ?? [schema.const]))
      : (byType[String(schema.type)]?.() ?? fc.constantFrom(0, 1, 5, -1, 0.5, 1e300, null));
  return fc.oneof({ weight: 12, arbitrary: fitting }, { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 1 }) });
}

test('every documented route answers any input as documented, or with a message, and never with a 500', {
  timeout: 180_000,
}, async () => {
  const world = await openWorld({ agents: { a: WRITER }, script: { lead: [delegate('a')], a: [write('a.txt', 'a')] } });
  const server = await world.serve();
  const id = await server.begin();
  const { changes } = await server.settled(id);
  const card = await server.api('POST /tasks', { body: { cwd: world.project, title: 'Card', brief: '' } });
  const real = [id, changes[0]?.id ?? '', card.id, 'lead', 'a', 'local', 'local/tiny'];
  const folders = [
    world.project,
    world.project,
    `${world.project}/README.md`,
    `${world.root}/missing`,
    `${world.root}/a\0b`,
  ];

  const { paths } = await (await server.request('GET /openapi.json')).json();
  for (const [name, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = name.split(' ');
    const operation: Operation = paths[path.replace(':id', '{id}')][method.toLowerCase()];
    const query = (operation.parameters ?? []).filter((parameter) => parameter.in === 'query');
    const body = operation.requestBody?.content['application/json']?.schema;
    expect([query.length > 0, body !== undefined], name).toEqual([route.query !== undefined, route.body !== undefined]);
    const input = fc.record({
      id: fc.constantFrom(...real, '__proto__', '../x', 'a\0b', '💥'),
      query: fc.record(
        Object.fromEntries(
          query.map((parameter) => [parameter.name, valuesOf(parameter.schema, real, folders, parameter.name)]),
        ),
        {
          requiredKeys: query.filter(({ required }) => required).map((parameter) => parameter.name),
        },
      ),
      body: body ? valuesOf(body, real, folders) : fc.constant(undefined),
    });
    for (const sample of fc.sample(input, { seed: 3, numRuns: name === 'POST /tour' ? 1 : 30 })) {
      const response = await server.request(name, sample as never);
      const answer = await response.json();
      const context = `${name} ${JSON.stringify(sample).slice(0, 400)} gave ${JSON.stringify(answer).slice(0, 400)}`;
      if (response.ok) expect(route.response.safeParse(answer).error, context).toBeUndefined();
      else expect([response.status < 500, answer.error.message.length > 10], context).toEqual([true, true]);
    }
  }
});
