import type { ForgeConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, count, section, words } from '../files/fields.ts';
import type { Path } from '../files/validate.ts';
import { isHttpUrl } from './provider-schema.ts';
import { type ProviderContext, readKey } from './providers.ts';
import { expandFully, hasVariable } from './variables.ts';

const ADDRESS = 'an address that begins with http:// or https://, with no password in it';

/** A forge as the file has it, before variables are filled in. */
export interface ForgeEntry extends ForgeConfig {
  tokenFile?: string;
}

function isAddress(url: string): boolean {
  return isHttpUrl(url) && !new URL(url).username && !new URL(url).password;
}

export function forgesSchema(): z.ZodType<Record<string, ForgeEntry>> {
  const forge = section({
    type: choice(['github', 'gitea']).describe('Forgejo is gitea.'),
    url: words()
      .refine((url) => hasVariable(url) || isAddress(url), `must be ${ADDRESS}.`)
      .describe('The address of its front page.'),
    token: z.string().optional().describe('The token, or a reference to an environment variable.'),
    tokenFile: words().optional().describe("A file that holds the token, relative to Cadre's home."),
    pollSeconds: count(1).default(60).describe('How often each open pull request is looked at.'),
  }).refine(({ token, tokenFile }) => !token || !tokenFile, {
    path: ['tokenFile'],
    error: 'cannot be set together with token. Remove one.',
  });
  return z.record(z.string(), forge);
}

/** Fills in variables. What is missing costs a warning and affects that forge alone. */
export function resolveForges(
  entries: Record<string, ForgeEntry>,
  { env, ...files }: Omit<ProviderContext, 'warn'>,
  warn: (path: Path, message: string) => void,
): Record<string, ForgeConfig> {
  const resolved = Object.entries(entries).flatMap(([name, { tokenFile, ...entry }]) => {
    const filled = (key: 'url' | 'token'): string | undefined =>
      expandFully(entry[key] ?? '', env, (unset) =>
        warn(['forges', name, key], `names ${unset}, which is not set.`),
      )?.trim();
    const stored = tokenFile && readKey(tokenFile, { ...files, warn: (message) => warn(['forges', name], message) });
    const [url, token] = [filled('url'), stored?.trim() || filled('token') || undefined];
    if (url && isAddress(url)) return [[name, { ...entry, url, token }] as const];
    if (url !== undefined) warn(['forges', name], `is left out, because ${entry.url} is not ${ADDRESS}.`);
    return [];
  });
  return Object.fromEntries(resolved);
}
