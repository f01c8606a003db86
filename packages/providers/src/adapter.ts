import type { Effort, Price, Reply } from '@cadre/protocol';
import type { Provider } from './provider.ts';
import type { ModelRequest } from './types.ts';

export interface Tokens {
  /** The whole prompt, cached tokens included. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** What a provider, the config or a table says of a model. */
export interface ModelFacts {
  efforts?: Effort[];
  contextWindow?: number;
  maxOutputTokens?: number;
  price?: Price;
}

/** A model's facts, with what its tokens cost in US dollars. */
export interface PricedModel extends ModelFacts {
  cost(tokens: Tokens): number;
}

export interface ListedModel extends ModelFacts {
  id: string;
}

export interface DraftCall {
  id: string;
  name: string;
  /** JSON, as the model wrote it. */
  args: string;
}

/** A whole reply as it was received, before its calls are checked and its tokens priced. */
export interface RawAnswer {
  text: string;
  reasoning: string;
  calls: DraftCall[];
  /** `limit`: cut off by the output limit. */
  stop: Reply['stop'] | 'limit';
  tokens: Tokens;
  /** The cost, where the provider reports it. */
  costUsd?: number;
  replay?: unknown;
  notes?: string[];
}

export function emptyDraft(): RawAnswer {
  return {
    text: '',
    reasoning: '',
    calls: [],
    stop: 'done',
    tokens: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 },
  };
}

/** Adds streamed text to a draft, and passes it on. */
export function addDelta(
  draft: RawAnswer,
  request: Pick<ModelRequest, 'onDelta'>,
  channel: 'text' | 'reasoning',
  text: unknown,
): void {
  if (typeof text !== 'string' || !text) return;
  draft[channel] += text;
  request.onDelta?.(channel, text);
}

/** A rough count, for when nobody has reported one. */
export const estimateTokens = (characters: number): number => Math.ceil(characters / 4);

/** One way of reaching models: over HTTP, or through a CLI. */
export interface Adapter {
  discover(provider: Provider): Promise<ListedModel[]>;
  canIsolate(provider: Provider): Promise<boolean>;
  complete(provider: Provider, request: ModelRequest, facts: PricedModel): Promise<RawAnswer>;
  close(): Promise<void>;
}
