import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import type { APIError } from '@anthropic-ai/sdk/core/error';
import { httpFailure } from '../calls/failure.ts';
import type { Provider } from '../provider.ts';

/** The SDK's client without its resources, which a bundle can then leave out. */
export class AnthropicClient extends BaseAnthropic {
  constructor({ baseUrl, apiKey, atVendor }: Provider, env: NodeJS.ProcessEnv, fetch: typeof globalThis.fetch) {
    super({
      baseURL: baseUrl ?? env.ANTHROPIC_BASE_URL ?? null,
      // With no key the SDK would look for the user's own credentials, whatever the address.
      apiKey: apiKey || 'none',
      fetch,
      maxRetries: 0,
      logLevel: 'off',
      openTelemetry: false,
    });
    // The SDK has read these from ANTHROPIC_CUSTOM_HEADERS.
    if (!atVendor) Object.assign(Reflect.get(this, '_options') as object, { defaultHeaders: undefined });
  }

  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    throw httpFailure(status, body ?? text, headers);
  }
}
