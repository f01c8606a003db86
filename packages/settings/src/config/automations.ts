import { isAbsolute, resolve } from 'node:path';
import { AUTOMATION_TOPICS, type AutomationConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, flag, section, words } from '../files/fields.ts';
import { expandTilde } from '../files/paths.ts';
import type { Complain } from '../files/validate.ts';
import type { ProviderContext } from './providers.ts';
import { isTimeZone, scheduleProblem, ZONE } from './schedule.ts';
import { expandFully } from './variables.ts';

export type Surroundings = Pick<ProviderContext, 'places' | 'env'>;

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;
const FULL_PATH = /^(\/|~(\/|$)|\$\{)/;

export function automationsSchema(): z.ZodType<Record<string, AutomationConfig>> {
  const automation = section({
    project: words().regex(FULL_PATH, 'must be a full path, such as ~/code/shop.'),
    schedule: words()
      .superRefine((schedule, context) => {
        const problem = scheduleProblem(schedule);
        if (problem) context.addIssue(problem);
      })
      .optional()
      .describe('Five cron fields, such as "0 3 * * *".'),
    timezone: words().refine(isTimeZone, ZONE).optional().describe("This machine's when left out."),
    about: choice(AUTOMATION_TOPICS).optional().describe('Runs only for what the forge has of this, once for each.'),
    label: words()
      .regex(/^[^,]*$/, 'must be one label, with no comma.')
      .optional()
      .describe('Takes up each issue that someone with write access gives this label.'),
    agent: words().optional(),
    message: words().optional(),
    base: words().optional().describe('The branch that each run starts from.'),
    pr: flag().default(false).describe('Whether a run that changes something opens a pull request.'),
    enabled: flag().default(true),
  }).superRefine(({ schedule, label, message, timezone, about }, context) => {
    const refuse = (path: string[], problem: string): void =>
      context.addIssue({ code: 'custom', path, message: problem });
    if (!schedule && !label) refuse([], 'needs a schedule or a label.');
    else if (schedule && label) refuse(['label'], 'cannot be set together with schedule. Remove one.');
    else if (schedule && !message) refuse([], 'needs a message, which says what to do each time.');
    else if (label && (timezone || about)) refuse([about ? 'about' : 'timezone'], 'belongs to a schedule. Remove it.');
  });
  const name = z.string().regex(NAME, 'is not a usable name. Use up to 64 letters, digits, "-" and "_".');
  return z.record(name, automation);
}

/** The folder that is meant, unless a variable is not set or gives no full path. */
export function projectFolder(written: string, { places, env }: Surroundings): string | undefined {
  const folder = expandTilde(expandFully(written, env) ?? '', places.userHome);
  return isAbsolute(folder) ? resolve(folder) : undefined;
}

/** What is missing costs a warning and affects that automation alone. */
export function resolveAutomations(
  entries: Record<string, AutomationConfig>,
  surroundings: Surroundings,
  warn: Complain,
): Record<string, AutomationConfig> {
  const resolved = Object.entries(entries).flatMap(([name, entry]) => {
    const project = projectFolder(entry.project, surroundings);
    if (project) return [[name, { ...entry, project }] as const];
    warn(['automations', name], `is left out, because the variable in ${entry.project} is not set to a full path.`);
    return [];
  });
  return Object.fromEntries(resolved);
}
