import type { ModelConfig, ModelInfo } from '@cadre/protocol';
import type { ListedModel } from '../adapter.ts';
import type { Provider } from '../provider.ts';
import { type DescribedModel, describeModelOf } from './catalogue.ts';

const NOT_FOR_CHAT =
  /embed|rerank|whisper|tts|audio|voice|speech|transcribe|realtime|-live|image|imagen|imagine|dall-e|sora|veo|moderation|guard|ocr|orpheus|voxtral|babbage|davinci|turbo-instruct|(^|\/)bge-|minilm/i;

/** A provider's models as users see them, and by id what calling them needs. */
export interface ModelList {
  infos: ModelInfo[];
  facts: Map<string, DescribedModel>;
}

/** Chat models only: the preferred family first, newest on top, then the rest in the provider's order. */
export function rankModels({ quirks }: Provider, models: ListedModel[]): ListedModel[] {
  const usable = models.filter(({ id }) => !NOT_FOR_CHAT.test(id));
  const version = ({ id }: ListedModel): string => (id.replace(/-\d{8}$/, '').match(/\d+/g) ?? []).join('.');
  const preferred = usable
    .filter(({ id }) => quirks.prefer?.test(id))
    .sort((a, b) => version(b).localeCompare(version(a), 'en', { numeric: true }));
  return [...new Set([...preferred, ...usable])];
}

/** What is stated of a listed model corrects it, and any other stated model comes after the listed ones. */
export function withStated(listed: ListedModel[], stated: ModelConfig[] = []): ListedModel[] {
  const models = new Map(listed.map((model) => [model.id, model]));
  for (const model of stated) models.set(model.id, { ...models.get(model.id), ...model });
  return [...models.values()];
}

function shownPrice({ price, isEstimate }: DescribedModel): ModelInfo['price'] {
  return price ? { input: price.input, output: price.output, ...(isEstimate && { isEstimate }) } : null;
}

export async function describeModels(
  provider: Provider,
  models: (ListedModel & { enabled?: boolean })[],
): Promise<ModelList> {
  const list: ModelList = { infos: [], facts: new Map() };
  for (const model of models) {
    const facts = await describeModelOf(provider, model.id, model);
    list.facts.set(model.id, facts);
    list.infos.push({
      provider: provider.id,
      id: model.id,
      enabled: model.enabled ?? true,
      efforts: facts.efforts ?? [],
      contextWindow: facts.contextWindow ?? null,
      price: shownPrice(facts),
    });
  }
  return list;
}
