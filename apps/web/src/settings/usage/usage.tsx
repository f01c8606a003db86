import type { ResponseOf } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useSearch } from '../../api/queries.ts';
import { useCwd, useNames } from '../../api/workplace.ts';
import { amount, money } from '../../lib/format.ts';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Section } from '../../ui/page.tsx';
import { AttemptsByModel } from './attempts.tsx';
import { Budgets, limitInForce } from './budgets.tsx';
import { Breakdown, cacheRate, DailyChart, hasUnpriced, tokensOf } from './charts.tsx';
import { useEstimated } from './estimates.ts';

type Spend = ResponseOf<'GET /usage'>;

function Figures({ spend, days }: { spend: Spend; days: number }): ReactNode {
  const { rows, todayUsd, monthUsd } = spend;
  const of = (limit: number | null): string => (limit === null ? 'no limit' : `of ${money(limit)}`);
  const figures = [
    ['Today', money(todayUsd), of(limitInForce(spend, 'dailyUsd'))],
    ['This month', money(monthUsd), of(limitInForce(spend, 'monthlyUsd'))],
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

function Estimates({ rows }: Pick<Spend, 'rows'>): ReactNode {
  const used = useEstimated().filter((model) => rows.some((row) => row.model === model));
  if (used.length === 0) return null;
  return (
    <Notice tone="neutral">
      The dollars include a high estimate for {used.join(', ')}, whose price is not known. You can state it under
      Providers.
    </Notice>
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
            <Estimates rows={spend.rows} />
            {hasUnpriced(spend.rows) && (
              <Notice tone="neutral">
                The dollars leave out models that have no price. Only the budgets of tokens and runs bind those.
              </Notice>
            )}
            {spend.rows.length === 0 ? (
              <p className="card p-6 text-center text-muted">No model was called in this period.</p>
            ) : (
              <>
                <DailyChart rows={spend.rows} days={days} />
                <Breakdown title="Agent" rows={spend.rows} by={({ agent }) => nameOf(agent)} />
                <Breakdown title="Model" rows={spend.rows} by={({ model }) => model} />
                <AttemptsByModel attempts={spend.attempts} />
              </>
            )}
          </Section>
          <Budgets spend={spend} />
        </>
      )}
    </Loaded>
  );
}
