import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { type Connection, commonOptions, withoutVariable } from './options.ts';

/** The SDK's client without its resources, which a bundle can then leave out. */
export function connect(connection: Connection): BaseAnthropic {
  const { baseUrl, apiKey, atVendor } = connection.provider;
  const make = (): BaseAnthropic =>
    new BaseAnthropic({
      ...commonOptions(connection),
      baseURL: baseUrl ?? connection.env.ANTHROPIC_BASE_URL ?? null,
      // With no key the SDK would look for the user's own credentials, whatever the address.
      apiKey: apiKey || 'none',
      openTelemetry: false,
    });
  return atVendor ? make() : withoutVariable('ANTHROPIC_CUSTOM_HEADERS', make);
}
