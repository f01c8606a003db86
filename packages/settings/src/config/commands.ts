import type { CommandConfig } from '@cadre/protocol';
import * as z from 'zod';
import { count, flag, numeric, section, words } from '../files/fields.ts';

export const DEFAULT_TIMEOUT_MS = 600_000;
/** A day, which is well below the delay at which a timer overflows and fires at once. */
export const MAX_TIMEOUT_MS = 86_400_000;

export function commandSchema(): z.ZodType<CommandConfig> {
  const entry = section({
    name: words().optional(),
    command: words().describe('A shell line, or with `args` a program that is started with no shell.'),
    args: z.array(z.string()).optional(),
    timeoutMs: numeric(z.int().min(1).max(MAX_TIMEOUT_MS)).optional(),
    paths: z.array(words()).min(1).optional().describe('Runs only when a changed file matches one of these globs.'),
    retries: count(0).optional(),
    sandbox: flag().optional(),
    local: flag().optional().describe('With workers, this check runs on the server all the same.'),
  });
  return z.union([words(), entry]).transform((written) => {
    const given = typeof written === 'string' ? { command: written } : written;
    return {
      name: given.name ?? [given.command, ...(given.args ?? [])].join(' '),
      command: given.command,
      args: given.args,
      timeoutMs: given.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      paths: given.paths,
      retries: given.retries ?? 0,
      sandbox: given.sandbox ?? true,
      ...(given.local && { local: true }),
    };
  });
}
