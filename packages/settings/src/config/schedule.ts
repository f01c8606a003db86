import { createRequire } from 'node:module';
import type { AutomationConfig } from '@cadre/protocol';
import type * as Croner from 'croner';

const require = createRequire(import.meta.url);

const FORM = 'must be five fields (minute, hour, day of the month, month, day of the week), such as "0 3 * * *".';
export const ZONE = 'must be the name of a time zone, such as Europe/Berlin.';

type Timing = Pick<AutomationConfig, 'schedule' | 'timezone'>;

/** The config is read synchronously, and only one that has a schedule should pay for the library. */
function slotAfter(schedule: string, timezone: string | undefined, after: number): number | undefined {
  const { Cron } = require('croner') as typeof Croner;
  const [minutes, hours = '', ...days] = schedule.trim().split(/\s+/);
  // The library takes a list of hours for an interval, which a change of the clocks would skip or double.
  const slots = hours
    .split(',')
    .flatMap(
      (hour) => new Cron([minutes, hour, ...days].join(' '), { timezone }).nextRun(new Date(after))?.getTime() ?? [],
    );
  return slots.length > 0 ? Math.min(...slots) : undefined;
}

/** The first time after `after` at which the automation is due. One with a label has none. */
export function nextSlot({ schedule, timezone }: Timing, after: number): number | undefined {
  return schedule === undefined ? undefined : slotAfter(schedule, timezone, after);
}

export function scheduleProblem(schedule: string): string | undefined {
  // With a colon, the library would read a single date.
  if (schedule.split(/\s+/).length !== 5 || schedule.includes(':')) return FORM;
  try {
    return slotAfter(schedule, 'UTC', Date.now()) ? undefined : 'names a day that never comes.';
  } catch {
    return `has a value that cannot be read or is out of range. It ${FORM}`;
  }
}

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** For a form, which has no file and line yet. */
export function timingProblem({ schedule = '', timezone }: Timing): string | undefined {
  const problem = scheduleProblem(schedule.trim());
  if (problem) return `The schedule ${problem}`;
  return timezone === undefined || isTimeZone(timezone) ? undefined : `The time zone ${ZONE}`;
}
