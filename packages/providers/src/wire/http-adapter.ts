import type { Adapter, ListedModel, PricedModel, RawAnswer } from '../adapter.ts';
import { explain, Failure } from '../calls/failure.ts';
import { type Patience, withRetries } from '../calls/retry.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest } from '../types.ts';
import { anthropic } from './anthropic.ts';
import { chat } from './chat.ts';
import { Endpoint } from './endpoint.ts';
import { type Listing, readListings } from './listings.ts';
import { responses } from './responses.ts';
import { fetchList } from './sdk.ts';
import { Transport } from './transport.ts';

const DISCOVERY_MS = 10_000;
const EMBEDDING_BATCH = 96;

function checkSettings(provider: Provider): void {
  const { config, preset, baseUrl, apiKey, atVendor } = provider;
  const unusable = baseUrl
    ? !/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)
    : config.type === 'openai-compatible';
  if (unusable)
    throw explain(
      provider,
      new Failure('rejected', 'it has no usable address'),
      'Give it one that begins with http:// or https://.',
    );
  if (!apiKey && atVendor && preset?.keyVariable) throw explain(provider, new Failure('auth', 'it has no API key'));
  if (apiKey && /[^ -~]/.test(apiKey))
    throw explain(provider, new Failure('auth', 'its API key holds characters that no key has'));
}

export class HttpAdapter implements Adapter {
  private readonly env: NodeJS.ProcessEnv;
  private readonly patience: Patience;
  private readonly transport: Transport;
  private readonly endpoints = new WeakMap<Provider, Promise<Endpoint>>();

  constructor(env: NodeJS.ProcessEnv, patience: Patience) {
    this.env = env;
    this.patience = patience;
    this.transport = new Transport(patience.stallMs);
  }

  /** One attempt with a deadline: someone is waiting for the list, and can state the models instead. */
  async discover(provider: Provider): Promise<ListedModel[]> {
    const { client } = await this.endpoint(provider);
    const path = provider.config.type === 'anthropic' ? '/v1/models?limit=1000' : '/models';
    const signal = AbortSignal.timeout(DISCOVERY_MS);
    try {
      return readListings(await fetchList<Listing>(client, path, { signal }));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const failure = signal.aborted ? new Failure('unreachable', 'it did not list its models in time') : error;
      const cure = 'Check its address, or add its models yourself.';
      throw explain(provider, failure, failure.kind === 'not-found' || signal.aborted ? cure : undefined);
    }
  }

  async canIsolate(): Promise<boolean> {
    return true;
  }

  async complete(provider: Provider, request: ModelRequest, facts: PricedModel): Promise<RawAnswer> {
    return (await this.endpoint(provider)).complete(request, facts);
  }

  async embed(provider: Provider, model: string, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    const { client } = await this.endpoint(provider);
    const vectors: Float32Array[] = [];
    while (vectors.length < texts.length) {
      const input = texts.slice(vectors.length, vectors.length + EMBEDDING_BATCH);
      const body = [Buffer.from(JSON.stringify({ model, input }))];
      const items = await withRetries(provider, { signal }, this.patience, async () => {
        const list = await fetchList<{ index?: number; embedding: number[] }>(client, '/embeddings', { body, signal });
        if (list.length === input.length && list.every((item) => Array.isArray(item?.embedding))) return list;
        throw new Failure('rejected', 'it did not give one vector for each text');
      });
      items.sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
      vectors.push(...items.map(({ embedding }) => Float32Array.from(embedding)));
    }
    return vectors;
  }

  close(): Promise<void> {
    return this.transport.close();
  }

  private endpoint(provider: Provider): Promise<Endpoint> {
    const endpoint = this.endpoints.get(provider) ?? this.open(provider);
    this.endpoints.set(provider, endpoint);
    return endpoint;
  }

  private async open(provider: Provider): Promise<Endpoint> {
    checkSettings(provider);
    const { type } = provider.config;
    const Client =
      type === 'anthropic'
        ? (await import('./anthropic-client.ts')).AnthropicClient
        : (await import('./openai-client.ts')).OpenAiClient;
    const format = type === 'anthropic' ? anthropic : type === 'openai' ? responses : chat;
    return new Endpoint(provider, new Client(provider, this.env, this.transport.fetch), format, this.patience);
  }
}
