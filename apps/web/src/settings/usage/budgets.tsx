import type { ResponseOf } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { useSearchParams } from 'wouter';
import { call } from '../../api/client.ts';
import { rereadRoute, useTask } from '../../api/queries.ts';
import { amount, money } from '../../lib/format.ts';
import { Button } from '../../ui/button.tsx';
import { Columns, Form, Input } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';

type Spend = ResponseOf<'GET /usage'>;
type Period = keyof Spend['raised'];
type Limit = [name: keyof Spend['budget'], label: string, spent: string];

const KEPT_AS = 'budgets';

export function limitInForce({ budget, raised }: Spend, name: Period): number | null {
  const limit = budget[name];
  return limit === null ? null : Math.max(limit, raised[name] ?? 0);
}

function limitsOf(spend: Spend): Limit[] {
  const { budget, todayUsd, monthUsd, latestRequest } = spend;
  const { usd = 0, runs = 0, unpricedTokens = 0 } = latestRequest ?? {};
  const inLatest = (used: string): string => (latestRequest ? `The latest request used ${used}.` : '');
  const inPeriod = (name: Period, used: number, when: string): string => {
    const limit = limitInForce(spend, name);
    const raise = limit !== null && limit !== budget[name] ? ` You raised it to ${money(limit)} for ${when}.` : '';
    return `${money(used)} spent ${when}.${raise}`;
  };
  return [
    ['dailyUsd', 'Dollars per day', inPeriod('dailyUsd', todayUsd, 'today')],
    ['monthlyUsd', 'Dollars per month', inPeriod('monthlyUsd', monthUsd, 'this month')],
    ['requestUsd', 'Dollars per request', inLatest(money(usd))],
    ['requestRuns', 'Runs per request', inLatest(String(runs))],
    ['requestTokens', 'Tokens per request', `Counts only models with no price. ${inLatest(amount(unpricedTokens))}`],
  ];
}

async function saveBudget(body: Partial<Spend['budget']>): Promise<void> {
  await call('PUT /budget', { body });
  // Or the fields would show the old limits for a moment.
  await rereadRoute('GET /usage');
  toast('Budgets saved');
}

export function Budgets({ spend }: { spend: Spend }): ReactNode {
  const save = useTask(saveBudget, [KEPT_AS]);
  const limits = limitsOf(spend);
  const sought = useSearchParams()[0].get('budget');
  const submit = (text: (name: string) => string): void => {
    const typed = limits.map(([name]) => [name, text(name) ? Number(text(name)) : null] as const);
    save.mutate(Object.fromEntries(typed.filter(([name, limit]) => limit !== spend.budget[name])));
  };
  return (
    <Section title="Budgets" hint="No model call starts once one is spent. Empty means no limit.">
      <Form keptAs={KEPT_AS} onSubmit={submit}>
        <Columns>
          {limits.map(([name, label, spent]) => (
            <Input
              key={name}
              name={name}
              label={label}
              hint={spent || undefined}
              type="number"
              autoFocus={name === sought}
              min={0}
              step={name.endsWith('Usd') ? 'any' : 1}
              defaultValue={spend.budget[name] ?? ''}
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
