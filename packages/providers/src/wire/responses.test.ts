import { expect, it } from 'vitest';
import { startHarness } from '../testing/harness.ts';

const ending = (output, status = 'completed', rest = {}) => ({
  events: [{ type: `response.${status}`, response: { status, output, ...rest } }],
});
const message = (part, fields) => ({
  type: 'message',
  id: 'msg_1',
  role: 'assistant',
  status: 'completed',
  content: [part],
  ...fields,
});
const said = message({ type: 'output_text', text: 'Looking.', annotations: [] }, { phase: 'commentary' });
const call = {
  type: 'function_call',
  id: 'fc_1',
  call_id: 'call_Zx81kqPd02mNvB7tLw4Ye9Rc',
  name: 'read_file',
  arguments: '{}',
};

async function replayed(output) {
  const { talk, requests } = await startHarness([ending(output)]);
  const chat = talk();
  await chat.step('oai');
  await chat.restart();
  await chat.step('oai');
  return requests[1].body.input.slice(1, -1);
}

it('replays every item in order, with its phase', async () => {
  const output = [{ type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed_1' }, said, call];
  expect(await replayed(output)).toEqual(output);
});

it('replays neither reasoning that came unsealed nor the ids that depend on it', async () => {
  const items = await replayed([{ type: 'reasoning', id: 'rs_1', summary: [] }, said, call]);
  expect(items).toEqual([said, call].map((item) => ({ ...item, id: undefined })));
});

it('reports a refusal, a failure and an overflow that come inside the stream', async () => {
  const { talk } = await startHarness([
    ending([], 'failed', { error: { code: 'server_error', message: 'Oops' } }),
    ending([message({ type: 'refusal', refusal: 'No.' })]),
    { cut: 'error', error: { code: 'context_length_exceeded', message: 'Too much' } },
  ]);
  expect(await talk().step('oai')).toMatchObject({ text: 'No.', stop: 'refused' });
  await expect(talk().step('oai')).rejects.toMatchObject({ code: 'context-overflow' });
});

it('shares a cache key, and prices cache reads and writes as stated', async () => {
  const price = { input: 2, output: 10, cacheRead: 1, cacheWrite: 3 };
  const usage = { input: 1e6, cacheRead: 5e5, cacheWrite: 1e5, output: 1e5 };
  const providers = () => ({ oai: { models: [{ id: 'm', enabled: true, contextWindow: 1e7, price }] } });
  const { talk, requests } = await startHarness([{ text: 'Hi', usage }], { providers });
  const answer = await talk().step('oai', { cacheKey: 'k'.repeat(100) });
  expect(answer.usage).toEqual({ inputTokens: 1e6, cachedInputTokens: 5e5, outputTokens: 1e5, costUsd: 2.6 });
  expect(requests[0].body.prompt_cache_key).toHaveLength(64);
});

it('does without reasoning summaries where the account may not have them', async () => {
  const refusal = {
    status: 400,
    error: { message: 'Your organization must be verified to generate reasoning summaries.' },
  };
  const providers = () => ({ oai: { models: [{ id: 'gpt-6.2-sol', enabled: true }] } });
  const { talk, requests } = await startHarness([refusal], { providers });
  await talk().step('oai', { effort: 'low' });
  expect(requests.map(({ body }) => body.reasoning)).toEqual([{ effort: 'low', summary: 'auto' }, { effort: 'low' }]);
});
