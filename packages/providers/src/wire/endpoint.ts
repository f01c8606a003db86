import { estimateTokens, type PricedModel, type RawAnswer, type Tokens } from '../adapter.ts';
import { usageOf } from '../calls/answer.ts';
import { Failure } from '../calls/failure.ts';
import { type Patience, withRetries } from '../calls/retry.ts';
import { WarmUp } from '../calls/warm-up.ts';
import { knownModel } from '../models/known-models.ts';
import { mediaIn } from '../parts.ts';
import type { Quirks } from '../presets.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest, Turn } from '../types.ts';
import { type Body, BodyWriter } from './body.ts';
import { concede } from './concessions.ts';
import type { Call, WireFormat } from './format.ts';
import { Overflows } from './overflows.ts';
import { exchange, type SdkClient } from './sdk.ts';
import { readReply } from './stream.ts';
import { Truncation } from './truncation.ts';

const USUAL_MIN_CACHED_TOKENS = 1024;

/** The tokens in a body, less what a server does not count by length: media, and reasoning that it may drop. */
function promptTokens(body: Body, { request, plain }: Call): number {
  let { size } = body;
  for (const turn of request.history) {
    if (plain.has(turn)) continue;
    if (turn.kind === 'reply' && turn.replay) size -= turn.reasoning?.length ?? 0;
    for (const attachment of mediaIn(turn)) size -= attachment.data.length;
  }
  return estimateTokens(Math.max(size, 0));
}

function charactersIn({ text, reasoning, calls }: RawAnswer): number {
  return calls.reduce((size, { args }) => size + args.length, text.length + reasoning.length);
}

/** Budgets must hold even where a server reports no usage, or has not come to it. */
function tokensOf(draft: RawAnswer, sent: number): Tokens {
  const { input, output } = draft.tokens;
  return { ...draft.tokens, input: input || sent, output: output || estimateTokens(charactersIn(draft)) };
}

/** Model calls to one provider over HTTP. */
export class Endpoint {
  readonly client: SdkClient;
  private readonly provider: Provider;
  private readonly format: WireFormat;
  private readonly patience: Patience;
  private readonly writer: BodyWriter;
  /** The preset's, and those that the server's refusals have shown. */
  private readonly quirks: Quirks;
  private readonly plain = new WeakSet<Turn>();
  private readonly warmUp = new WarmUp();
  private readonly overflows = new Overflows();
  private readonly truncation = new Truncation();

  constructor(provider: Provider, client: SdkClient, format: WireFormat, patience: Patience) {
    this.provider = provider;
    this.client = client;
    this.format = format;
    this.patience = patience;
    // These two SDKs rewrite a body, so they must be given an object.
    this.writer = new BodyWriter(format, !['bedrock', 'vertex'].includes(provider.config.type));
    this.quirks = { ...provider.quirks };
  }

  complete(request: ModelRequest, facts: PricedModel): Promise<RawAnswer> {
    const call = { request, facts, quirks: this.quirks, plain: this.plain };
    const attempts = (begun?: () => void): Promise<RawAnswer> =>
      withRetries(this.provider, request, this.patience, (vigil) =>
        this.attempt(call, () => {
          begun?.();
          vigil.heard();
        }),
      );
    if (!this.sharesCachedPrefix(request)) return attempts();
    return this.warmUp.after(`${request.model.id} ${request.cacheKey}`, request.signal, attempts);
  }

  private sharesCachedPrefix({ model, cacheKey, conversationId, system, tools }: ModelRequest): boolean {
    if (this.provider.wire !== 'anthropic' || !cacheKey || !conversationId) return false;
    const least = knownModel('anthropic', model.id).minCachedTokens ?? USUAL_MIN_CACHED_TOKENS;
    return estimateTokens(JSON.stringify([system, tools]).length) >= least;
  }

  private async attempt(call: Call, heard: () => void): Promise<RawAnswer> {
    const quirksSent = { ...this.quirks };
    try {
      return await this.send(call, heard);
    } catch (failure) {
      if (!(failure instanceof Failure) || (failure.kind !== 'rejected' && failure.kind !== 'not-found')) throw failure;
      // A call beside this one may have met the same refusal first.
      const outdated = Object.keys(quirksSent).length < Object.keys(this.quirks).length;
      if (!outdated && !concede(call, failure.message)) throw failure;
      this.writer.forget();
      return this.attempt(call, heard);
    }
  }

  private async send(call: Call, heard: () => void): Promise<RawAnswer> {
    const { request } = call;
    const body = this.writer.write(call);
    const sent = promptTokens(body, call);
    // Servers that people run themselves may drop the excess of a prompt without a word.
    const mayTruncate = this.provider.wire === 'chat' && !this.quirks.catalogue;
    const window = request.model.contextWindow;
    if (mayTruncate && window && sent > window)
      throw new Failure('overflow', `a prompt of about ${sent} tokens does not fit the window of ${window}`);
    this.overflows.check(request, body.historySize);
    const reader = this.format.reader(request);
    const payload = { body: body.value, signal: request.signal };
    const draft = await exchange(this.client, this.format.path, payload, (response) => {
      heard();
      return readReply(response, reader, heard);
    }).catch(async (error: unknown) => {
      if (error instanceof Failure && error.kind === 'overflow')
        this.overflows.remember(request, body.historySize, error);
      const spent = tokensOf(reader.draft, sent);
      if (charactersIn(reader.draft) > 0) await request.onBrokenOff?.(usageOf(spent, call.facts.cost(spent)));
      throw error;
    });
    draft.tokens = tokensOf(draft, sent);
    if (mayTruncate && this.truncation.showsIn(request, { sent, counted: draft.tokens.input }))
      draft.notes = [...(draft.notes ?? []), 'prompt-truncated-by-server'];
    return draft;
  }
}
