import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { read, startHarness } from '../testing/harness.ts';

const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
const repliesIn = ({ body }) => body.messages.filter(({ role }) => role === 'assistant');
const refuse = (message) => ({ status: 400, error: { message } });
const named = (...ids) => ({ providers: () => Object.fromEntries(ids.map((id) => [id, {}])) });

describe('tool calls', () => {
  const two = [...read('a').calls, ...read('b').calls];

  it.each(['no-index', 'index-zero', 'object-args'])('are assembled when they come as %s', async (quirk) => {
    const { talk, requests } = await startHarness([{ quirk, calls: [...two, ['list_tasks', '']] }]);
    const chat = talk();
    expect((await chat.step('local')).calls.map(({ args, broken }) => broken ?? args)).toEqual([
      { path: 'a' },
      { path: 'b' },
      {},
    ]);
    await chat.step('local');
    const replayed = repliesIn(requests[1])[0].tool_calls.map((call) => call.function.arguments);
    expect(replayed).toEqual(['{"path":"a"}', '{"path":"b"}', '{}']);
  });

  it('are assembled when interleaved, and given ids of their own when the server repeats or omits one', async () => {
    const piece = (index, name, json, id) =>
      delta({ tool_calls: [{ index, id, function: { name, arguments: json } }] });
    const events = [
      piece(0, 'read_file', '{"pa', 'call_0'),
      piece(1, 'read_file', '{"path"', 'call_0'),
      piece(0, null, 'th":"a"}'),
      piece(1, 'read_file', ':"b"}'),
      piece(1, 'read_file', '{"path":"c"}'),
      delta({}, 'eos'),
    ];
    const chat = (await startHarness(() => ({ events }))).talk();
    const calls = [...(await chat.step('local')).calls, ...(await chat.step('local')).calls];
    expect(calls.map(({ args }) => args.path).join('')).toBe('abcabc');
    expect(new Set(calls.map(({ id }) => id)).size).toBe(6);
  });

  it("keep a server's long random id, the first time", async () => {
    const id = 'call_Zx81kqPd02mNvB7tLw4Ye9Rc';
    const chat = (await startHarness(() => ({ ...read('a'), callFields: { id } }))).talk();
    expect((await chat.step('local')).calls[0].id).toBe(id);
    expect((await chat.step('local')).calls[0].id).not.toBe(id);
  });

  it.each([
    '<tool_call>\n{"name": "read_file", "arguments": {"path": "a"}}\n</tool_call>',
    'I will look.\n<tool_call>\n<function=read_file></function>\n</tool_call>',
    '<think>Hm.</think>\n```json\n{"name": "read_file", "parameters": {"path": "a"}}\n```',
    '[TOOL_CALLS]read_file{"path": "a"}',
  ])('that leak as text are retried and then reported: %j', async (text) => {
    const { talk, requests } = await startHarness(() => ({ text }));
    await expect(talk().step('local')).rejects.toThrow(/"local".*not parsing tool calls/);
    expect(requests).toHaveLength(3);
  });

  it.each([
    'A call looks like <tool_call>{"name": "read_file", "arguments": {}}</tool_call>',
    '{"name": "read_file", "version": "1.0.0"}',
  ])('that are only quoted stay text: %j', async (text) => {
    expect(await (await startHarness([{ text }])).talk().step('local')).toMatchObject({ text, calls: [] });
  });
});

