import type { ResponseOf } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { useAction, useSearch } from '../../api/queries.ts';
import { useCwd, useNames } from '../../api/workplace.ts';
import { amount, money } from '../../lib/format.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Columns, Form, Input } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';
import { Breakdown, cacheRate, DailyChart, tokensOf } from './charts.tsx';

type Spend = ResponseOf<'GET /usage'>;

const LIMITS: [keyof Spend['budget'], label: string, step: string, hint?: string][] = [
  ['requestUsd', 'Dollars per request', 'any'],
  ['dailyUsd', 'Dollars per day', 'any'],
  ['monthlyUsd', 'Dollars per month', 'any'],
  ['requestRuns', 'Runs per request', '1'],
  ['requestTokens', 'Tokens per request', '1', 'Binds models whose price is unknown.'],
];

function Figures({ spend: { rows, todayUsd, monthUsd, budget }, days }: { spend: Spend; days: number }): ReactNode {
  const of = (limit: number | null): string => (limit === null ? 'no limit' : `of ${money(limit)}`);
  const figures = [
    ['Today', money(todayUsd), of(budget.dailyUsd)],
    ['This month', money(monthUsd), of(budget.monthlyUsd)],
    ['Tokens', amount(tokensOf(rows)), `in ${days} days`],
    ['Cache hit rate', cacheRate(rows), 'of input tokens'],
  ];
  return (
    <dl className="grid grid-cols-2 gap-3 sm:grid-cols-4">
      {figures.map(([name, value, note]) => (
        <div key={name} className="card p-3 text-xs text-muted">
          <dt>{name}</dt>
          <dd>
            <span className="block text-xl font-semibold text-ink tabular-nums">{value}</span> {note}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Budgets({ budget }: Pick<Spend, 'budget'>): ReactNode {
  const save = useAction('PUT /budget');
  const submit = (text: (name: string) => string): void => {
    const limits = LIMITS.map(([key]) => [key, text(key) ? Number(text(key)) : null] as const);
    const body = Object.fromEntries(limits.filter(([key, limit]) => limit !== budget[key]));
    save.mutate({ body }, { onSuccess: () => toast('Budgets saved') });
  };
  return (
    <Section title="Budgets" hint="No model call starts once one is spent. Empty means no limit.">
      <Form key={JSON.stringify(budget)} onSubmit={submit}>
        <Columns>
          {LIMITS.map(([key, label, step, hint]) => (
            <Input
              key={key}
              name={key}
              label={label}
              hint={hint}
              type="number"
              min={0}
              step={step}
              defaultValue={budget[key] ?? ''}
            />
          ))}
        </Columns>
        <Button type="submit" isBusy={save.isPending}>
          Save budgets
        </Button>
      </Form>
    </Section>
  );
}

export function Usage(): ReactNode {
  const [days, setDays] = useState(30);
  const nameOf = useNames(useCwd());
  const period = (
    <select
      aria-label="Period"
      className="control w-auto"
      value={days}
      onChange={(event) => setDays(Number(event.target.value))}
    >
      {[7, 30, 90].map((count) => (
        <option key={count} value={count}>
          Last {count} days
        </option>
      ))}
    </select>
  );
  return (
    <Loaded query={useSearch('GET /usage', { query: { days } })}>
      {(spend) => (
        <>
          <Section title="Usage" hint="In all projects." action={period}>
            <Figures spend={spend} days={days} />
            {spend.rows.length === 0 ? (
              <p className="card p-6 text-center text-muted">No model was called in this period.</p>
            ) : (
              <>
                <DailyChart rows={spend.rows} days={days} />
                <Breakdown title="Agent" rows={spend.rows} by={({ agent }) => nameOf(agent)} />
                <Breakdown title="Model" rows={spend.rows} by={({ model }) => model} />
              </>
            )}
          </Section>
          <Budgets budget={spend.budget} />
        </>
      )}
    </Loaded>
  );
}
