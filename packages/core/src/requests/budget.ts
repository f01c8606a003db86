import { BUDGET_NAMES, type BudgetConfig, CadreError, type Halt, type Request } from '@cadre/protocol';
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
  return `The ${BUDGET_NAMES[first.name]} is spent: ${amount(first.spent)} of ${amount(first.limit)} (budget.${first.name}). Raise it to go on from the same step.`;
}

/** A raised daily or monthly limit holds for all requests, until that period is over. */
export function periods(day = localDay()): Partial<Record<keyof BudgetConfig, string>> {
  return { dailyUsd: day, monthlyUsd: day.slice(0, 7) };
}

export async function raisedLimits(records: Records, request: Request | undefined): Promise<Request['raisedBudget']> {
  const raised = { ...request?.raisedBudget };
  for (const [name, period] of Object.entries(periods()))
    raised[name] = Math.max(raised[name] ?? 0, (await records.raises.find(period))?.usd ?? 0);
  return raised;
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

/** The multiple of `step` that leaves about one more of it: a round figure, however far the last calls overshot. */
function nextLimit(spent: number, step: number): number {
  return step > 0 ? (Math.round(spent / step) + 1) * step : spent;
}

/** What gives a request each configured budget that it has reached once more. */
export async function raisesFor(records: Records, request: Request, budget: BudgetConfig): Promise<Halt['raises']> {
  const used = { ...(await spentSoFar(records, request.id)), requestRuns: request.runs };
  return reached(used, budget, await raisedLimits(records, request)).map(({ name, spent, limit }) => ({
    name,
    spent,
    from: limit,
    to: nextLimit(spent, budget[name] ?? 0),
  }));
}

/** Sets these limits, or with none makes the usual raises. Throws unless that leaves room. */
export async function raiseBudget(
  tx: Records,
  request: Request,
  budget: BudgetConfig,
  limits: Partial<BudgetConfig>,
): Promise<void> {
  const given = (Object.keys(limits) as (keyof BudgetConfig)[]).map((name) => ({
    name,
    to: limits[name] ?? Number.MAX_SAFE_INTEGER,
  }));
  const raisedBudget = { ...request.raisedBudget };
  for (const { name, to } of given.length > 0 ? given : await raisesFor(tx, request, budget)) {
    const period = periods()[name];
    if (period) await tx.raises.remove({ period }).then(() => tx.raises.add({ period, usd: to }));
    else raisedBudget[name] = to;
  }
  const [left] = await raisesFor(tx, await tx.requests.update(request.id, { raisedBudget }), budget);
  if (left)
    throw new CadreError('invalid-input', `The ${BUDGET_NAMES[left.name]} would be no more than is already spent.`);
}
