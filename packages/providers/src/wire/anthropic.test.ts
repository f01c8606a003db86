import { describe, expect, it, vi } from 'vitest';
import { read, startHarness } from '../testing/harness.ts';

function stream(stop_reason, ...blocks) {
  const start = { type: 'message_start', message: { usage: { input_tokens: 10, output_tokens: 1 } } };
  const end = { type: 'message_delta', delta: { stop_reason }, usage: { input_tokens: null, output_tokens: 9 } };
  const content = blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block }));
  return { events: [start, ...content, end, { type: 'message_stop' }] };
}
const toolUse = { type: 'tool_use', id: 'toolu_01A09q90qw90lq917835lq9a', name: 'read_file', input: { path: 'a' } };

it('replays redacted thinking, text and calls in the order in which they came', async () => {
  const text = (said) => ({ type: 'text', text: said });
  const blocks = [
    { type: 'redacted_thinking', data: 'x' },
    text('One.'),
    { type: 'redacted_thinking', data: 'y' },
    text('Two.'),
    toolUse,
  ];
  const { talk, requests } = await startHarness([stream('tool_use', ...blocks)]);
  const chat = talk();
  expect((await chat.step('ant')).usage).toMatchObject({ inputTokens: 10, outputTokens: 9 });
  await chat.restart();
  await chat.step('ant');
  expect(requests[1].body.messages[1].content).toEqual(blocks);
});

it('follows each stop reason', async () => {
  const unsigned = { type: 'thinking', thinking: 'Hm', signature: '' };
  const { talk } = await startHarness([
    stream('refusal', toolUse),
    stream('pause_turn'),
    stream('schema_enforcement_failed', toolUse),
    stream('max_tokens', unsigned),
    stream('model_context_window_exceeded'),
  ]);
  const chat = talk();
  expect(await chat.step('ant')).toMatchObject({ stop: 'refused', calls: [] });
  expect(await chat.step('ant')).toMatchObject({ stop: 'unfinished' });
  expect(await chat.step('ant')).toEqual({
    text: '',
    reasoning: 'Hm',
    calls: [],
    stop: 'unfinished',
    usage: expect.anything(),
  });
  await expect(chat.step('ant')).rejects.toMatchObject({ code: 'context-overflow' });
});

it('turns thinking on with an effort, off with none, and otherwise leaves it to the model', async () => {
  const providers = () => ({ ant: { models: [{ id: 'claude-opus-4-8', enabled: true }] } });
  const { talk, requests } = await startHarness([], { providers });
  for (const effort of ['max', 'none', null]) await talk().step('ant', { effort });
  expect(requests.map(({ body, effort }) => [body.thinking?.type, effort])).toEqual([
    ['adaptive', 'max'],
    ['disabled', undefined],
    [undefined, undefined],
  ]);
});

describe('the prompt cache', () => {
  const shared = { system: ['rule '.repeat(1000), 'a', ' ', 'b', 'c', 'd'], cacheKey: 'k' };

  it('is read for all that the last call sent, and priced', async () => {
    const { talk, requests } = await startHarness([read('a')]);
    const chat = talk();
    await chat.step('ant', shared);
    const { usage } = await chat.step('ant', shared);
    const { cacheRead, cacheWrite, output } = requests[1].usage;
    expect(usage.cachedInputTokens).toBe(requests[0].usage.input);
    expect(usage.costUsd).toBeCloseTo((cacheRead * 0.2 + cacheWrite * 2.5 + output * 10) / 1e6, 10);
  });

  it('is written once by a fan-out', async () => {
    const { talk } = await startHarness(() => ({ text: 'Hi', delayMs: 50 }));
    const answers = await Promise.all([1, 2, 3, 4].map((n) => talk(`Part ${n}.`).step('ant', shared)));
    expect(answers.filter(({ usage }) => usage.cachedInputTokens === 0)).toHaveLength(1);
  });

  it('does not hold siblings back for ever when the first reply does not begin', async () => {
    const { talk, requests } = await startHarness(async () => {
      await vi.waitUntil(() => requests.length === 2, { timeout: 20_000 });
      return { text: 'Hi' };
    });
    const answers = await Promise.all([talk().step('ant', shared), talk().step('ant', shared)]);
    expect(answers.map(({ text }) => text)).toEqual(['Hi', 'Hi']);
  });
});

it('asks a current model to show its thinking and to stream arguments, and tells why it refused', async () => {
  const stop_details = { type: 'refusal', category: 'cyber', explanation: 'It may do harm.' };
  const events = [{ type: 'message_delta', delta: { stop_reason: 'refusal', stop_details } }, { type: 'message_stop' }];
  const strict = {
    status: 400,
    error: { message: 'tools.0.custom.eager_input_streaming: Extra inputs are not permitted' },
  };
  const providers = () => ({ ant: { models: [{ id: 'claude-sonnet-5-6', enabled: true }] } });
  const { talk, requests } = await startHarness([strict, { events }], { providers });
  expect(await talk().step('ant')).toMatchObject({
    stop: 'refused',
    notes: ['model-refused: It may do harm. (cyber)'],
  });
  expect(requests[0].body.thinking).toEqual({ type: 'adaptive', display: 'summarized' });
  expect(requests.map(({ body }) => body.tools[0].eager_input_streaming)).toEqual([true, undefined]);
});
