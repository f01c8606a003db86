import { problemWithQueue, type WorkersConfig } from '@cadre/protocol';
import * as z from 'zod';
import { numeric, section, words } from '../files/fields.ts';
import { expand, hasVariable } from './variables.ts';

const USUAL_MB = 500;
/** A job's files are held in memory while they travel. */
const MOST_MB = 1000;

export function workersSchema(): z.ZodType<WorkersConfig> {
  return section({
    url: words()
      .refine((url) => hasVariable(url) || !problemWithQueue(url), {
        error: ({ input }) => problemWithQueue(String(input)),
      })
      .describe('Of Valkey or Redis: redis://:PASSWORD@host:6379, or rediss:// for TLS.'),
    passFiles: z.array(words()).optional().describe('Globs of the secret and the ignored files that workers get too.'),
    maxMb: numeric(z.int().min(1).max(MOST_MB)).optional().describe('The most that one job sends, or takes back.'),
  }).transform(({ url, passFiles = [], maxMb = USUAL_MB }) => ({ url, passFiles, maxMb }));
}

/** An unset variable leaves an address that fails, since work that is meant for workers must not quietly run here. */
export function resolveWorkers(
  written: WorkersConfig,
  env: NodeJS.ProcessEnv,
  warn: (message: string) => void,
): WorkersConfig {
  return { ...written, url: expand(written.url, env, (name) => warn(`names ${name}, which is not set.`)).trim() };
}
