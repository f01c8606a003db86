import { resolve } from 'node:path';
import { credentialsOf, keyVariableIn, type ProviderConfig } from '@cadre/protocol';
import { expandTilde } from '../files/paths.ts';
import type { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import { isHttpUrl, type ProviderEntry } from './provider-schema.ts';
import { expandFully, mapValues } from './variables.ts';

const VENDORS = ['anthropic', 'openai'] as const;

export interface ProviderContext {
  places: Places;
  env: NodeJS.ProcessEnv;
  sources: Sources;
  warn(message: string): void;
}

/** The providers that there are while the config has no `providers` key, as that key would spell them. */
export function impliedProviders(
  env: NodeJS.ProcessEnv,
): Record<string, Pick<ProviderEntry, 'type' | 'apiKey' | 'baseUrl'>> {
  const found = VENDORS.filter((type) => vendorKey(type, env)).map((type) => {
    const baseUrl = `\${${type.toUpperCase()}_BASE_URL:-}`;
    return [type, { type, apiKey: `\${${keyVariableOf(type, env)}}`, baseUrl }] as const;
  });
  return Object.fromEntries(found);
}

/** Fills in variables and key files. What is missing costs a warning and affects this provider alone. */
export function resolveProvider({ apiKeyFile, ...entry }: ProviderEntry, context: ProviderContext): ProviderConfig {
  const filled = (text: string, consequence: string): string | undefined =>
    expandFully(text, context.env, (unset) =>
      context.warn(`${consequence}, because the environment variable ${unset} is not set.`),
    );
  const literal = (text: string): string => filled(text, 'may not start') ?? text;
  const key = apiKeyFile ? readKey(apiKeyFile, context) : filled(entry.apiKey ?? '', 'has no key');
  // Without its own address a provider would send its key to the vendor's.
  const baseUrl = filled(entry.baseUrl ?? '', 'is switched off')?.trim();
  const hasAddress = baseUrl === '' || (baseUrl !== undefined && isHttpUrl(baseUrl));
  if (baseUrl && !hasAddress)
    context.warn(`is switched off, because ${entry.baseUrl} is not an http or https address.`);
  const headers = Object.entries(entry.headers ?? {}).flatMap(([name, text]) => {
    const value = filled(text, `is not sent the header ${name}`)?.trim();
    return value ? [[name, value]] : [];
  });
  return {
    ...entry,
    apiKey: key?.trim() || undefined,
    baseUrl: baseUrl || undefined,
    headers: entry.headers && Object.fromEntries(headers),
    region: entry.region && (filled(entry.region, 'has no region of its own') || undefined),
    project: entry.project && (filled(entry.project, 'has no project of its own') || undefined),
    command: entry.command && expandTilde(literal(entry.command), context.places.userHome),
    args: entry.args?.map(literal),
    env: entry.env && mapValues(entry.env, literal),
    enabled: entry.enabled && hasAddress,
  };
}

/** Every key that must not leak, including the vendors' when no provider uses them. */
export function secretsOf(providers: Record<string, ProviderConfig>, env: NodeJS.ProcessEnv): string[] {
  const keys = Object.values(providers).flatMap(({ env: variables = {}, ...provider }) => [
    ...credentialsOf(provider),
    ...Object.keys(variables).map((name) => (/(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) ? variables[name] : undefined)),
  ]);
  const all = [...keys, ...VENDORS.map((type) => vendorKey(type, env))];
  return [...new Set(all.flatMap((key) => key || []))];
}

export function keyPath(apiKeyFile: string, places: Places): string {
  return resolve(places.home, expandTilde(apiKeyFile, places.userHome));
}

function keyVariableOf(type: string, env: NodeJS.ProcessEnv): string {
  return keyVariableIn(env, `${type.toUpperCase()}_API_KEY`);
}

function vendorKey(type: string, env: NodeJS.ProcessEnv): string | undefined {
  return env[keyVariableOf(type, env)]?.trim();
}

export function readKey(file: string, { places, sources, warn }: Omit<ProviderContext, 'env'>): string | undefined {
  const path = keyPath(file, places);
  const key = sources.text(path, 'warning');
  if (!key?.trim()) warn(`has no key, because ${path} is missing or empty.`);
  return key;
}
