import { type BudgetConfig, CadreError, codeOf, type Request } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Location, Services } from '../services.ts';
import type { Actor } from '../site/actor.ts';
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

/** Counts one more run against the request's budget, or says why it may have no more. */
export async function admitRun(
  tx: Records,
  services: Services,
  location: Location,
  requestId: string,
): Promise<string | undefined> {
  const { runs, raisedBudget } = await tx.requests.get(requestId);
  const configured = runLimit(services, location);
  const limit = configured === null ? Infinity : Math.max(configured, raisedBudget.requestRuns ?? 0);
  if (runs >= limit) return budgetMessage('requestRuns', runs, limit);
  await tx.countRun(requestId);
  return undefined;
}

export async function countAsRun(tx: Records, { services, conversation, requestId }: Actor): Promise<void> {
  const excess = await admitRun(tx, services, conversation, requestId);
  if (excess) throw new CadreError('budget-exceeded', excess);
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

/** Limits that leave a request the whole of each configured budget that it has reached, once more. */
export async function renewedBudget(
  tx: Records,
  request: Request,
  budget: BudgetConfig,
): Promise<Request['raisedBudget']> {
  const spent = { ...(await spentSoFar(tx, request.id)), requestRuns: request.runs };
  const raised = { ...request.raisedBudget };
  for (const name of Object.keys(spent) as (keyof BudgetConfig)[]) {
    const limit = budget[name];
    if (limit !== null && spent[name] >= (raised[name] ?? limit)) raised[name] = spent[name] + limit;
  }
  return raised;
}

export async function isWithinBudget(tx: Records, request: Request, budget: BudgetConfig): Promise<boolean> {
  const limits = { ...budget, ...request.raisedBudget };
  return !overspend(await spentSoFar(tx, request.id), limits) && request.runs < (limits.requestRuns ?? Infinity);
}
