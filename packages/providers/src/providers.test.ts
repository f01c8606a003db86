import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Findings } from './models/findings.ts';
import { resolveProvider } from './provider.ts';
import { KEY, startHarness, WIRES } from './testing/harness.ts';

afterEach(() => vi.unstubAllEnvs());

const stated = (...models) => ({ models: models.map((model) => ({ enabled: true, ...model })) });

describe('models', () => {
  it('are filled in from our table and the catalogue, and what is stated wins', async () => {
    const price = { input: 7, output: 9 };
    const ant = stated(
      { id: 'claude-sonnet-5-6' },
      { id: 'claude-haiku-4-5' },
      { id: 'claude-opus-5-5', efforts: [], price },
      { id: 'x' },
    );
    const { providers } = await startHarness([], {
      providers: () => ({ ant, local: stated({ id: 'claude-haiku-4-5' }) }),
    });
    expect(await providers.list('ant')).toMatchObject([
      { efforts: ['low', 'medium', 'high', 'xhigh', 'max'], contextWindow: 1e6, price: { input: 2, output: 10 } },
      { efforts: [], contextWindow: 200_000, price: { input: 1, output: 5 } },
      { efforts: [], contextWindow: 1e6, price },
      { efforts: [], contextWindow: null, price: null },
    ]);
    expect((await providers.list('local'))[0].price).toBeNull();
  });

  it("cost what the catalogue says, a long prompt's surcharge included, and nothing when unknown", async () => {
    const replies = [50_000, 200_000, 200_000].map((input) => ({ text: 'Hi', usage: { input, output: 1000 } }));
    const { talk } = await startHarness(replies, {
      providers: () => ({ ant: stated({ id: 'claude-haiku-5-5' }, { id: 'x' }) }),
    });
    expect((await talk().step('ant')).usage.costUsd).toBeCloseTo(0.0055, 8);
    expect((await talk().step('ant')).usage.costUsd).toBeCloseTo(0.1025, 8);
    expect((await talk().step('ant/x')).usage.costUsd).toBe(0);
  });

  it("that are paid for and unknown cost an estimate, which is told once, and the user's own nothing", async () => {
    const at = (baseUrl, id = 'new') => ({ baseUrl, ...stated({ id }) });
    const { talk, providers } = await startHarness(() => ({ text: 'Hi', usage: { input: 1000, output: 1000 } }), {
      providers: () => ({
        oai: stated({ id: 'gpt-9.9' }, { id: 'gpt-oss-mine' }),
        hosted: at('https://models.example.com/v1'),
        vllm: at('https://models.example.com/v1'),
        lan: at('http://192.168.1.20/v1'),
      }),
    });
    const lists = await Promise.all(['oai', 'hosted', 'vllm', 'lan'].map((id) => providers.list(id)));
    const estimate = { input: 10, output: 50, isEstimate: true };
    expect(lists.flat().map(({ price }) => price)).toEqual([estimate, null, estimate, null, null]);
    expect(await talk().step('oai')).toMatchObject({ usage: { costUsd: 0.06 }, notes: ['price-estimated'] });
    expect((await talk().step('oai')).notes).toBeUndefined();
  });

  it('are discovered once, best first, without those that cannot chat', async () => {
    const effort = { low: { supported: true }, high: { supported: true }, max: { supported: false } };
    const pricing = { prompt: '0.000003', completion: '0.000015' };
    const lists = {
      ant: [
        { id: 'claude-opus-5-6' },
        { id: 'claude-sonnet-4-5-20250929' },
        { id: 'claude-sonnet-5-6', max_input_tokens: 5, capabilities: { effort } },
      ],
      oai: ['text-embedding-3-small', 'gpt-6-luna', 'gpt-5.6-sol', 'gpt-image-2', 'gpt-6.2-sol', 'whisper-1'].map(
        (id) => ({ id }),
      ),
      local: [
        { id: 'a', supported_parameters: [] },
        { id: 'b', supported_parameters: ['tools', 'reasoning'], context_length: 9, pricing },
        { id: 'c', meta: { n_ctx: 8192, n_ctx_train: 32_768 } },
      ],
    };
    const listing = vi.fn(({ provider }) => ({ data: lists[provider] }));
    const none = { models: undefined };
    const { providers } = await startHarness([], {
      providers: () => ({ ant: none, oai: none, local: none }),
      routes: { '/models': listing },
    });
    const ids = async (provider) => (await providers.list(provider)).map(({ id }) => id);
    expect(await ids('ant')).toEqual(['claude-sonnet-5-6', 'claude-sonnet-4-5-20250929', 'claude-opus-5-6']);
    expect(await ids('oai')).toEqual(['gpt-6.2-sol', 'gpt-5.6-sol', 'gpt-6-luna']);
    expect((await providers.list('ant'))[0]).toMatchObject({ efforts: ['low', 'high'], contextWindow: 5 });
    expect(await providers.list('local')).toMatchObject([
      { id: 'b', efforts: ['low', 'medium', 'high'], contextWindow: 9, price: { input: 3, output: 15 } },
      { id: 'c', contextWindow: 8192, price: null },
    ]);
    expect(listing).toHaveBeenCalledTimes(3);
  });

  it("from a vendor are remembered across a restart, without the key, and come with that vendor's variables", async () => {
    const listing = vi.fn(() => ({ data: [{ id: 'claude-sonnet-5-6' }] }));
    const harness = await startHarness([], {
      providers: () => ({ ant: { models: undefined, baseUrl: undefined, apiKey: undefined } }),
      env: (url) => ({ ANTHROPIC_BASE_URL: `${url}/own`, ANTHROPIC_AUTH_TOKEN: KEY }),
      routes: { '/models': listing },
    });
    await harness.providers.list('ant');
    await harness.restart();
    await harness.talk().step('ant');
    expect(listing).toHaveBeenCalledTimes(1);
    expect(JSON.stringify(harness.requests[0].headers)).toContain(KEY);
    const folder = join(harness.root, 'state/providers');
    expect(
      readdirSync(folder)
        .map((name) => readFileSync(join(folder, name), 'utf8'))
        .join(),
    ).not.toContain(KEY);
  });

  it('are found out again once the record is too old', async () => {
    const findings = new Findings((await startHarness([])).root);
    const found = [await findings.recall('a', 0, async () => 1), await findings.recall('a', 0, async () => 2)];
    expect([...found, await findings.recall('a', 1e9, async () => 3)]).toEqual([1, 2, 2]);
  });

  it('that hang are not waited for once the settings have changed', async () => {
    const routes = { '/models': () => new Promise(() => {}) };
    const harness = await startHarness([], { providers: () => ({ local: { models: undefined } }), routes });
    const waiting = harness.providers.list('local');
    harness.config = { local: { ...harness.config.local, ...stated({ id: 'new' }) } };
    await harness.providers.list('local');
    expect(await waiting).toMatchObject([{ id: 'new' }]);
  });

  it('that cannot be listed give the cure, and an edit takes effect at once', async () => {
    const harness = await startHarness([], { providers: () => ({ local: { models: undefined } }) });
    await expect(harness.providers.list('local')).rejects.toThrow(/add its models yourself/);
    harness.config = { local: { ...harness.config.local, ...stated({ id: 'new' }) } };
    expect(await harness.providers.list('local')).toMatchObject([{ id: 'new' }]);
  });
});

