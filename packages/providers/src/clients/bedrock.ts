import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { type Connection, commonOptions, withoutVariable } from './options.ts';

/** Bedrock's way to ask for what `eager_input_streaming` does. */
const EAGER_INPUT = { 'anthropic-beta': 'fine-grained-tool-streaming-2025-05-14' };

/** With no key, requests are signed with what AWS's chain of credentials finds. */
export function connect(connection: Connection): AnthropicBedrock {
  const { provider, env } = connection;
  const options = commonOptions(connection);
  // Otherwise ~/.aws is read once in a process, and a later sign-in is never seen.
  const credentials = defaultProvider({ ignoreCache: true });
  const make = (): AnthropicBedrock =>
    new AnthropicBedrock({
      ...options,
      baseURL: provider.baseUrl,
      apiKey: provider.apiKey || null,
      awsRegion: provider.config.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
      providerChainResolver: async () => credentials,
      defaultHeaders: { ...EAGER_INPUT, ...options.defaultHeaders },
      openTelemetry: false,
    });
  return withoutVariable('ANTHROPIC_CUSTOM_HEADERS', make);
}
