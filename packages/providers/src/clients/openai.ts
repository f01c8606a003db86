import { type ClientOptions, OpenAI } from 'openai/client';
import type { APIError } from 'openai/core/error';
import { type Connection, commonOptions, withoutVariable } from './options.ts';

class OpenAiClient extends OpenAI {
  /** The SDK keeps only a body's `error`, and compatible servers shape theirs differently. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: body }, text, headers);
  }
}

/** A client for another server than OpenAI's, which none of the user's OpenAI variables reach. */
export function compatibleClient(options: ClientOptions): OpenAI {
  const apart = { adminAPIKey: null, organization: null, project: null };
  return withoutVariable('OPENAI_CUSTOM_HEADERS', () => new OpenAiClient({ ...apart, ...options }));
}

export function connect(connection: Connection): OpenAI {
  const { provider, env } = connection;
  const { config, baseUrl, apiKey, atVendor } = provider;
  const options = { ...commonOptions(connection), baseURL: baseUrl ?? null, apiKey: apiKey || 'none' };
  if (atVendor && config.type === 'openai')
    return new OpenAiClient({
      ...options,
      baseURL: env.OPENAI_BASE_URL ?? null,
      adminAPIKey: null,
      organization: env.OPENAI_ORG_ID ?? null,
      project: env.OPENAI_PROJECT_ID ?? null,
    });
  return compatibleClient({
    ...options,
    defaultHeaders: { ...(!apiKey && { authorization: null }), ...options.defaultHeaders },
  });
}
