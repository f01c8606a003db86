import { messageOf, type ProviderType } from '@cadre/protocol';
import type { Adapter, ListedModel, PricedModel, RawAnswer } from '../adapter.ts';
import { explain, Failure, ProviderError } from '../calls/failure.ts';
import { type Patience, withRetries } from '../calls/retry.ts';
import type { Connection } from '../clients/options.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest } from '../types.ts';
import { anthropic } from './anthropic.ts';
import { chat } from './chat.ts';
import { Endpoint } from './endpoint.ts';
import { type Listing, readListings } from './listings.ts';
import { responses } from './responses.ts';
import { fetchList, type SdkClient } from './sdk.ts';
import { Transport } from './transport.ts';

const DISCOVERY_MS = 10_000;
const EMBEDDING_BATCH = 96;
const FORMATS = { anthropic, responses, chat };

/** Each SDK is loaded when it is first used. */
export function sdkFor(
  type: ProviderType,
): Promise<{ connect(connection: Connection): SdkClient | Promise<SdkClient> }> {
  if (type === 'anthropic') return import('../clients/anthropic.ts');
  if (type === 'bedrock') return import('../clients/bedrock.ts');
  if (type === 'vertex') return import('../clients/vertex.ts');
  return type === 'azure' ? import('../clients/azure.ts') : import('../clients/openai.ts');
}

function checkSettings(provider: Provider): void {
  const { config, preset, baseUrl, apiKey, atVendor } = provider;
  const unusable = baseUrl
    ? !/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)
    : config.type === 'openai-compatible' || config.type === 'azure';
  if (unusable)
    throw explain(
      provider,
      new Failure('rejected', 'it has no usable address'),
      'Give it one that begins with http:// or https://.',
    );
  const needsKey = atVendor && preset?.keyVariable && !preset.signIn;
  if (!apiKey && needsKey) throw explain(provider, new Failure('auth', 'it has no API key'));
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
    if (provider.config.type === 'azure')
      throw explain(provider, new Failure('not-found', 'it lists no deployments'), 'Add their names as its models.');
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
    try {
      return await (await this.endpoint(provider)).complete(request, facts);
    } catch (error) {
      // A client keeps the credentials that it found, or that it found none, and the user may now sign in.
      if (error instanceof ProviderError && error.kind === 'auth') this.endpoints.delete(provider);
      throw error;
    }
  }

  async embed(provider: Provider, model: string, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    const { client } = await this.endpoint(provider);
    const vectors: Float32Array[] = [];
    while (vectors.length < texts.length) {
      const input = texts.slice(vectors.length, vectors.length + EMBEDDING_BATCH);
      const body = { model, input };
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
    const { connect } = await sdkFor(provider.config.type);
    try {
      const client = await connect({ provider, env: this.env, fetch: this.transport.fetch });
      return new Endpoint(provider, client, FORMATS[provider.wire ?? 'chat'], this.patience);
    } catch (error) {
      throw explain(provider, new Failure('auth', messageOf(error)));
    }
  }
}
