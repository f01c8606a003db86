import type { Price } from '@cadre/protocol';
import type { ModelFacts, Tokens } from '../adapter.ts';
import type { Provider } from '../provider.ts';
import { ESTIMATE, isPaid } from './estimate.ts';
import { knownModel } from './known-models.ts';

export interface DescribedModel extends ModelFacts {
  /** In USD; nothing when the price is unknown. */
  cost?(tokens: Tokens): number;
  isEstimate?: true;
}

/** Unless a price says otherwise, a cache read costs a tenth of input and a write a quarter more. */
export function costAt(price: Price, { input, cacheRead, cacheWrite, output }: Tokens): number {
  const fresh = Math.max(0, input - cacheRead - cacheWrite) * price.input;
  const read = cacheRead * (price.cacheRead ?? price.input * 0.1);
  const written = cacheWrite * (price.cacheWrite ?? price.input * 1.25);
  return (fresh + read + written + output * price.output) / 1e6;
}

async function lookUp(providerId: string, id: string): Promise<DescribedModel> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const model = id.replace(/^models\//, '');
  const found = calcPrice({}, model, { providerId });
  if (!found) return {};
  const rate = (name: string): number | undefined => {
    const price = found.model_price[`${name}_mtok`];
    return typeof price === 'object' ? price.base : price;
  };
  const [input, output] = [rate('input'), rate('output')];
  const contextWindow = found.model.context_window;
  if (input === undefined || output === undefined) return { contextWindow };
  // The catalogue does the sum, since some prices rise with the prompt's length or change with the hour.
  const cost = (tokens: Tokens): number => {
    const usage = {
      input_tokens: Math.max(tokens.input, tokens.cacheRead + tokens.cacheWrite),
      cache_read_tokens: tokens.cacheRead,
      cache_write_tokens: tokens.cacheWrite,
      output_tokens: tokens.output,
    };
    return calcPrice(usage, model, { providerId })?.total_price ?? 0;
  };
  return { contextWindow, price: { input, output }, cost };
}

/** Fills in what `given` leaves out: from our own table, then from the catalogue, which loads only if needed. */
export async function describeModel(
  vendor: string | undefined,
  id: string,
  given: ModelFacts = {},
): Promise<DescribedModel> {
  const known = knownModel(vendor, id);
  const price = given.price ?? known.price;
  const contextWindow = given.contextWindow ?? known.contextWindow;
  const listed = vendor && !(price && contextWindow) ? await lookUp(vendor, id) : {};
  return {
    efforts: given.efforts ?? known.efforts,
    maxOutputTokens: given.maxOutputTokens ?? known.maxOutputTokens,
    contextWindow: contextWindow ?? listed.contextWindow,
    price: price ?? listed.price,
    cost: price ? (tokens) => costAt(price, tokens) : listed.cost,
  };
}

/** As `describeModel`, and a paid model never goes without a price. */
export async function describeModelOf(provider: Provider, id: string, given?: ModelFacts): Promise<DescribedModel> {
  const model = await describeModel(provider.quirks.catalogue, id, given);
  if (model.price || !isPaid(provider, id)) return model;
  return { ...model, price: ESTIMATE, isEstimate: true, cost: (tokens) => costAt(ESTIMATE, tokens) };
}
