import { CadreError, type ModelInfo, parseJson, type Usage, type Wait } from '@cadre/protocol';
import type { Models } from '@cadre/providers';
import type { Settings } from '@cadre/settings';
import type { Store } from '@cadre/store';
import { catalogueOf, noModelError } from '../binding/bind.ts';
import { backgroundModel } from '../binding/model.ts';
import { onLatestTerms, type Watch } from './latest-terms.ts';
import type { Address } from './mail.ts';
import type { Meter } from './meter.ts';

/** A vital call's wait for a busy provider does not count. */
const TIMEOUT_MS = 180_000;
/** Its failure costs little, so it is not worth a long wait. */
const MAX_RETRIES = 2;

export interface BackgroundPrompt {
  /** Begins `Job: <name>`. */
  system: string;
  input: string;
  jsonSchema?: Record<string, unknown>;
  /** The work cannot go on without it, so a busy provider is waited for as in a conversation. */
  isVital?: boolean;
}

/** Whoever background calls are made for, and charged to. */
export interface Client extends Address {
  store: Store;
  meter: Meter;
  models: Models;
  signal: AbortSignal;
  settings(): Settings;
  /** The home's, as they lately were. It is cheap to ask. */
  homeSettings(): Settings;
  onWait?(wait: Wait | null): void;
  mask(text: string): string;
}

/** Single model calls with no tools and no history, within a request's budget. */
export class Background {
  readonly #client: Client;

  constructor(client: Client) {
    this.#client = client;
  }

  async model(): Promise<ModelInfo> {
    const { models, settings } = this.#client;
    const catalogue = catalogueOf(settings().config, models);
    const model = await backgroundModel(catalogue, (provider) => models.canIsolate(provider));
    if (!model) throw await noModelError(catalogue);
    return model;
  }

  ask(prompt: BackgroundPrompt, chosen?: ModelInfo): Promise<string> {
    const { signal, onWait, homeSettings } = this.#client;
    const terms = (): string => JSON.stringify([homeSettings().config.providers, homeSettings().config.routing]);
    return onLatestTerms({ signal, terms, onWait }, (watch) => this.#attempt(prompt, chosen, watch));
  }

  async askForJson(prompt: BackgroundPrompt): Promise<unknown> {
    return parseJsonAnswer(await this.ask(prompt));
  }

  async #attempt(
    { system, input, jsonSchema, isVital }: BackgroundPrompt,
    chosen: ModelInfo | undefined,
    watch: Watch,
  ): Promise<string> {
    const { store, meter, models, settings, mask, requestId, conversationId } = this.#client;
    const model = chosen ?? (await this.model());
    const patience = new AbortController();
    const giveUp = (reason: string): void =>
      patience.abort(new CadreError('provider-error', `${model.provider}: ${reason}`));
    const startTimer = (): NodeJS.Timeout => setTimeout(giveUp, TIMEOUT_MS, 'no answer in time.');
    let timer = isVital ? undefined : startTimer();
    const payer = { requestId, conversationId, agent: 'background' };
    const charge = (usage: Usage): Promise<void> => store.write((tx) => meter.charge(tx, payer, model, usage));
    let retries = 0;
    try {
      const { text, usage, stop } = await models.complete({
        model,
        effort: null,
        system: [system],
        tools: [],
        history: [{ kind: 'message', source: 'user', text: mask(input) }],
        jsonSchema,
        ...watch,
        signal: AbortSignal.any([watch.signal, patience.signal]),
        onBrokenOff: charge,
        onRetry: (reason, isBusy) => {
          if (isVital && isBusy) {
            clearTimeout(timer);
            timer = undefined;
          } else if (++retries > MAX_RETRIES) giveUp(reason);
        },
        beforeSend: () => {
          timer ??= startTimer();
          return meter.check(requestId, settings().config.budget);
        },
      });
      await charge(usage);
      if (stop === 'done') return text;
      throw new CadreError('provider-error', `The model ${stop === 'refused' ? 'declined' : 'was cut off'}.`);
    } finally {
      clearTimeout(timer);
    }
  }
}

/** The JSON object in an answer, which models like to put in a code fence or between sentences. */
function parseJsonAnswer(answer: string): unknown {
  const fenced = [...answer.matchAll(/```(?:json)?\s*(\{.*?\})\s*```/gis)].map(([, json = '']) => json);
  const found = [answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1), ...fenced]
    .map(parseJson)
    .find(Boolean);
  if (found) return found;
  throw new CadreError('provider-error', 'The model did not answer with JSON.');
}