describe('settings', () => {
  const presetOf = (id, config) =>
    resolveProvider(id, { type: 'openai-compatible', maxConcurrent: 1, ...config }, {}).preset?.id;

  it('select a preset by key, address, id or command, within the type', () => {
    expect(presetOf('groq', { preset: 'Mistral' })).toBe('mistral');
    expect(presetOf('groq', { baseUrl: 'https://api.deepseek.com/' })).toBe('deepseek');
    expect(presetOf('kimi', {})).toBe('kimi');
    expect(presetOf('kimi', { type: 'acp' })).toBe('kimi-code');
    expect(presetOf('mine', { type: 'acp', command: '/opt/bin/opencode' })).toBe('opencode');
    expect(presetOf('mine', { type: 'acp' })).toBeUndefined();
    expect(() => presetOf('mine', { preset: 'olama' })).toThrow(/no preset "olama".*ollama/);
  });

  it.each([
    [{ baseUrl: undefined }, /no usable address/],
    [{ baseUrl: 'localhost:11434' }, /no usable address/],
    [{ apiKey: 'a\nb' }, /characters that no key has/],
    [{ baseUrl: undefined, apiKey: undefined, preset: 'groq' }, /no API key.*GROQ_API_KEY/],
  ])('that cannot work are refused before anything is sent: %j', async (local, message) => {
    const { talk } = await startHarness([], { providers: () => ({ local }) });
    await expect(talk().step('local')).rejects.toThrow(message);
  });

  it('send headers on every wire, and keep their values out of errors', async () => {
    const own = { headers: { 'X-Team': 'team-secret-31', Authorization: 'Token other' } };
    const { talk, requests } = await startHarness(() => ({ status: 400, error: { message: 'No team-secret-31' } }), {
      providers: () => ({ ant: own, oai: own, local: { ...own, apiKey: undefined } }),
    });
    for (const wire of WIRES) await expect(talk().step(wire)).rejects.toThrow('No [key]');
    for (const { headers } of requests)
      expect(headers).toMatchObject({ 'x-team': 'team-secret-31', authorization: 'Token other' });
  });

  it("never let a vendor's variables reach another address", async () => {
    const names = ['API_KEY', 'AUTH_TOKEN', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'];
    for (const vendor of ['ANTHROPIC', 'OPENAI', 'GROQ']) {
      for (const name of names) vi.stubEnv(`${vendor}_${name}`, 'leaked');
      vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, 'x-secret: leaked\nauthorization: leaked');
    }
    const keyless = { apiKey: undefined };
    const providers = () => ({ ant: keyless, oai: keyless, groq: keyless });
    const { talk, requests } = await startHarness([], { providers, env: () => process.env });
    for (const provider of ['ant', 'oai', 'groq', 'local']) await talk().step(provider);
    expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain('leaked');
    expect(requests.slice(2).map(({ headers }) => headers.authorization)).toEqual([undefined, `Bearer ${KEY}`]);
  });
});