describe("Gemini's thought signature", () => {
  const signed = (signature) => ({ google: { thought_signature: signature } });

  it('goes back unchanged across three rounds and a restart, and a foreign call gets a stand-in', async () => {
    const { talk, requests } = await startHarness(
      ({ step }) => ({ ...read('a'), callFields: { extra_content: signed(`s${step}`) } }),
      named('gemini'),
    );
    const chat = talk();
    await chat.step('ant');
    for (let round = 0; round < 3; round += 1) await chat.step('gemini');
    await chat.restart();
    await chat.step('gemini');
    await chat.step('local');
    const extras = repliesIn(requests[4]).map(({ tool_calls }) => tool_calls[0].extra_content);
    expect(extras).toEqual(['skip_thought_signature_validator', 's1', 's2', 's3'].map(signed));
    expect(JSON.stringify(requests[5].body)).not.toContain('thought_signature');
  });

  it('has its array-wrapped error shown readably', async () => {
    const errorBody = [{ error: { code: 400, message: 'Function call is missing a thought_signature.' } }];
    const { talk } = await startHarness([{ status: 400, errorBody }], named('gemini'));
    await expect(talk().step('gemini')).rejects.toThrow(
      'failed: HTTP 400 Function call is missing a thought_signature. Check',
    );
  });
});

describe('reasoning', () => {
  async function converse(provider, rule) {
    const { talk, requests } = await startHarness((request) => {
      const refusal = request.provider === provider && rule(repliesIn(request));
      return refusal || (request.step === 1 ? { ...read('a'), thinking: 'Mine.' } : { text: 'Fine.' });
    }, named(provider));
    const chat = talk();
    await chat.step('ant');
    await chat.say('Again.').step(provider);
    await chat.step(provider);
    await chat.restart();
    await chat.say('Once more.').step(provider);
    return { calls: requests.length, sent: repliesIn(requests.at(-1)).map((reply) => reply.reasoning_content) };
  }
  const demands = (replies) =>
    replies.some((reply) => !reply.reasoning_content) && refuse('reasoning_content is missing');
  const forbids = (replies) =>
    replies.some((reply) => 'reasoning_content' in reply) && refuse('reasoning_content is unsupported');

  it.each(['deepseek', 'kimi'])("is on every reply sent to %s, another model's too", async (provider) => {
    expect(await converse(provider, demands)).toEqual({ calls: 4, sent: ['(empty)', 'Mine.', '(empty)'] });
  });

  it('is never sent to Groq', async () => {
    expect(await converse('groq', forbids)).toEqual({ calls: 4, sent: [undefined, undefined, undefined] });
  });

  it('follows what an unknown server says it wants', async () => {
    expect((await converse('gateway', demands)).sent).toEqual(['(empty)', 'Mine.', '(empty)']);
    expect((await converse('gateway', forbids)).sent).toEqual([undefined, undefined, undefined]);
  });

  const chunks = (...texts) => [{ type: 'thinking', thinking: texts.map((text) => ({ type: 'text', text })) }];
  const details = (fields) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  it.each([
    [[{ reasoning: 'A' }, { reasoning: 'B' }], { reasoning: 'AB' }],
    [[{ content: chunks('A', 'B') }], { content: [...chunks('AB'), { type: 'text', text: 'Hi' }] }],
    [
      [{ reasoning: 'AB', ...details({ text: 'A' }) }, details({ text: 'B', signature: 's' })],
      details({ text: 'AB', signature: 's' }),
    ],
  ])('goes back in the field that it came in: %j', async (deltas, replayed) => {
    const events = [...deltas.map((fields) => delta(fields)), delta({ content: 'Hi' }, 'stop')];
    const { talk, requests } = await startHarness([{ events }]);
    const chat = talk();
    expect(await chat.step('local')).toMatchObject({ text: 'Hi', reasoning: 'AB' });
    await chat.say('More.').step('local');
    expect(repliesIn(requests[1])).toEqual([{ role: 'assistant', content: 'Hi', ...replayed }]);
  });
});

