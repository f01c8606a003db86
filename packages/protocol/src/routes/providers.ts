import * as z from 'zod';
import { ModelInfo, ProviderEdit, ProviderPreset, Routing } from '../setup.ts';
import { PROVIDER_TYPES } from '../vocabulary.ts';
import { done, type Route } from './route.ts';

const ProviderSummary = z.object({
  id: z.string(),
  type: z.enum(PROVIDER_TYPES),
  preset: z.string().nullable(),
  baseUrl: z.string().nullable(),
  hasKey: z.boolean(),
  enabled: z.boolean(),
  models: z.array(ModelInfo),
  /** Why its models could not be listed. */
  problem: z.string().nullable(),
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
  'POST /providers/:id/test': {
    summary: 'Makes one small call to a provider',
    response: z.object({ ok: z.boolean(), message: z.string() }),
  },
  'PUT /routing': { summary: 'Sets the default provider and the tiers', body: Routing, response: done },
} as const satisfies Record<string, Route>;