it('goes through the proxy that the environment names, except to this machine', async () => {
  const seen = [];
  const proxy = createServer((request, response) => {
    seen.push(request.url);
    response.writeHead(401).end();
  }).on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url}`);
    socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, `http://127.0.0.1:${proxy.address().port}`);
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
  const providers = () => ({ oai: { baseUrl: 'http://model.invalid/v1' }, ant: { baseUrl: 'https://model.invalid' } });
  const { talk } = await startHarness([], { providers });
  await expect(talk().step('oai')).rejects.toThrow('HTTP 401');
  await expect(talk().step('ant')).rejects.toThrow('HTTP 403');
  await talk().step('local');
  expect(seen).toEqual(['http://model.invalid/v1/responses', 'CONNECT model.invalid:443']);
});

it('remembers that a provider refused its key or hangs, until it answers or is edited', async () => {
  const refusal = { status: 401, error: { message: 'No such key' } };
  const { talk, providers, config } = await startHarness([refusal, { text: 'Hi' }, refusal]);
  await expect(talk().step('oai')).rejects.toThrow('HTTP 401');
  expect([providers.troubleOf('oai'), providers.troubleOf('ant')]).toEqual([expect.stringMatching(/401/), undefined]);
  await talk().step('oai');
  expect(providers.troubleOf('oai')).toBeUndefined();
  await expect(talk().step('oai')).rejects.toThrow('HTTP 401');
  config.oai = { ...config.oai, apiKey: 'another' };
  expect(providers.troubleOf('oai')).toBeUndefined();

  const silent = await startHarness(() => new Promise(() => {}), { patience: { quietMs: 10 } });
  const stop = new AbortController();
  await expect(silent.talk().step('oai', { signal: stop.signal, onWait: () => stop.abort() })).rejects.toThrow();
  expect(silent.providers.troubleOf('oai')).toBe('Provider "oai" is not answering.');
});

it('embeds any number of texts, in order', async () => {
  const embeddings = ({ body }) => ({
    data: body.input.map((text, index) => ({ index, embedding: [Number(text), 1] })).reverse(),
  });
  const { providers } = await startHarness([], { routes: { '/embeddings': embeddings } });
  const numbers = [...Array(200).keys()];
  expect(await providers.embed('local/org/e', numbers.map(String))).toEqual(numbers.map((n) => Float32Array.of(n, 1)));
  await expect(providers.embed('ant/e', ['1'])).rejects.toThrow(/makes no embeddings/);
});
