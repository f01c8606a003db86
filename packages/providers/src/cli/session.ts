import { isDeepStrictEqual } from 'node:util';
import { estimateTokens, type RawAnswer } from '../adapter.ts';
import { usageOf } from '../calls/answer.ts';
import type { Vigil } from '../pacing/vigil.ts';
import { unlessAborted } from '../pacing/waiting.ts';
import { isAmong, mediaIn, mediaNotes } from '../parts.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest, Turn } from '../types.ts';
import { acpProfile } from './acp-profiles.ts';
import { type Batch, togetherTool } from './batch.ts';
import { openBridge } from './bridge.ts';
import { startClaudeCode } from './claude-code.ts';
import { BRIDGED_MEDIA, type Bridge, type Driver } from './driver.ts';
import type { CliProcess } from './process.ts';
import { mailOf, promptOf, systemPrompt } from './prompt.ts';
import { Steps } from './steps.ts';

const setupOf = ({ model, effort, system, tools }: ModelRequest): unknown => [model.id, effort, system, tools];

function ownName(called: string, provider: Provider): string {
  return [...(acpProfile(provider).aliases ?? [])].find(([, alias]) => alias === called)?.[0] ?? called;
}

function sizeOf(turn: Turn): number {
  return turn.text.length + (turn.kind === 'reply' ? JSON.stringify(turn.calls).length : 0);
}

/** Token budgets must hold even where a CLI reports no usage. */
function withEstimate(draft: RawAnswer, { system, tools, history }: ModelRequest): RawAnswer {
  const sent = history.reduce((size, turn) => size + sizeOf(turn), JSON.stringify([system, tools]).length);
  draft.tokens.input ||= estimateTokens(sent);
  draft.tokens.output ||= estimateTokens(JSON.stringify([draft.text, draft.reasoning, draft.calls]).length);
  return draft;
}

/** One CLI process, kept across the steps of a run. */
export class CliSession {
  readonly #provider: Provider;
  readonly #process: CliProcess;
  readonly #mailTag: string;
  readonly #steps: Steps;
  #bridge: Promise<Bridge> | undefined;
  #driver: Driver | undefined;
  /** The last step: what it was asked, and the calls that await their results. */
  #last: { setup: unknown; history: Turn[]; batch: Batch | undefined } | undefined;

  constructor(provider: Provider, process: CliProcess, mailTag: string, stallMs: number) {
    this.#provider = provider;
    this.#process = process;
    this.#mailTag = mailTag;
    this.#steps = new Steps(stallMs);
    void process.ended.then((why) => this.#steps.failed(why));
  }

  /** Whether the request is the next step of what this process has seen. A PDF can come only in a new one's prompt. */
  continues(provider: Provider, request: ModelRequest): boolean {
    const last = this.#last;
    if (!last || provider !== this.#provider || this.#steps.failure) return false;
    const [reply, ...news] = request.history.slice(last.history.length);
    const needsPrompt = news
      .flatMap(mediaIn)
      .some((media) => !isAmong(media, BRIDGED_MEDIA) && isAmong(media, this.#driver?.media ?? []));
    return (
      !(last.batch && needsPrompt) &&
      isDeepStrictEqual(last.setup, setupOf(request)) &&
      last.history.every((turn, index) => turn === request.history[index]) &&
      reply?.kind === 'reply' &&
      news.every(({ kind }) => kind !== 'reply') &&
      news.filter(({ kind }) => kind === 'result').length === (last.batch?.calls.length ?? 0)
    );
  }

  async step(request: ModelRequest, vigil: Vigil): Promise<RawAnswer> {
    const { history, signal } = request;
    this.#driver ??= await unlessAborted(this.#start(request), signal);
    const step = this.#steps.next(request, this.#driver, vigil);
    const news = this.#last ? history.slice(this.#last.history.length + 1) : history;
    const results = news.filter((turn) => turn.kind === 'result');
    const notes = mediaNotes(history, this.#last?.batch ? BRIDGED_MEDIA : this.#driver.media);
    if (this.#last?.batch) this.#last.batch.answer(results, mailOf(news, this.#mailTag), this.#driver.maxResultSize);
    else this.#driver.prompt(promptOf(news, this.#driver.media));
    const { draft, batch } = await unlessAborted(step, signal).catch(async (error: unknown) => {
      await this.#chargeUnfinished(request);
      throw error;
    });
    this.#last = { setup: setupOf(request), history: [...history], batch };
    // A CLI that times a call out tells its model that it failed, and the model would then do the work again.
    batch?.whenAbandoned(() => void this.close());
    const calls = draft.calls.map((call) => ({ ...call, name: ownName(call.name, this.#provider) }));
    return withEstimate({ ...draft, calls, notes }, request);
  }

  /** The process goes first: a CLI whose bridge had closed would report that to its model, and carry on. */
  async close(): Promise<void> {
    this.#steps.failed(new Error('The run has ended.'));
    await this.#process.stop();
    const [opened] = await Promise.allSettled([this.#bridge]);
    if (opened.status === 'fulfilled') opened.value?.close();
  }

  async #chargeUnfinished(request: ModelRequest): Promise<void> {
    const draft = this.#steps.takeUnfinished();
    if (!draft.text && !draft.reasoning && !draft.tokens.input) return;
    await request.onBrokenOff?.(usageOf(withEstimate(draft, request).tokens, draft.costUsd ?? 0));
  }

  async #start(request: ModelRequest): Promise<Driver> {
    const [provider, process, steps] = [this.#provider, this.#process, this.#steps];
    const isAcp = provider.config.type === 'acp';
    const isSerial = isAcp && !acpProfile(provider).parallelCalls && request.tools.length > 0;
    const { aliases } = acpProfile(provider);
    const named = request.tools.map((tool) => ({ ...tool, name: aliases?.get(tool.name) ?? tool.name }));
    const tools = isSerial ? [...named, togetherTool()] : named;
    if (tools.length) this.#bridge = openBridge(tools, (call) => steps.called(call));
    const system = systemPrompt(request, this.#mailTag);
    const launch = {
      provider,
      process,
      tools,
      system,
      model: request.model.id,
      effort: request.effort,
      bridge: await this.#bridge,
    };
    return isAcp ? (await import('./acp.ts')).startAcp(launch, steps) : startClaudeCode(launch, steps);
  }
}
