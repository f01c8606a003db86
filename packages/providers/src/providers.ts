import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import {
  CadreError,
  discoversModels,
  type ModelInfo,
  type NoteCode,
  type ProviderConfig,
  splitModel,
  type Wait,
} from '@cadre/protocol';
import type { Adapter, ListedModel, RawAnswer, Tokens } from './adapter.ts';
import { toAnswer } from './calls/answer.ts';
import { ProviderError } from './calls/failure.ts';
import { type Patience, USUAL_PATIENCE } from './calls/retry.ts';
import type { CliAdapter } from './cli/cli-adapter.ts';
import { Refusals } from './media/refusals.ts';
import { usualRoom } from './media/room.ts';
import { Sight } from './media/sight.ts';
import { costAt, describeModelOf } from './models/catalogue.ts';
import { Findings } from './models/findings.ts';
import { Listing } from './models/listing.ts';
import { describeModels, type ModelList, rankModels, withStated } from './models/model-list.ts';
import { filesIn } from './parts.ts';
import { type Provider, resolveProvider } from './provider.ts';
import type { ModelAnswer, ModelRequest, Models, Turn } from './types.ts';
import { HttpAdapter, sdkFor } from './wire/http-adapter.ts';

interface ProvidersOptions {
  /** Read on every call, so that edits take effect at once. */
  config: () => Record<string, ProviderConfig>;
  env: NodeJS.ProcessEnv;
  stateDir: string;
  patience?: Patience;
}

interface Entry {
  provider: Provider;
  listing: Listing;
  /** Aborted once the provider's config has changed. */
  outdated: AbortController;
  /** By model. */
  sights: Map<string, Sight>;
  /** The models whose price the user has been told is an estimate. */
  estimated: Set<string>;
  trouble?: string;
}

const ESTIMATE_NOTE: NoteCode = 'price-estimated';
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

const isCli = ({ wire }: Provider): boolean => wire === undefined;

async function notingTrouble(
  entry: Entry,
  request: ModelRequest,
  send: (watched: ModelRequest) => Promise<RawAnswer>,
): Promise<RawAnswer> {
  const onWait = (wait: Wait | null): void => {
    // A wait with no end is for a place in Cadre's own queue.
    if (wait?.until) entry.trouble = wait.reason;
    request.onWait?.(wait);
  };
  try {
    const answer = await send({ ...request, onWait });
    entry.trouble = undefined;
    return answer;
  } catch (error) {
    // An overflow or a rejected request is one conversation's trouble, and not the provider's.
    if (error instanceof ProviderError)
      entry.trouble = error.kind === 'overflow' || error.kind === 'rejected' ? undefined : error.message;
    throw error;
  }
}

export class Providers implements Models {
  readonly #options: Required<ProvidersOptions>;
  readonly #entries = new Map<string, Entry>();
  readonly #findings: Findings;
  readonly #http: HttpAdapter;
  #cli: CliAdapter | undefined;

  constructor(options: ProvidersOptions) {
    this.#options = { patience: USUAL_PATIENCE, ...options };
    this.#findings = new Findings(options.stateDir);
    this.#http = new HttpAdapter(options.env, this.#options.patience);
  }

