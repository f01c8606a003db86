import { type BudgetConfig, CadreError, type ModelInfo, type Usage } from '@cadre/protocol';
import type { Records, Spend, Store } from '@cadre/store';
import { referenceTo } from '../binding/model.ts';

export type Spent = Record<Exclude<keyof BudgetConfig, 'requestRuns'>, number>;

export function localDay(date = new Date()): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function budgetMessage(name: keyof BudgetConfig, spent: number, limit: number): string {
  const amount = (value: number): string => (name.endsWith('Usd') ? `$${value.toFixed(2)}` : String(value));
  return `The budget is spent: ${amount(spent)} of ${amount(limit)} (budget.${name}). \
Raise it to go on from the same step (\`cadre resume --raise\`).`;
}

/** The first limit that has been reached, as an error. */
export function overspend(spent: Spent, limits: BudgetConfig): CadreError | undefined {
  for (const name of Object.keys(spent) as (keyof Spent)[]) {
    const limit = limits[name];
    if (limit !== null && spent[name] >= limit)
      return new CadreError('budget-exceeded', budgetMessage(name, spent[name], limit));
  }
  return undefined;
}

export async function spentSoFar(records: Records, requestId: string, day = localDay()): Promise<Spent> {
  const { costUsd, unpricedTokens } = await records.spending.ofRequest(requestId);
  return {
    requestUsd: costUsd,
    requestTokens: unpricedTokens,
    dailyUsd: await records.spending.usdSince(day),
    monthlyUsd: await records.spending.usdSince(`${day.slice(0, 8)}01`),
  };
}

/** Records what model calls cost, and keeps running totals so that checking a budget needs no query. */
export class Ledger {
  readonly #store: Store;
  readonly #spent = new Map<string, Spent>();
  #day = '';

  constructor(store: Store) {
    this.#store = store;
    store.subscribe((event, foreign) => {
      if (foreign) this.#spent.clear();
      else if (event.type === 'request' && event.data.settled) this.#spent.delete(event.data.id);
    });
  }

  /** Throws unless the request may start another model call. */
  async check(requestId: string, budget: BudgetConfig): Promise<void> {
    const day = localDay();
    if (day !== this.#day) this.#spent.clear();
    this.#day = day;
    // One transaction, so that no charge falls between the sums and their being kept.
    const spent =
      this.#spent.get(requestId) ??
      (await this.#store.write(async (tx) => {
        const totals = this.#spent.get(requestId) ?? (await spentSoFar(tx, requestId, day));
        this.#spent.set(requestId, totals);
        return totals;
      }));
    if (!overspend(spent, budget)) return;
    const request = await this.#store.read.requests.find(requestId);
    const error = overspend(spent, { ...budget, ...request?.raisedBudget });
    if (error) throw error;
  }

  async charge(
    tx: Records,
    payer: Pick<Spend, 'requestId' | 'conversationId' | 'agent'>,
    model: ModelInfo,
    usage: Usage,
  ): Promise<void> {
    const unpricedTokens = model.price ? 0 : usage.inputTokens + usage.outputTokens;
    await tx.spending.add({ ...payer, ...usage, unpricedTokens, day: localDay(), model: referenceTo(model) });
    for (const [requestId, spent] of this.#spent) {
      spent.dailyUsd += usage.costUsd;
      spent.monthlyUsd += usage.costUsd;
      if (requestId !== payer.requestId) continue;
      spent.requestUsd += usage.costUsd;
      spent.requestTokens += unpricedTokens;
    }
  }
}
