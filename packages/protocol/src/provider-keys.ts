import type { ProviderConfig } from './config.ts';

const KEY_ALIASES: Record<string, string> = { ANTHROPIC_API_KEY: 'ANTHROPIC_AUTH_TOKEN' };
/** Their values are ordinary words and addresses, which masking would hide in every file. */
const PLAIN_HEADER = /^(accept|content-type|user-agent|(http-)?referer|origin|anthropic-beta|.*-(title|version))$/i;

/** The variable that holds a vendor's key: the usual one, unless only its alias is set. */
export function keyVariableIn(env: Record<string, string | undefined>, usual: string): string {
  return [usual, KEY_ALIASES[usual]].find((name) => name && env[name]?.trim()) ?? usual;
}

/** A provider's key and the values of its headers, without a scheme such as `Bearer`. */
export function credentialsOf({ apiKey, headers = {} }: Pick<ProviderConfig, 'apiKey' | 'headers'>): string[] {
  const values = Object.entries(headers).flatMap(([name, value]) => (PLAIN_HEADER.test(name) ? [] : value));
  return [apiKey ?? '', ...values.map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ''))].filter(Boolean);
}
