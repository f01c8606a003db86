import * as z from 'zod';
import { ModelEdit, ModelInfo, ProviderEdit, ProviderPreset, Routing } from '../setup.ts';
import { PROVIDER_TYPES } from '../vocabulary.ts';
import { done, type Route } from './route.ts';

const ProviderSummary = z.object({
  id: z.string(),
  type: z.enum(PROVIDER_TYPES),
  preset: z.string().nullable(),
  baseUrl: z.string().nullable(),
  hasKey: z.boolean(),
  headerNames: z.array(z.string()),
  region: z.string().nullable(),
  project: z.string().nullable(),
  enabled: z.boolean(),
  maxConcurrent: z.number(),
  /** Whether it is asked for its models. */
  discovers: z.boolean(),
  /** What the config says of its models. */
  stated: z.array(
    z.object({
      id: z.string(),
      enabled: z.boolean(),
      contextWindow: z.number().optional(),
      price: ModelInfo.shape.price.unwrap().optional(),
    }),
  ),
  models: z.array(ModelInfo),
  /** Its models have not come yet. Ask again. */
  isListing: z.boolean(),
  /** Why its models could not be listed. */
  problem: z.string().nullable(),
  /** What keeps this server's latest call to it waiting, or made that fail. */
  lastTrouble: z.string().nullable(),
});
export type ProviderSummary = z.infer<typeof ProviderSummary>;

export const providerRoutes = {
  'GET /providers': {
    summary: 'Providers, their models, routing, and what can be added',
    response: z.object({
      providers: z.array(ProviderSummary),
      routing: Routing,
      /** Null while no model is configured. */
      defaultModel: z.string().nullable(),
      /** `found`: its key is in the environment, or its program on the PATH. */
      presets: z.array(ProviderPreset.extend({ found: z.boolean() })),
    }),
  },
  'PUT /providers/:id': { summary: 'Adds or edits a provider', body: ProviderEdit, response: done },
  'DELETE /providers/:id': { summary: 'Removes a provider and its stored key', response: done },
  'PUT /providers/:id/models': { summary: 'Adds, corrects or switches one model', body: ModelEdit, response: done },
  'DELETE /providers/:id/models': {
    summary: 'Removes a stated model, and the routing that names it',
    query: z.object({ model: z.string() }),
    response: done,
  },
  'POST /providers/:id/test': {
    summary: 'Makes one small call to a provider; hanging up cancels it',
    response: z.object({ ok: z.boolean(), message: z.string() }),
  },
  'PUT /routing': { summary: 'Sets the default provider and the tiers', body: Routing, response: done },
} as const satisfies Record<string, Route>;
