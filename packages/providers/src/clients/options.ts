import type { Provider } from '../provider.ts';

/** What a client is made from. */
export interface Connection {
  provider: Provider;
  env: NodeJS.ProcessEnv;
  fetch: typeof fetch;
}

interface CommonOptions {
  fetch: typeof fetch;
  defaultHeaders: Record<string, string>;
  maxRetries: 0;
  logLevel: 'off';
}

export function commonOptions({ provider, fetch }: Connection): CommonOptions {
  return { fetch, defaultHeaders: { ...provider.config.headers }, maxRetries: 0, logLevel: 'off' };
}

/** The SDKs read this variable as they are made, and send its headers to any address. No option stops that. */
export function withoutVariable<Client>(name: `${string}_CUSTOM_HEADERS`, make: () => Client): Client {
  const value = process.env[name];
  delete process.env[name];
  try {
    return make();
  } finally {
    if (value !== undefined) process.env[name] = value;
  }
}
