import { execFileSync } from 'node:child_process';
import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:https';
import { CadreError } from '@cadre/protocol';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { KEY, read, startHarness, WIRES } from '../testing/harness.ts';

const SELF_SIGNED = 'req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=test';
const failing = (status, error, headers) => ({ status, error: { message: 'No', ...error }, headers });

const routed = (message) => ({
  error: { message: 'Provider returned error', metadata: { raw: JSON.stringify({ error: { message } }) } },
});

describe.each(WIRES)('a call to %s', (wire) => {
  it('is retried after a cut, a reset, an error event, a stall and an overload, keeping only their cost', async () => {
    const midText = { text: 'This reply stops somewhere in the middle of a long sentence', ...read('a') };
    const midArguments = { calls: [...read('a').calls, ...read('b').calls, ...read('c').calls] };
    const cuts = [
      { ...midText, cut: 'close' },
      { ...midArguments, cut: 'reset' },
      { ...midText, cut: 'error' },
      { ...midArguments, cut: 'stall' },
    ];
    const { talk } = await startHarness([...cuts, failing(529, { message: 'Busy' }), { text: 'Whole.' }], {
      patience: { quietMs: 500, stallMs: 1000 },
    });
    const reasons = [];
    const { signal } = new AbortController();
    const billed = [];
    const waits = [];
    const answer = await talk().step(wire, {
      signal,
      onRetry: (reason) => reasons.push(reason),
      onWait: (wait) => waits.push(wait),
      onBrokenOff: async (usage) => void billed.push(usage),
    });
    expect(answer).toMatchObject({ text: 'Whole.', calls: [] });
    expect(reasons.join()).toMatch(/ended before.*connection.*stream failed.*sent nothing.*HTTP 529 Busy/);
    expect(waits.map((wait) => wait?.reason ?? 'moving').join()).toMatch(
      new RegExp(`"${wire}" is not answering.,moving,.*sent nothing.*,moving,.*"${wire}".*529 Busy.,moving$`),
    );
    expect(billed.map(({ inputTokens, outputTokens }) => inputTokens > 0 && outputTokens > 0)).toEqual(
      cuts.map(() => true),
    );
    await vi.waitUntil(() => getEventListeners(signal, 'abort').length === 0);
  });

  it('gives up in the end', async () => {
    const { talk, requests } = await startHarness(() => failing(500));
    await expect(talk().step(wire)).rejects.toMatchObject({
      code: 'provider-error',
      message: expect.stringContaining(wire),
    });
    expect(requests).toHaveLength(6);
  });

  it.each([
    [
      failing(401, { message: `Incorrect key ${KEY}` }),
      'provider-error',
      /Incorrect key \[key\]\. Set a valid API key/,
    ],
    [failing(429, { type: 'insufficient_quota' }), 'provider-error', /add credit/],
    [failing(429, { code: 'enforced_spend_limit_reached' }), 'provider-error', /add credit/],
    [failing(402), 'provider-error', /add credit/],
    [failing(429, {}, { 'retry-after': '7200' }), 'provider-error', /in 120 minutes/],
    [failing(400, { message: 'anthropic-workspace-id is required' }), 'provider-error', /Give it the header/],
    [{ status: 400, errorBody: routed('No such tool') }, 'provider-error', /HTTP 400 No such tool\./],
    [failing(429, { message: 'Request too large on tokens per min (TPM)' }), 'context-overflow', /tokens per minute/],
    [failing(404), 'provider-error', /model's id/],
    [{ status: 400, errorBody: { error: 'Plain words' } }, 'provider-error', /HTTP 400 Plain words/],
    [failing(400, { message: 'prompt is too long: 9 tokens > 8 maximum' }), 'context-overflow', /too long/],
    [failing(400, { message: 'The prompt is longer than the maximum model length' }), 'context-overflow', /longer/],
    [failing(422, { message: '`inputs` tokens + `max_new_tokens` must be <= 8' }), 'context-overflow', /inputs/],
    [failing(400, { code: 'context_length_exceeded' }), 'context-overflow', /larger context window/],
    [failing(500, { message: 'the request exceeds the available context size' }), 'context-overflow', /context size/],
  ])('fails at once on %j', async (reply, code, message) => {
    const { talk, requests } = await startHarness(() => reply);
    await expect(talk().step(wire)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    expect(requests).toHaveLength(1);
  });

  it.each([{ delayMs: 60_000 }, { text: 'One two three four five six', cut: 'stall' }])(
    'is stopped by its signal: %j',
    async (reply) => {
      const { talk, requests } = await startHarness([reply]);
      const stop = new AbortController();
      const reason = new Error('Stopped');
      const answer = talk().step(wire, { signal: stop.signal });
      await vi.waitUntil(() => requests.length === 1, { timeout: 10_000 });
      stop.abort(reason);
      await expect(answer).rejects.toBe(reason);
      await vi.waitUntil(() => requests[0].abandoned, { timeout: 10_000 });
    },
  );
});

it('waits out a long overload, and counts other failures apart', async () => {
  const { talk } = await startHarness([...Array(16).fill(failing(529)), failing(500)], { patience: { backoffMs: 0 } });
  expect((await talk().step('ant')).text).toBe('Done.');
});

it('does not send a request that was too long again until it has shrunk', async () => {
  const { talk, requests } = await startHarness([failing(400, { message: 'prompt is too long' })]);
  const chat = talk('word '.repeat(9000));
  for (const _ of [1, 2]) await expect(chat.step('ant')).rejects.toMatchObject({ code: 'context-overflow' });
  chat.history = [];
  await chat.say('word '.repeat(6000)).step('ant');
  expect(requests).toHaveLength(2);
});

it('says how to trust a private authority', async () => {
  const pem = execFileSync('openssl', SELF_SIGNED.split(' '), { stdio: 'pipe' });
  const server = createServer({ key: pem, cert: pem });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const providers = () => ({ local: { baseUrl: `https://127.0.0.1:${server.address().port}` } });
  const { talk } = await startHarness([], { providers });
  await expect(talk().step('local')).rejects.toThrow(/SELF_SIGNED_CERT.*NODE_EXTRA_CA_CERTS/);
});

it('says so when nothing listens at the address', async () => {
  const { talk, server } = await startHarness([]);
  server.close();
  for (const wire of WIRES) await expect(talk().step(wire)).rejects.toThrow(/ECONNREFUSED.*Check that it is running/);
});

it('holds back all calls to a rate-limited provider, saying why, until its settings change, and none to another', async () => {
  const harness = await startHarness([failing(429, {}, { 'retry-after': '60' })]);
  const { talk, requests } = harness;
  const stop = new AbortController();
  const onRetry = vi.fn();
  const first = talk().step('local', { signal: stop.signal, onRetry });
  await vi.waitUntil(() => onRetry.mock.calls.length, { timeout: 10_000 });
  const onWait = vi.fn();
  const second = talk().step('local', { signal: stop.signal, onWait });
  await talk().step('oai');
  expect(onWait.mock.calls).toEqual([
    [{ reason: expect.stringMatching(/"local".*429/), until: expect.closeTo(Date.now() + 60_000, -5) }],
  ]);
  harness.config = { ...harness.config, local: { ...harness.config.local, apiKey: 'another-key' } };
  await talk().step('local');
  stop.abort();
  await Promise.allSettled([first, second]);
  expect(onRetry).toHaveBeenCalledWith(expect.stringContaining('429'), true);
  expect(requests.map(({ provider }) => provider)).toEqual(['local', 'oai', 'local']);
});

it('keeps to maxConcurrent, also when queued calls are stopped and the config is read anew', async () => {
  let [inFlight, most] = [0, 0];
  const stop = new AbortController();
  const harness = await startHarness(
    async () => {
      most = Math.max(most, ++inFlight);
      stop.abort();
      await vi.waitUntil(() => most >= 2, { timeout: 10_000 });
      await new Promise((resolve) => setTimeout(resolve, 10));
      inFlight -= 1;
      return { text: 'Hi' };
    },
    { providers: () => ({ local: { maxConcurrent: 2 } }) },
  );
  const start = (n) => harness.talk().step('local', n === 3 || n === 4 ? { signal: stop.signal } : {});
  const early = Promise.allSettled([0, 1, 2, 3, 4].map(start));
  await vi.waitUntil(() => most > 0, { timeout: 10_000, interval: 1 });
  harness.config = structuredClone(harness.config);
  await Promise.all([early, ...[5, 6, 7].map(start)]);
  expect([most, harness.requests.length]).toEqual([2, 6]);
});

it('says that a call waits for a place, once that has lasted', async () => {
  const { talk, requests } = await startHarness([{ delayMs: 60_000 }], {
    providers: () => ({ local: { maxConcurrent: 1 } }),
  });
  const [stop, onWait] = [new AbortController(), vi.fn()];
  const first = talk().step('local', { signal: stop.signal });
  await vi.waitUntil(() => requests.length, { timeout: 10_000 });
  const second = talk().step('local', { onWait });
  await vi.waitUntil(() => onWait.mock.calls.length, { timeout: 10_000 });
  stop.abort();
  await Promise.allSettled([first, second]);
  expect(onWait.mock.calls.flat()).toEqual([
    { reason: expect.stringMatching(/"local" takes one call/), until: null },
    null,
  ]);
});

it('asks before every attempt, and stops when refused', async () => {
  const { talk, requests } = await startHarness([failing(503)]);
  const spent = new CadreError('budget-exceeded', 'Spent');
  const beforeSend = vi.fn().mockResolvedValueOnce(undefined).mockRejectedValue(spent);
  await expect(talk().step('ant', { beforeSend })).rejects.toBe(spent);
  expect(requests).toHaveLength(1);
});
