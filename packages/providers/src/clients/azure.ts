import type { OpenAI } from 'openai/client';
import { compatibleClient } from './openai.ts';
import { type Connection, commonOptions } from './options.ts';

const SCOPE = 'https://cognitiveservices.azure.com/.default';

async function entraTokens(): Promise<() => Promise<string>> {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity');
  return getBearerTokenProvider(new DefaultAzureCredential(), SCOPE);
}

/** Azure's v1 API, which takes OpenAI's own client and no `api-version`. A model's id is a deployment's name. */
export async function connect(connection: Connection): Promise<OpenAI> {
  const { baseUrl = '', apiKey } = connection.provider;
  const options = commonOptions(connection);
  return compatibleClient({
    ...options,
    // The portal shows a resource's address with all kinds of endings.
    baseURL: baseUrl.replace(/(?<!\/)(\/openai([/?].*)?|\/*)$/, '/openai/v1'),
    apiKey: apiKey || (await entraTokens()),
    defaultHeaders: { ...(apiKey && { authorization: null, 'api-key': apiKey }), ...options.defaultHeaders },
  });
}
