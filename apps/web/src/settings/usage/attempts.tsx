import type { ResponseOf } from '@cadre/protocol';
import type { ReactNode } from 'react';

const share = (count: number, made: number): string => `${count} (${Math.round((100 * count) / made)}%)`;

export function AttemptsByModel({ attempts }: Pick<ResponseOf<'GET /usage'>, 'attempts'>): ReactNode {
  if (attempts.length === 0) return null;
  const bestFirst = attempts.toSorted(
    (a, b) => b.chosen / b.made - a.chosen / a.made || b.green / b.made - a.green / a.made,
  );
  return (
    <div className="card px-3 py-1.5">
      <table className="w-full table-fixed text-right tabular-nums">
        <thead className="text-xs text-muted">
          <tr className="*:py-1.5 *:font-medium">
            <th className="w-[38%] text-left sm:w-3/5">Attempts by model</th>
            <th className="max-sm:w-10">Made</th>
            <th>Green</th>
            <th>Chosen</th>
          </tr>
        </thead>
        <tbody>
          {bestFirst.map(({ model, made, green, chosen }) => (
            <tr key={model}>
              <th scope="row" className="h-8 truncate px-2 text-left font-normal">
                {model}
              </th>
              <td>{made}</td>
              <td>{share(green, made)}</td>
              <td>{share(chosen, made)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
