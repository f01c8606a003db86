import { EFFORTS, type ModelConfig, PROVIDER_TYPES, type ProviderConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, count, flag, numeric, section, words } from '../files/fields.ts';
import { hasVariable } from './variables.ts';

/** A provider as the file has it, before variables are filled in. */
export interface ProviderEntry extends ProviderConfig {
  apiKeyFile?: string;
}

const PROVIDER_ID = /^[^\s/\\]{1,64}$/;

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

export function providersSchema(): z.ZodType<Record<string, ProviderEntry>> {
  const id = z.string().regex(PROVIDER_ID, 'is not a usable id. Use up to 64 characters, with no slash or space.');
  const provider = section({
    type: choice(PROVIDER_TYPES),
    preset: words().optional().describe('A known server or CLI, whose address and quirks are then filled in.'),
    apiKey: z.string().optional().describe('The key, or a reference to an environment variable.'),
    apiKeyFile: words().optional().describe("A file that holds the key, relative to Cadre's home."),
    baseUrl: z
      .string()
      .trim()
      .refine(
        (url) => !url || hasVariable(url) || isHttpUrl(url),
        'must be an address that begins with http:// or https://.',
      )
      .optional(),
    headers: headersSchema().optional().describe('Sent with every request. Values may name environment variables.'),
    region: cloudName().optional().describe('Of Bedrock or Vertex.'),
    project: cloudName().optional().describe('The Google Cloud project, for Vertex.'),
    command: words().optional(),
    args: z.array(z.string()).optional(),
    env: z.record(z.string(), z.string()).optional(),
    enabled: flag().default(true),
    maxConcurrent: count(1).default(32).describe('Model calls in flight.'),
    discover: flag().optional().describe('Whether its own list is added to the stated models.'),
    models: z.array(modelSchema()).optional().describe('Discovered when left out.'),
  })
    .refine(({ apiKey, apiKeyFile }) => !apiKey || !apiKeyFile, {
      path: ['apiKeyFile'],
      error: 'cannot be set together with apiKey. Remove one.',
    })
    .refine(({ type, headers }) => type !== 'acp' || !headers, {
      path: ['headers'],
      error: "cannot be given to an ACP agent, which makes its own requests. Set them in the agent's own settings.",
    });
  return z.record(id, provider);
}

function headersSchema(): z.ZodType<Record<string, string>> {
  return z.record(
    z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a header's name. Use letters, digits and hyphens."),
    z.string().regex(/^[\t -~]*$/, 'must be one line of plain ASCII.'),
  );
}

/** It becomes part of an address. */
function cloudName(): z.ZodType<string> {
  return words().refine(
    (name) => hasVariable(name) || /^[a-z\d][a-z\d.:-]*$/.test(name),
    'must be an id of small letters, digits and hyphens.',
  );
}

function modelSchema(): z.ZodType<ModelConfig> {
  const usd = numeric(z.number().min(0));
  const model = section({
    id: words(),
    enabled: flag().default(true),
    efforts: z.array(choice(EFFORTS)).optional(),
    contextWindow: count(1).optional(),
    maxOutputTokens: count(1).optional(),
    price: section({ input: usd, output: usd, cacheRead: usd.optional(), cacheWrite: usd.optional() })
      .optional()
      .describe('USD per million tokens.'),
  });
  return z.union([words().transform((id) => ({ id, enabled: true })), model]);
}
