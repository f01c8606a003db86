import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { read, startHarness, WIRES } from '../testing/harness.ts';

const file = (name, mediaType, content) => ({ name, mediaType, data: Buffer.from(content).toString('base64') });

describe.each(WIRES)('on the wire of %s', (wire) => {
  it('streams text, returns calls and replays them with their results and reasoning', async () => {
    const calls = [...read('a').calls, ...read('b').calls];
    const { talk, requests } = await startHarness([{ text: 'Let me look 😀.', thinking: 'Hm.', calls }]);
    const chat = talk();
    const deltas = [];
    const first = await chat.step(wire, { onDelta: (channel, text) => channel === 'text' && deltas.push(text) });
    expect(deltas).toEqual(['Let ', 'me ', 'look ', '😀.']);
    expect(first).toMatchObject({ text: 'Let me look 😀.', calls: [{ args: { path: 'a' } }, { args: { path: 'b' } }] });
    expect(await chat.step(wire)).toMatchObject({ text: 'Done.', calls: [], stop: 'done' });
    expect(requests[1]).toMatchObject({ system: 'Be brief.', toolNames: ['read_file', 'list_tasks'] });
    expect(requests[1].turns[1]).toMatchObject({ text: 'Let me look 😀.', thinking: [expect.any(String)] });
    expect(requests[1].results).toEqual(['result of {"path":"a"}', 'result of {"path":"b"}']);
  });

  it('sends an effort only when one is set', async () => {
    const { talk, requests } = await startHarness([]);
    await talk().step(wire);
    await talk().step(wire, { effort: 'high' });
    expect(requests.map(({ effort }) => effort)).toEqual([undefined, 'high']);
  });

  it('marks half-written and cut-off calls as broken, and goes on', async () => {
    const cutOff = { calls: [...read('a').calls, ['read_file', '{"path":"b']], truncated: true };
    const malformed = {
      calls: [
        ['read_file', '{"path"'],
        ['read file!', '[1]'],
      ],
    };
    const chat = (await startHarness([cutOff, malformed])).talk();
    expect(await chat.step(wire)).toMatchObject({
      stop: 'unfinished',
      calls: [{ args: { path: 'a' } }, { args: {}, broken: 'truncated' }],
    });
    expect((await chat.step(wire)).calls).toMatchObject([
      { broken: 'malformed' },
      { name: 'read_file_', broken: 'malformed' },
    ]);
    expect((await chat.step(wire)).text).toBe('Done.');
  });

  it('replays empty replies and messages, and goes on from an unfinished reply', async () => {
    const { talk, requests } = await startHarness([
      { thinking: 'Hm.' },
      { text: ' \n' },
      { text: 'Half', truncated: true },
    ]);
    const chat = talk(' ');
    await chat.step(wire);
    await chat.say('').step(wire);
    await chat.say('Well?').step(wire);
    await chat.step(wire);
    expect(requests[3]).toMatchObject({ step: 3, latest: 'Continue.' });
  });

  it('shows images and text files, and names what it cannot show', async () => {
    const { talk, requests } = await startHarness([]);
    const image = file('a.png', 'image/png', 'picture');
    const others = [
      file('n.txt', 'application/octet-stream', '\ufeffcafé'),
      file('z.zip', 'application/zip', [80, 0, 255]),
    ];
    const pdf = file('p.pdf', 'application/pdf', '%PDF');
    await talk('See.', [image, pdf, ...others]).step(wire);
    const body = JSON.stringify(requests[0].body);
    expect([body.includes(image.data), body.includes(pdf.data)]).toEqual([true, wire !== 'local']);
    expect(requests[0].text).toMatch(/"n.txt">\ncafé\n[\s\S]*"z.zip" is of a kind that cannot be shown/);
  });

  it('drops earlier reasoning for good once the server refuses it', async () => {
    const refusal = { status: 400, error: { message: 'The signature is bound to a different conversation' } };
    const { talk, requests } = await startHarness([{ ...read('a'), thinking: 'Hm.' }, refusal, read('b')]);
    const chat = talk();
    for (let step = 0; step < 3; step += 1) await chat.step(wire);
    expect(requests.slice(1).map(({ turns }) => turns[1].thinking.length)).toEqual([1, 0, 0]);
  });

  it('sends the history as it is now when an earlier turn has been replaced', async () => {
    const { talk, requests } = await startHarness([read('a'), read('b')]);
    const chat = talk();
    for (let step = 0; step < 3; step += 1) await chat.step(wire);
    chat.history[2] = { ...chat.history[2], text: 'trimmed \ud83d' };
    await chat.say('More.').step(wire);
    expect(requests[3].turns[2].results[0].text).toBe('trimmed \ufffd');
  });

  it('sends a long history, which it encodes only once, as it sends a short one', async () => {
    const { talk, requests } = await startHarness(() => read('a'));
    const long = 'é"\n😀'.repeat(9000);
    const chat = talk();
    for (const text of ['short', long, 'next', 'last']) {
      await chat.step(wire);
      chat.answer({ text });
    }
    await chat.step(wire);
    const [short, latest] = [requests[1], requests[4]];
    expect(latest.turns.flatMap(({ results = [] }) => results.map(({ text }) => text))).toEqual([
      'short',
      long,
      'next',
      'last',
    ]);
    expect({ ...latest.body, messages: 0, input: 0 }).toEqual({ ...short.body, messages: 0, input: 0 });
    expect([latest.system, latest.headers['content-type']]).toEqual(['Be brief.', 'application/json']);
  });

  it('makes a tool schema with alternatives at its top acceptable', async () => {
    const { talk, requests } = await startHarness([]);
    const parameters = {
      anyOf: [{ properties: { a: { type: 'string' } } }, { properties: { b: { type: 'number' } } }],
    };
    await talk().step(wire, { tools: [{ name: 'mcp__x__y', description: '', parameters }] });
    expect(Object.keys(requests[0].tools[0].schema.properties)).toEqual(['a', 'b']);
  });

  it('keeps a free-form object open, and a field named like a keyword', async () => {
    const { talk, requests } = await startHarness([]);
    const steps = { type: 'array', items: { type: 'object', properties: { type: { type: 'string' } } } };
    const parameters = { type: 'object', properties: { args: { type: 'object', additionalProperties: true }, steps } };
    await talk().step(wire, { tools: [{ name: 'use_tool', description: '', parameters }] });
    expect(requests[0].tools[0].schema).toEqual(parameters);
    expect(requests[0].body.tools[0].strict).toBe(wire === 'oai' ? false : undefined);
  });
});