it('gives Mistral its nine-character ids, its role order and no unknown field', async () => {
  const foreign = { ...read('a'), callFields: { id: 'call_Zx81kqPd02mNvB7tLw4Ye9Rc' } };
  const { talk, requests } = await startHarness([foreign], named('mistral'));
  const chat = talk();
  await chat.step('local');
  await chat.say('Mail.').say('More mail.').step('mistral');
  const { body } = requests[1];
  expect(body.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
  expect(body.messages[3].tool_call_id).toMatch(/^[a-zA-Z0-9]{9}$/);
  expect(Object.keys(body).sort()).toEqual(['messages', 'model', 'stream', 'tools']);
});

it('stops sending stream_options to a server that refuses it, and then estimates usage', async () => {
  const { talk, requests } = await startHarness(({ body }) =>
    body.stream_options ? refuse('Unknown field stream_options') : { text: 'Fine.' },
  );
  const answers = await Promise.all([talk().step('local'), talk().step('local')]);
  await talk().step('local');
  expect(requests.at(-1).body.stream_options).toBeUndefined();
  for (const { usage } of answers) expect(Math.min(usage.inputTokens, usage.outputTokens)).toBeGreaterThan(0);
});

it('reads usage from inside the choice, and a cost that the server reports', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 120, cached_tokens: 60, cost: 0.25 };
  const events = [{ choices: [{ delta: { content: 'Hi' }, finish_reason: 'stop', usage }] }];
  const answer = await (await startHarness([{ events }])).talk().step('local');
  expect(answer.usage).toEqual({ inputTokens: 100, cachedInputTokens: 60, outputTokens: 20, costUsd: 0.25 });
});

it('takes a finish reason without [DONE] for success, and [DONE] without one for a cut', async () => {
  const { talk, requests } = await startHarness([
    { events: [delta({ content: 'Ha' })] },
    { text: 'Whole.', quirk: 'no-done' },
  ]);
  expect([(await talk().step('local')).text, requests.length]).toEqual(['Whole.', 2]);
});

describe('a server that silently truncates at 4,096 tokens', () => {
  const long = 'word '.repeat(8000);
  const start = (contextWindow) =>
    startHarness(({ text }) => ({ text: 'Hi', usage: text.length > 16_384 ? { input: 4096 } : {} }), {
      providers: () => ({ ollama: { models: [{ id: 'm', enabled: true, contextWindow }] } }),
    });

  it('is never sent more than its configured window', async () => {
    const { talk, requests } = await start(4096);
    await expect(talk(long).step('ollama')).rejects.toMatchObject({ code: 'context-overflow' });
    expect(requests).toEqual([]);
  });

  it('is found out by its usage when no window is configured', async () => {
    const { talk } = await start(undefined);
    expect((await talk(long).step('ollama')).notes).toEqual(['prompt-truncated-by-server']);
    expect((await talk(long.slice(0, 15_000)).step('ollama')).notes).toBeUndefined();
    expect((await talk(long.slice(0, 19_000)).step('ollama')).notes).toEqual(['prompt-truncated-by-server']);
  });

  it('is found out when it drops whole messages, so that its count stops growing', async () => {
    const { talk } = await startHarness([3800, 3700].map((input) => ({ text: 'Hi', usage: { input } })));
    const chat = talk(long.slice(0, 15_000));
    expect((await chat.step('local')).notes).toBeUndefined();
    expect((await chat.say(long.slice(0, 3000)).step('local')).notes).toEqual(['prompt-truncated-by-server']);
  });
});

describe('a server that does not stream as it should', () => {
  async function answerWith(type, body) {
    const server = createServer((_, response) => response.writeHead(200, { 'content-type': type }).end(body));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const providers = () => ({ local: { baseUrl: `http://127.0.0.1:${server.address().port}` } });
    return (await startHarness([], { providers })).talk().step('local');
  }
  const whole = JSON.stringify({ choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] });

  it('is understood if its reply is whole', async () => {
    expect((await answerWith('application/json', whole)).text).toBe('Hi');
    expect((await answerWith('text/event-stream', `: busy\r\n\r\ndata: ${whole}`)).text).toBe('Hi');
  });

  it('is reported otherwise', async () => {
    await expect(answerWith('text/html', '<html>')).rejects.toThrow(/web page.*address/);
    await expect(answerWith('text/event-stream', 'data: {"choi')).rejects.toThrow(/not JSON/);
    await expect(answerWith('text/event-stream', 'data: null\n\n')).rejects.toThrow(/unknown shape/);
  });
});
