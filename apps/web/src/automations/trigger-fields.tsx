import type { AutomationSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useSearch } from '../api/queries.ts';
import { useDebounced } from '../lib/debounce.ts';
import { moment } from '../lib/format.ts';
import { Columns, Input, Select } from '../ui/form.tsx';

const STARTS = {
  schedule: 'On a schedule',
  'failed-checks': 'On a schedule, if CI fails',
  'pull-requests': 'On a schedule, for each pull request with new commits',
  label: 'When an issue is labelled',
};

const USUAL_SCHEDULES = {
  '0 3 * * *': 'Every night',
  '0 6 * * 1-5': 'Every working day',
  '0 6 * * 1': 'Every Monday',
  '0 6 1 * *': 'Every month',
  '0 * * * *': 'Every hour',
};

type Settings = Pick<AutomationSummary, 'schedule' | 'timezone' | 'about' | 'label'>;

/** What is typed for the other kind of start stays, in case the user goes back to it. */
export interface Trigger {
  starts: keyof typeof STARTS;
  schedule: string;
  timezone: string;
  label: string;
}

export function triggerOf({ schedule = '', timezone = '', about, label = '' }: Settings): Trigger {
  return { starts: label ? 'label' : (about ?? 'schedule'), schedule, timezone, label };
}

export function settingsOf({ starts, schedule, timezone, label }: Trigger): Settings {
  if (starts === 'label') return { label: label.trim() };
  return { schedule: schedule.trim(), timezone: timezone.trim(), about: starts === 'schedule' ? undefined : starts };
}

function Preview({ trigger }: { trigger: Trigger }): ReactNode {
  const query = {
    schedule: useDebounced(trigger.schedule),
    timezone: useDebounced(trigger.timezone).trim() || undefined,
  };
  const { data } = useSearch('GET /automations/preview', { query });
  return (
    <p role="status" className="min-h-5 text-muted">
      {data && ('problem' in data ? data.problem : `${data.when}. Next: ${moment(data.nextRunAt)}, your time.`)}
    </p>
  );
}

export function TriggerFields({
  trigger,
  onChange,
}: {
  trigger: Trigger;
  onChange(trigger: Trigger): void;
}): ReactNode {
  const bound = (name: keyof Trigger): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: trigger[name],
    onChange: ({ target }) => onChange({ ...trigger, [name]: target.value }),
  });
  return (
    <>
      <Select label="Starts" {...bound('starts')}>
        {Object.entries(STARTS).map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </Select>
      {trigger.starts === 'label' ? (
        <Input
          label="Label"
          required
          hint="It counts only when someone with write access has put it on."
          {...bound('label')}
        />
      ) : (
        <div className="space-y-2">
          <Columns>
            <Input
              label="Schedule"
              required
              list="schedules"
              spellCheck={false}
              hint="Cron: minute, hour, day, month, weekday"
              {...bound('schedule')}
            />
            <Input
              label="Time zone"
              list="zones"
              spellCheck={false}
              placeholder="The server’s"
              {...bound('timezone')}
            />
          </Columns>
          <Preview trigger={trigger} />
        </div>
      )}
      <datalist id="schedules">
        {Object.entries(USUAL_SCHEDULES).map(([value, label]) => (
          <option key={value} value={value} label={label} />
        ))}
      </datalist>
      <datalist id="zones">
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}
