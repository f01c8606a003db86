import { type BudgetConfig, CadreError, type ModelInfo, type Usage } from '@cadre/protocol';
import type { Records, Spend, Store } from '@cadre/store';
import { referenceTo } from '../binding/model.ts';
import { localDay, overspend, raisedLimits, type Spent, spentSoFar } from './budget.ts';

/** Records what model calls cost, and keeps running totals so that checking a budget needs no query. */
export class Meter {
  readonly #store: Store;
  readonly #spent = new Map<string, Spent>();
  #day = '';

  constructor(store: Store) {
    this.#store = store.patient();
    // A charge that was counted has not been stored, and will be made again.
    store.onOutage(() => this.#spent.clear());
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
    const { read } = this.#store;
    const excess = overspend(spent, budget, await raisedLimits(read, await read.requests.find(requestId)));
    if (excess) throw new CadreError('budget-exceeded', excess);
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