it('keeps any conversation valid across switches of provider, and reasoning with its own provider', async () => {
  let reply = {};
  const { talk, requests } = await startHarness(() => reply, { providers: () => ({ other: {} }) });
  const call = fc.tuple(fc.string(), fc.oneof(fc.string(), fc.dictionary(fc.string(), fc.string())));
  const step = fc.record({
    provider: fc.constantFrom(...WIRES, 'other'),
    message: fc.option(fc.string({ unit: 'grapheme' })),
    reply: fc.record({ text: fc.string(), calls: fc.array(call, { maxLength: 3 }), truncated: fc.boolean() }),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 8 }), async (steps) => {
    const chat = talk();
    for (const [index, next] of steps.entries()) {
      reply = { ...next.reply, thinking: 'Hm.' };
      if (next.message !== null) chat.say(next.message);
      await chat.step(next.provider);
      const replies = requests.at(-1).turns.filter(({ role }) => role === 'assistant');
      expect(replies).toHaveLength(index);
      for (const [at, { thinking }] of replies.entries())
        if (steps[at].provider !== next.provider) expect(thinking).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

describe('structured output', () => {
  const item = { type: 'object', properties: { text: { type: 'string', minLength: 1 } }, required: ['text'] };
  const jsonSchema = {
    $schema: 'x',
    type: 'object',
    properties: { facts: { type: 'array', minItems: 2, maxItems: 3, items: item } },
    required: ['facts'],
  };
  const closed = { ...item, properties: { text: { type: 'string' } }, additionalProperties: false };
  const schema = {
    type: 'object',
    properties: { facts: { type: 'array', minItems: 1, items: closed } },
    required: ['facts'],
    additionalProperties: false,
  };
  const job = { jsonSchema, tools: [], conversationId: undefined };

  it('is asked for without the keywords that providers refuse, and only where it exists', async () => {
    const { talk, requests } = await startHarness([], { providers: () => ({ ollama: {} }) });
    for (const provider of ['ant', 'oai', 'ollama', 'local']) await talk().step(provider, job);
    const [ant, oai, ollama, local] = requests.map(({ body }) => body);
    expect(ant.output_config.format).toEqual({ type: 'json_schema', schema });
    expect(JSON.stringify(ant)).not.toContain('cache_control');
    expect(oai.text.format).toMatchObject({ schema, strict: true });
    expect(ollama.response_format.json_schema.schema).toEqual({
      ...schema,
      properties: { facts: { ...schema.properties.facts, items: { ...closed, ...item } } },
    });
    expect(local.response_format).toBeUndefined();
  });

  it('is left out for a schema that it cannot express, or a server that refuses it', async () => {
    const { talk, requests } = await startHarness([
      { text: '{}' },
      { status: 400, error: { message: 'Unsupported schema' } },
    ]);
    await talk().step('ant', { ...job, jsonSchema: { type: 'object', properties: { next: { $ref: '#' } } } });
    await talk().step('ant', job);
    expect(requests.map(({ body }) => Boolean(body.output_config))).toEqual([false, true, false]);
  });
});
