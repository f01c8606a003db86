import { CadreError, type ModelInfo, type Usage } from '@cadre/protocol';
import { catalogueAt, noModelError } from '../binding/bind.ts';
import { backgroundModel } from '../binding/model.ts';
import type { Location, Services } from '../services.ts';

const TIMEOUT_MS = 180_000;
/** Its failure costs little, so it is not worth a long wait. */
const MAX_RETRIES = 2;

/** Whoever a background call is made for, and charged to. */
export interface Client {
  services: Services;
  requestId: string;
  conversation: { id: string } & Partial<Location>;
  signal: AbortSignal;
}

export interface BackgroundPrompt {
  /** Begins `Job: <name>`. */
  system: string;
  input: string;
  jsonSchema?: Record<string, unknown>;
}

function locationOf({ conversation: { project, checkout } }: Client): Location | undefined {
  return project && checkout ? { project, checkout } : undefined;
}

export async function backgroundModelFor(client: Client): Promise<ModelInfo> {
  const location = locationOf(client);
  const catalogue = catalogueAt(client.services, location);
  const model = await backgroundModel(catalogue, (provider) => client.services.modelsAt(location).canIsolate(provider));
  if (!model) throw await noModelError(catalogue);
  return model;
}

/** One call with no tools and no history, within the request's budget. */
export async function askInBackground(
  client: Client,
  { system, input, jsonSchema }: BackgroundPrompt,
  chosen?: ModelInfo,
): Promise<string> {
  const { services, requestId, conversation } = client;
  const location = locationOf(client);
  const model = chosen ?? (await backgroundModelFor(client));
  const patience = new AbortController();
  const giveUp = (reason: string): void =>
    patience.abort(new CadreError('provider-error', `${model.provider}: ${reason}`));
  const timer = setTimeout(giveUp, TIMEOUT_MS, 'no answer in time.');
  const payer = { requestId, conversationId: conversation.id, agent: 'background' };
  const charge = (usage: Usage): Promise<void> =>
    services.store.write((tx) => services.ledger.charge(tx, payer, model, usage));
  let retries = 0;
  try {
    const { text, usage, stop } = await services.modelsAt(location).complete({
      model,
      effort: null,
      system: [system],
      tools: [],
      history: [{ kind: 'message', source: 'user', text: input }],
      jsonSchema,
      signal: AbortSignal.any([client.signal, patience.signal]),
      onBrokenOff: charge,
      onRetry: (reason) => void (++retries > MAX_RETRIES && giveUp(reason)),
      beforeSend: () => services.ledger.check(requestId, services.settingsAt(location).config.budget),
    });
    await charge(usage);
    if (stop === 'done') return text;
    throw new CadreError('provider-error', `The model ${stop === 'refused' ? 'declined' : 'was cut off'}.`);
  } finally {
    clearTimeout(timer);
  }
}

/** The JSON object in an answer, which models like to put in a code fence or between sentences. */
function parseJsonAnswer(answer: string): unknown {
  const fenced = [...answer.matchAll(/```(?:json)?\s*(\{.*?\})\s*```/gis)].map(([, json = '']) => json);
  for (const candidate of [answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1), ...fenced]) {
    try {
      return JSON.parse(candidate);
    } catch {}
  }
  throw new CadreError('provider-error', 'The model did not answer with JSON.');
}

export async function askForJson(client: Client, prompt: BackgroundPrompt): Promise<unknown> {
  return parseJsonAnswer(await askInBackground(client, prompt));
}
