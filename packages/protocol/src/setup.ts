import * as z from 'zod';
import { AGENT_TIERS, EFFORTS, MODEL_TIERS, PROVIDER_TYPES } from './vocabulary.ts';

export const Agent = z.object({
  id: z.string(),
  name: z.string(),
  tier: z.enum(AGENT_TIERS),
  role: z.string(),
  soul: z.string().optional(),
  systemPrompt: z.string(),
  /** `provider/model`, or a family such as `sonnet` that is looked up within the inherited provider. */
  model: z.string().optional(),
  effort: z.enum(EFFORTS).optional(),
  /** Left out means the default for its tier. `mcp__server` stands for all of that server's tools. */
  tools: z.array(z.string()).optional(),
  disallowedTools: z.array(z.string()).optional(),
  maxTurns: z.number(),
  enabled: z.boolean(),
  origin: z.enum(['shipped', 'home', 'project', 'claude']),
  file: z.string(),
});
export type Agent = z.infer<typeof Agent>;

/** Fields to write to an agent's file; null removes one. */
export const AgentEdit = z.strictObject({
  name: z.string().optional(),
  tier: z.enum(AGENT_TIERS).optional(),
  role: z.string().optional(),
  soul: z.string().nullish(),
  systemPrompt: z.string().optional(),
  model: z.string().nullish(),
  effort: z.enum(EFFORTS).nullish(),
  tools: z.array(z.string()).nullish(),
  disallowedTools: z.array(z.string()).nullish(),
  maxTurns: z.int().positive().nullish(),
  enabled: z.boolean().optional(),
});
export type AgentEdit = z.infer<typeof AgentEdit>;

export const ModelInfo = z.object({
  provider: z.string(),
  id: z.string(),
  enabled: z.boolean(),
  efforts: z.array(z.enum(EFFORTS)),
  contextWindow: z.number().nullable(),
  /** USD per million tokens. An estimate stands in for the unknown price of a model that is paid for. */
  price: z.object({ input: z.number(), output: z.number(), isEstimate: z.boolean().optional() }).nullable(),
});
export type ModelInfo = z.infer<typeof ModelInfo>;

export const ProviderPreset = z.object({
  id: z.string(),
  name: z.string(),
  type: z.enum(PROVIDER_TYPES),
  baseUrl: z.string().optional(),
  /** The environment variable in which its key is usually kept; left out when it needs none. */
  keyVariable: z.string().optional(),
  /** How to give a cloud's own credentials, which serve when there is no key. */
  signIn: z.string().optional(),
  /** The program of a CLI provider. */
  command: z.string().optional(),
});
export type ProviderPreset = z.infer<typeof ProviderPreset>;

export const ProviderEdit = z.strictObject({
  type: z.enum(PROVIDER_TYPES).optional(),
  preset: z.string().optional(),
  /** The key itself, or `${VARIABLE}`. It is never sent back. */
  apiKey: z.string().max(10_000).optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).nullish(),
  /** All of them. An empty value keeps the stored one, which is never sent back. */
  headers: z.record(z.string(), z.string().max(10_000)).optional(),
  region: z.string().nullish(),
  project: z.string().nullish(),
  enabled: z.boolean().optional(),
  maxConcurrent: z.int().positive().optional(),
  /** Whether its own list is added to the stated models. */
  discover: z.boolean().nullish(),
  models: z.array(z.object({ id: z.string().min(1), enabled: z.boolean().optional() })).nullish(),
});
export type ProviderEdit = z.infer<typeof ProviderEdit>;

/** Null goes back to what the provider or the catalogue says. */
export const ModelEdit = z.strictObject({
  id: z.string().trim().min(1).max(500),
  /** The id that is being corrected. */
  was: z.string().optional(),
  enabled: z.boolean().optional(),
  contextWindow: z.int().positive().nullish(),
  price: z.object({ input: z.number().nonnegative(), output: z.number().nonnegative() }).nullish(),
});
export type ModelEdit = z.infer<typeof ModelEdit>;

export const ForgeSummary = z.object({
  id: z.string(),
  type: z.enum(['github', 'gitea']),
  /** As it is written, which may be with a variable. */
  url: z.string(),
  pollSeconds: z.number(),
  hasToken: z.boolean(),
  /** False while its address names a variable that gives none. */
  isUsable: z.boolean(),
});
export type ForgeSummary = z.infer<typeof ForgeSummary>;

export const ForgeEdit = z.strictObject({
  type: ForgeSummary.shape.type.optional(),
  url: z.string().trim().max(2000).optional(),
  /** The token itself, or `${VARIABLE}`; null removes it. It is never sent back. */
  token: z.string().max(10_000).nullish(),
  pollSeconds: z.int().positive().nullish(),
});
export type ForgeEdit = z.infer<typeof ForgeEdit>;

export const Routing = z.object({
  defaultProvider: z.string().nullish(),
  tiers: z.partialRecord(z.enum(MODEL_TIERS), z.string().nullable()),
});

const limit = z.number().nonnegative().nullable();
export const Budget = z.object({
  requestUsd: limit,
  dailyUsd: limit,
  monthlyUsd: limit,
  requestRuns: limit,
  requestTokens: limit,
});
