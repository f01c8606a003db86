import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { type Connection, commonOptions, withoutVariable } from './options.ts';

/** It signs in with Google's Application Default Credentials, which may also name the project. */
export function connect(connection: Connection): AnthropicVertex {
  const { provider, env } = connection;
  const make = (): AnthropicVertex =>
    new AnthropicVertex({
      ...commonOptions(connection),
      baseURL: provider.baseUrl,
      region: provider.config.region || env.CLOUD_ML_REGION || 'global',
      projectId: provider.config.project || env.ANTHROPIC_VERTEX_PROJECT_ID || env.GOOGLE_CLOUD_PROJECT || null,
      openTelemetry: false,
    });
  return withoutVariable('ANTHROPIC_CUSTOM_HEADERS', make);
}
