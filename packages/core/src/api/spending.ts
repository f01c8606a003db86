import type { BudgetConfig, ResponseOf } from '@cadre/protocol';
import type { Services } from '../host/services.ts';
import { localDay, spentSoFar } from '../requests/budget.ts';

export class Spending {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async overLast(days: number): Promise<ResponseOf<'GET /usage'>> {
    const { read } = this.#services.store;
    const first = new Date();
    first.setDate(first.getDate() - days + 1);
    const { dailyUsd, monthlyUsd } = await spentSoFar(read, '');
    const { budget } = this.#services.settingsAt().config;
    return { rows: await read.spending.byDay(localDay(first)), todayUsd: dailyUsd, monthUsd: monthlyUsd, budget };
  }

  setBudget(budget: Partial<BudgetConfig>): void {
    this.#services.settingsFiles.saveBudget(budget);
  }
}
