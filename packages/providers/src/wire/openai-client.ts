import { OpenAI } from 'openai/client';
import type { APIError } from 'openai/core/error';
import { httpFailure } from '../calls/failure.ts';
import type { Provider } from '../provider.ts';

export class OpenAiClient extends OpenAI {
  constructor({ config, baseUrl, apiKey, atVendor }: Provider, env: NodeJS.ProcessEnv, fetch: typeof globalThis.fetch) {
    const isOpenAi = atVendor && config.type === 'openai';
    const own = isOpenAi ? env : {};
    super({
      baseURL: baseUrl ?? own.OPENAI_BASE_URL ?? null,
      apiKey: apiKey || 'none',
      adminAPIKey: null,
      organization: own.OPENAI_ORG_ID ?? null,
      project: own.OPENAI_PROJECT_ID ?? null,
      fetch,
      maxRetries: 0,
      logLevel: 'off',
    });
    // The SDK has read these from OPENAI_CUSTOM_HEADERS.
    if (!isOpenAi) this._options.defaultHeaders = apiKey ? undefined : { authorization: null };
  }

  /** The SDK's own error keeps nothing of a body that is shaped differently from OpenAI's. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    throw httpFailure(status, body ?? text, headers);
  }
}
