import { EFFORTS, type Price } from '@cadre/protocol';
import type { ListedModel } from '../adapter.ts';

/** An item of a `/models` answer. Each server fills in its own few fields. */
export interface Listing {
  id: string;
  max_input_tokens?: number | null;
  max_tokens?: number | null;
  capabilities?: { effort?: Record<string, { supported?: boolean } | null> | null; completion_chat?: boolean } | null;
  context_length?: number;
  context_window?: number;
  max_context_length?: number;
  max_model_len?: number;
  /** llama.cpp's. Its `n_ctx_train` is the model's window, not the server's. */
  meta?: { n_ctx?: number } | null;
  supported_parameters?: string[];
  /** USD per token. */
  pricing?: Record<string, string>;
}

function priceOf({ pricing }: Listing): Price | undefined {
  const rate = (name: string): number | undefined => {
    const perMillion = Number((Number(pricing?.[name]) * 1e6).toPrecision(10));
    return perMillion >= 0 ? perMillion : undefined;
  };
  const [input, output] = [rate('prompt'), rate('completion')];
  if (input === undefined || output === undefined) return undefined;
  return { input, output, cacheRead: rate('input_cache_read'), cacheWrite: rate('input_cache_write') };
}

function effortsOf({ capabilities, supported_parameters: parameters }: Listing): ListedModel['efforts'] {
  const levels = capabilities?.effort;
  if (levels) return EFFORTS.filter((effort) => levels[effort]?.supported);
  return parameters?.includes('reasoning') ? ['low', 'medium', 'high'] : undefined;
}

const worksWithTools = ({ capabilities, supported_parameters: parameters }: Listing): boolean =>
  capabilities?.completion_chat !== false && parameters?.includes('tools') !== false;

export function readListings(listings: Listing[]): ListedModel[] {
  return listings
    .filter((listing) => typeof listing?.id === 'string' && worksWithTools(listing))
    .map((listing) => ({
      id: listing.id,
      efforts: effortsOf(listing),
      contextWindow:
        listing.max_input_tokens ??
        listing.context_length ??
        listing.context_window ??
        listing.max_context_length ??
        listing.max_model_len ??
        listing.meta?.n_ctx,
      maxOutputTokens: listing.max_tokens ?? undefined,
      price: priceOf(listing),
    }));
}
