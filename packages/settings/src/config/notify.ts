import { hash } from 'node:crypto';
import { NOTIFY_TYPES, type NotifyConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, section, words } from '../files/fields.ts';
import { isHttpUrl } from './provider-schema.ts';
import type { ProviderContext } from './providers.ts';
import { expandFully, hasVariable } from './variables.ts';

const ADDRESS = 'an address that begins with http:// or https://';

export function addressSchema(): z.ZodType<string> {
  return words().refine((url) => hasVariable(url) || isHttpUrl(url), `must be ${ADDRESS}.`);
}

export function notifySchema(): z.ZodType<NotifyConfig[]> {
  const service = section({
    type: choice(NOTIFY_TYPES),
    url: addressSchema().describe("The topic's or the webhook's address, or a reference to an environment variable."),
    token: z.string().optional().describe('Sent as a bearer token.'),
  }).refine(({ type, url }) => type !== 'ntfy' || !isHttpUrl(url) || /[^/]/.test(new URL(url).pathname), {
    path: ['url'],
    error: 'must end in a topic, such as https://ntfy.sh/my-topic.',
  });
  return z.array(service);
}

/** Fills in variables. What is missing costs a warning and affects this service alone. */
export function resolveService(
  entry: NotifyConfig,
  { env, warn }: Pick<ProviderContext, 'env' | 'warn'>,
): NotifyConfig | undefined {
  const url = resolveAddress(entry.url, env, warn);
  const token = filled(entry.token ?? '', env, warn);
  return url && token !== undefined ? { type: entry.type, url, token: token || undefined } : undefined;
}

export function resolveAddress(
  written: string | undefined,
  env: NodeJS.ProcessEnv,
  warn: ProviderContext['warn'],
): string | undefined {
  const url = written && filled(written, env, warn);
  if (url === undefined || isHttpUrl(url)) return url;
  warn(`is left out, because its variable does not give ${ADDRESS}.`);
  return undefined;
}

function filled(text: string, env: NodeJS.ProcessEnv, warn: ProviderContext['warn']): string | undefined {
  return expandFully(text, env, (unset) => warn(`is left out, because ${unset} is not set.`))?.trim();
}

/** Not its place in the list, which another tab may have changed. */
export function idOfService({ type, url }: NotifyConfig): string {
  return hash('sha256', `${type} ${url}`).slice(0, 12);
}