  async list(providerId: string): Promise<ModelInfo[]> {
    return (await this.#modelsOf(providerId)).infos;
  }

  async describe(providerId: string, id: string): Promise<ModelInfo> {
    const { provider } = this.#entry(providerId);
    return (await describeModels(provider, withStated([{ id }], provider.config.models))).infos[0] as ModelInfo;
  }

  async canIsolate(providerId: string): Promise<boolean> {
    const { provider } = this.#entry(providerId);
    return (await this.#adapterFor(provider)).canIsolate(provider);
  }

  expectCall(providerId: string): void {
    const { provider } = this.#entry(providerId);
    // Loading blocks the thread, so the programs that the prompt waits for are started first.
    if (!isCli(provider)) setImmediate(() => sdkFor(provider.config.type).catch(() => undefined));
  }

  troubleOf(providerId: string): string | undefined {
    return this.#entries.has(providerId) ? this.#entry(providerId).trouble : undefined;
  }

  async complete(request: ModelRequest): Promise<ModelAnswer> {
    const { model, history } = request;
    const entry = this.#entry(model.provider);
    const stated = entry.provider.config.models?.find(({ id }) => id === model.id);
    const facts =
      entry.listing.latest?.facts.get(model.id) ?? (await describeModelOf(entry.provider, model.id, stated));
    const cost = (tokens: Tokens): number => facts.cost?.(tokens) ?? (model.price ? costAt(model.price, tokens) : 0);
    const adapter = await this.#adapterFor(entry.provider);
    const send = (shown: readonly Turn[]): Promise<RawAnswer> =>
      notingTrouble(entry, request, (watched) =>
        adapter.complete(entry.provider, { ...watched, history: shown }, { ...facts, cost }),
      );
    const hasFiles = history.some((turn) => filesIn(turn).length > 0);
    const draft = await (hasFiles ? this.#sightOf(entry, model).show(history, send) : send(history));
    if (facts.isEstimate && draft.costUsd === undefined && request.conversationId && !entry.estimated.has(model.id)) {
      entry.estimated.add(model.id);
      draft.notes = [...(draft.notes ?? []), ESTIMATE_NOTE];
    }
    return toAnswer(draft, history, draft.costUsd ?? cost(draft.tokens));
  }

  async embed(reference: string, texts: string[], signal = new AbortController().signal): Promise<Float32Array[]> {
    const { provider: id, model } = splitModel(reference);
    const { provider } = this.#entry(id);
    if (provider.wire !== 'responses' && provider.wire !== 'chat')
      throw new CadreError('provider-error', `Provider "${id}" makes no embeddings. Use an OpenAI or compatible one.`);
    return this.#http.embed(provider, model, texts, signal);
  }

  release(conversationId: string): void {
    this.#cli?.release(conversationId);
  }

  async close(): Promise<void> {
    await Promise.all([this.#http.close(), this.#cli?.close()]);
  }

  #entry(id: string): Entry {
    const configs = this.#options.config();
    const config = Object.hasOwn(configs, id) ? configs[id] : undefined;
    if (!config) throw new CadreError('provider-error', `There is no provider "${id}". Add it, or pick another model.`);
    const known = this.#entries.get(id);
    // An edit elsewhere in the config must not cost a provider its queue, its rate limit or its processes.
    if (known && isDeepStrictEqual(known.provider.config, config)) {
      known.provider.config = config;
      return known;
    }
    const provider = resolveProvider(id, config, this.#options.env);
    const find = async (): Promise<ModelList> =>
      describeModels(
        provider,
        withStated(discoversModels(config) ? await this.#discover(provider) : [], config.models),
      );
    const listing = new Listing(find, discoversModels(config) ? MINUTE_MS : Number.POSITIVE_INFINITY);
    const entry = {
      provider,
      listing,
      outdated: new AbortController(),
      sights: new Map(),
      estimated: new Set<string>(),
    };
    setMaxListeners(0, entry.outdated.signal);
    this.#entries.set(id, entry);
    known?.outdated.abort();
    return entry;
  }

  #sightOf({ provider, sights }: Entry, { id, contextWindow }: ModelInfo): Sight {
    const { type } = provider.config;
    const takesPdfs = provider.quirks.pdf || (type !== 'openai-compatible' && type !== 'acp');
    const sight =
      sights.get(id) ??
      new Sight(
        takesPdfs ? [] : ['pdf'],
        usualRoom(contextWindow),
        Refusals.of([provider.id, provider.baseUrl, id], this.#findings),
      );
    sights.set(id, sight);
    return sight;
  }

  async #adapterFor(provider: Provider): Promise<Adapter> {
    if (!isCli(provider)) return this.#http;
    const { CliAdapter } = await import('./cli/cli-adapter.ts');
    this.#cli ??= new CliAdapter(this.#options, this.#findings);
    return this.#cli;
  }

  async #modelsOf(id: string): Promise<ModelList> {
    const { listing, outdated } = this.#entry(id);
    try {
      return await listing.get(outdated.signal);
    } catch (error) {
      if (outdated.signal.aborted) return this.#modelsOf(id);
      throw error;
    }
  }

  /** A vendor's or a CLI's list is good for a day; the user's own server changes whenever they load a model. */
  async #discover(provider: Provider): Promise<ListedModel[]> {
    if (provider.quirks.usualModels) return provider.quirks.usualModels.map((id) => ({ id }));
    const adapter = await this.#adapterFor(provider);
    const find = (): Promise<ListedModel[]> => adapter.discover(provider);
    const lasts = isCli(provider) || (provider.atVendor && provider.quirks.catalogue);
    const connection = { ...provider.config, models: undefined, discover: undefined };
    const subject = ['models', provider.id, connection, provider.apiKey];
    return rankModels(provider, await (lasts ? this.#findings.recall(subject, DAY_MS, find) : find()));
  }
}
