import { type BudgetConfig, CadreError, type Request } from '@cadre/protocol';
import type { Records } from '@cadre/store';

export type Spent = Record<Exclude<keyof BudgetConfig, 'requestRuns'>, number>;

export function localDay(date = new Date()): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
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

type Amounts = Partial<Record<keyof BudgetConfig, number>>;

/** The limits that these amounts have reached. A limit is the configured one, or the raised one if that is higher. */
function reached(
  amounts: Amounts,
  budget: BudgetConfig,
  raised: Request['raisedBudget'],
): { name: keyof BudgetConfig; spent: number; limit: number }[] {
  return (Object.entries(amounts) as [keyof BudgetConfig, number][])
    .map(([name, spent]) => ({ name, spent, limit: Math.max(budget[name] ?? Infinity, raised[name] ?? 0) }))
    .filter(({ spent, limit }) => spent >= limit);
}

/** Says which limit has been reached, if one has. */
export function overspend(
  amounts: Amounts,
  budget: BudgetConfig,
  raised: Request['raisedBudget'] = {},
): string | undefined {
  const [first] = reached(amounts, budget, raised);
  if (!first) return undefined;
  const amount = (value: number): string => (first.name.endsWith('Usd') ? `$${value.toFixed(2)}` : String(value));
  return `The budget is spent: ${amount(first.spent)} of ${amount(first.limit)} (budget.${first.name}). \
Raise it to go on from the same step (\`cadre resume --raise\`).`;
}

/** Counts one more run against the request's budget, or says why it may have no more. */
export async function admitRun(
  tx: Records,
  requestId: string,
  budget: BudgetConfig | undefined,
): Promise<string | undefined> {
  const { runs, raisedBudget } = await tx.requests.get(requestId);
  const excess = budget && overspend({ requestRuns: runs }, budget, raisedBudget);
  if (!excess) await tx.countRun(requestId);
  return excess;
}

/** Freezes a request as it is, so that it can be resumed. What is at work finishes its step. */
export async function haltForBudget(tx: Records, requestId: string, message: string): Promise<void> {
  if ((await tx.requests.get(requestId)).halted) return;
  await tx.requests.update(requestId, { halted: 'budget', error: { code: 'budget-exceeded', message } });
  await tx.inbox.updateAll({ requestId, state: 'waking' }, { state: 'frozen' });
}

/** For a call that waits on other agents, who do not run while the request is frozen. The call stays open, to be resumed. */
export async function requireUnfrozen(records: Records, requestId: string): Promise<void> {
  const { halted, error } = await records.requests.get(requestId);
  if (halted === 'budget') throw new CadreError('budget-exceeded', error?.message ?? 'The budget is spent.');
}

async function usedBy(records: Records, { id, runs }: Request): Promise<Amounts> {
  return { ...(await spentSoFar(records, id)), requestRuns: runs };
}

/** Limits that leave a request the whole of each configured budget that it has reached, once more. */
export async function renewedBudget(
  tx: Records,
  request: Request,
  budget: BudgetConfig,
): Promise<Request['raisedBudget']> {
  const spentOnes = reached(await usedBy(tx, request), budget, request.raisedBudget);
  const renewed = spentOnes.map(({ name, spent }) => [name, spent + (budget[name] ?? 0)]);
  return { ...request.raisedBudget, ...Object.fromEntries(renewed) };
}

export async function isWithinBudget(tx: Records, request: Request, budget: BudgetConfig): Promise<boolean> {
  return !overspend(await usedBy(tx, request), budget, request.raisedBudget);
}

/** Opens again the runs that a budget ended, exactly where they were. */
export async function thaw(tx: Records, { id: requestId, raisedBudget }: Request): Promise<void> {
  await tx.requests.update(requestId, { halted: null, error: null, settled: false, raisedBudget });
  for (const { id, conversationId, error } of await tx.runs.all({ requestId, status: 'failed' })) {
    const isLatest = (await tx.runs.last({ conversationId }))?.id === id;
    if (error?.code === 'budget-exceeded' && isLatest)
      await tx.runs.update(id, { status: 'running', error: null, endedAt: null });
  }
  await tx.inbox.updateAll({ requestId, state: 'frozen' }, { state: 'waking' });
}
