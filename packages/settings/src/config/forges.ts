import type { ForgeConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, count, section, words } from '../files/fields.ts';
import type { Path } from '../files/validate.ts';
import { isHttpUrl } from './provider-schema.ts';
import { expand, hasVariable } from './variables.ts';

const ADDRESS = 'an address that begins with http:// or https://, with no password in it';

function isAddress(url: string): boolean {
  return isHttpUrl(url) && !new URL(url).username && !new URL(url).password;
}

export function forgesSchema(): z.ZodType<Record<string, ForgeConfig>> {
  const forge = section({
    type: choice(['github', 'gitea']).describe('Forgejo is gitea.'),
    url: words()
      .refine((url) => hasVariable(url) || isAddress(url), `must be ${ADDRESS}.`)
      .describe('The address of its front page.'),
    token: z.string().optional().describe('The token, or a reference to an environment variable.'),
    pollSeconds: count(1).default(60).describe('How often each open pull request is looked at.'),
  });
  return z.record(z.string(), forge);
}

/** Fills in variables. What is missing costs a warning and affects that forge alone. */
export function resolveForges(
  entries: Record<string, ForgeConfig>,
  env: NodeJS.ProcessEnv,
  warn: (path: Path, message: string) => void,
): Record<string, ForgeConfig> {
  const resolved = Object.entries(entries).flatMap(([name, entry]) => {
    const filled = (key: 'url' | 'token'): string | undefined => {
      const unset: string[] = [];
      const value = expand(entry[key] ?? '', env, (variable) => unset.push(variable)).trim();
      if (unset.length === 0) return value;
      warn(['forges', name, key], `names ${unset.join(', ')}, which is not set.`);
      return undefined;
    };
    const [url, token] = [filled('url'), filled('token') || undefined];
    if (url && isAddress(url)) return [[name, { ...entry, url, token }] as const];
    if (url !== undefined) warn(['forges', name], `is left out, because ${entry.url} is not ${ADDRESS}.`);
    return [];
  });
  return Object.fromEntries(resolved);
}
