import { type BudgetConfig, codeOf, type Request } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Location, Services } from '../services.ts';
import { budgetMessage, overspend, spentSoFar } from './ledger.ts';

function runLimit(services: Services, location: Location): number | null {
  try {
    return services.settingsAt(location).config.budget.requestRuns;
  } catch (error) {
    // The run that is about to begin fails on the same mistake, and reports it.
    if (codeOf(error) === 'invalid-config') return null;
    throw error;
  }
}

/** Why the request may start no further run, if it may not. */
export async function runsExceeded(
  tx: Records,
  services: Services,
  location: Location,
  requestId: string,
): Promise<string | undefined> {
  const configured = runLimit(services, location);
  const runs = await tx.runs.count({ requestId });
  if (configured === null || runs < configured) return undefined;
  const limit = (await tx.requests.get(requestId)).raisedBudget.requestRuns ?? configured;
  return runs < limit ? undefined : budgetMessage('requestRuns', runs, limit);
}

/** Freezes a request as it is, so that it can be resumed. What is at work finishes its step. */
export async function haltForBudget(tx: Records, requestId: string, message: string): Promise<void> {
  if ((await tx.requests.get(requestId)).halted) return;
  await tx.requests.update(requestId, { halted: 'budget', error: { code: 'budget-exceeded', message } });
  await tx.inbox.updateAll({ requestId }, { dormant: true });
}

/** Limits that leave a request the whole of each configured budget that it has reached, once more. */
export async function renewedBudget(
  tx: Records,
  request: Request,
  budget: BudgetConfig,
): Promise<Request['raisedBudget']> {
  const spent = { ...(await spentSoFar(tx, request.id)), requestRuns: await tx.runs.count({ requestId: request.id }) };
  const raised = { ...request.raisedBudget };
  for (const name of Object.keys(spent) as (keyof BudgetConfig)[]) {
    const limit = budget[name];
    if (limit !== null && spent[name] >= (raised[name] ?? limit)) raised[name] = spent[name] + limit;
  }
  return raised;
}

export async function isWithinBudget(tx: Records, request: Request, budget: BudgetConfig): Promise<boolean> {
  const limits = { ...budget, ...request.raisedBudget };
  const runs = await tx.runs.count({ requestId: request.id });
  return !overspend(await spentSoFar(tx, request.id), limits) && runs < (limits.requestRuns ?? Infinity);
}
