import type { ResponseOf } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { amount, money } from '../../lib/format.ts';
import { sum } from '../../lib/lists.ts';
import { useEstimated } from './estimates.ts';

type Rows = ResponseOf<'GET /usage'>['rows'];

const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const DAY_MS = 86_400_000;

const costOf = (rows: Rows): number => sum(rows, ({ costUsd }) => costUsd);
export const hasUnpriced = (rows: Rows): boolean => rows.some(({ unpricedTokens }) => unpricedTokens > 0);
export const tokensOf = (rows: Rows): number =>
  sum(rows, ({ inputTokens, outputTokens }) => inputTokens + outputTokens);

/** What the provider charges for a model with no price is not known. */
function spellCost(rows: Rows, estimated: string[]): string {
  if (rows.some(({ model }) => estimated.includes(model))) return `${money(costOf(rows))} est.`;
  if (!hasUnpriced(rows)) return money(costOf(rows));
  return costOf(rows) > 0 ? `Over ${money(costOf(rows))}` : 'No price';
}

export function cacheRate(rows: Rows): string {
  const input = sum(rows, ({ inputTokens }) => inputTokens);
  return input ? `${Math.round((100 * sum(rows, ({ cachedInputTokens }) => cachedInputTokens)) / input)}%` : '–';
}

/** Bars show cost, or tokens where nothing has a price. */
function measureFor(rows: Rows): { size(rows: Rows): number; spell(size: number): string } {
  return costOf(rows) > 0
    ? { size: costOf, spell: money }
    : { size: tokensOf, spell: (size) => `${amount(size)} tokens` };
}

export function DailyChart({ rows, days }: { rows: Rows; days: number }): ReactNode {
  const { size, spell } = measureFor(rows);
  const now = new Date();
  const last = Math.max(
    Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()),
    ...rows.map(({ day }) => Date.parse(day)),
  );
  const bars = Array.from({ length: days }, (_, index) => {
    const at = last - (days - 1 - index) * DAY_MS;
    return { name: DAY.format(at), height: size(rows.filter(({ day }) => Date.parse(day) === at)) };
  });
  const tallest = Math.max(...bars.map(({ height }) => height));
  return (
    <figure className="card space-y-1 p-3 text-xs text-muted">
      <figcaption>By day, at most {spell(tallest)}</figcaption>
      <div className="flex h-32 items-end gap-px border-b sm:gap-0.5">
        {bars.map(({ name, height }) => (
          <div
            key={name}
            {...(height > 0 && {
              role: 'img',
              'aria-label': `${name}: ${spell(height)}`,
              title: `${name}: ${spell(height)}`,
            })}
            className="flex-1 rounded-t-sm bg-accent/70 hover:bg-accent"
            style={{ height: height && `max(2px, ${(100 * height) / tallest}%)` }}
          />
        ))}
      </div>
      <p className="flex justify-between">
        <span>{bars[0]?.name}</span>
        <span>{bars.at(-1)?.name}</span>
      </p>
    </figure>
  );
}

export function Breakdown({
  title,
  rows,
  by,
}: {
  title: string;
  rows: Rows;
  by(row: Rows[number]): string;
}): ReactNode {
  const estimated = useEstimated();
  const { size } = measureFor(rows);
  const groups = [...Map.groupBy(rows, by)].sort(([, a], [, b]) => size(b) - size(a));
  return (
    <div className="card px-3 py-1.5">
      <table className="w-full table-fixed text-right tabular-nums">
        <thead className="text-xs text-muted">
          <tr className="*:py-1.5 *:font-medium">
            <th className="w-[46%] text-left sm:w-3/5">{title}</th>
            <th>Tokens</th>
            <th>Cached</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {groups.map(([name, group]) => (
            <tr key={name}>
              <th scope="row" className="relative h-8 truncate px-2 text-left font-normal">
                <span
                  className="absolute inset-y-0.5 left-0 rounded bg-accent/15"
                  style={{ width: `${(100 * size(group)) / size(rows)}%` }}
                />
                {name}
              </th>
              <td>{amount(tokensOf(group))}</td>
              <td>{cacheRate(group)}</td>
              <td>{spellCost(group, estimated)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
