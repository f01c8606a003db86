import type { BudgetConfig, ResponseOf } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { standingsWhere } from '../changes/contest.ts';
import type { Services } from '../host/services.ts';
import { localDay, periods, raisedLimits, spentSoFar } from '../requests/budget.ts';

async function attemptsSince(records: Records, day: string): Promise<ResponseOf<'GET /usage'>['attempts']> {
  const decided = await records.contests.all({ isDecided: true });
  const id = decided.filter(({ createdAt }) => localDay(new Date(createdAt)) >= day).map((contest) => contest.id);
  const attempts = (await standingsWhere(records, { id })).flatMap((contest) => contest.attempts);
  return [...new Set(attempts.flatMap(({ model }) => model ?? []))].map((model) => {
    const own = attempts.filter((attempt) => attempt.model === model);
    return {
      model,
      made: own.length,
      green: own.filter(({ isGreen }) => isGreen).length,
      chosen: own.filter(({ isChosen }) => isChosen).length,
    };
  });
}

export class Spending {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async overLast(days: number): Promise<ResponseOf<'GET /usage'>> {
    const { read } = this.#services.store;
    const first = new Date();
    first.setDate(first.getDate() - days + 1);
    const latest = await read.requests.find((await read.runs.last({}))?.requestId ?? '');
    const spent = await spentSoFar(read, latest?.id ?? '');
    const { dailyUsd, monthlyUsd } = await raisedLimits(read, undefined);
    return {
      rows: await read.spending.byDay(localDay(first)),
      attempts: await attemptsSince(read, localDay(first)),
      todayUsd: spent.dailyUsd,
      monthUsd: spent.monthlyUsd,
      budget: this.#services.settingsAt().config.budget,
      raised: { dailyUsd: dailyUsd || null, monthlyUsd: monthlyUsd || null },
      latestRequest: latest ? { usd: spent.requestUsd, runs: latest.runs, unpricedTokens: spent.requestTokens } : null,
    };
  }

  /** A limit that the user sets holds at once, in place of one that a resume has raised. */
  async setBudget(budget: Partial<BudgetConfig>): Promise<void> {
    this.#services.settingsFiles.saveBudget(budget);
    const period = Object.entries(periods()).flatMap(([name, current]) => (name in budget ? current : []));
    await this.#services.store.write((tx) => tx.raises.remove({ period }));
  }
}
