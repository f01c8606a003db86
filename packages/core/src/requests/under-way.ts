import type { Records } from '@cadre/store';
import type { Actor } from './actor.ts';
import { requireUnfrozen } from './budget.ts';
import type { Address } from './mail.ts';
import { LIVE_TEAM } from './states.ts';
import { until } from './until.ts';

/** Whether a conversation has set off work whose result will wake it. Until then, its own result is not in. */
export async function awaitsOthers(records: Records, { conversationId, requestId }: Address): Promise<boolean> {
  const children = await records.conversations.all({ parentId: conversationId });
  if (children.length === 0) return false;
  if (await records.tasks.count({ assignerId: conversationId, requestId, teamId: null, status: 'in_progress' }))
    return true;
  if (await records.teams.count({ leadId: conversationId, requestId, status: LIVE_TEAM })) return true;
  for (const { id, kind } of children) {
    if (kind === 'sub' && (await isUnderWay(records, { conversationId: id, requestId }))) return true;
  }
  return false;
}

/** Whether its part in a request has yet to end. That includes a part which a spent budget has frozen. */
export async function isUnderWay(records: Records, { conversationId, requestId }: Address): Promise<boolean> {
  const last = await records.runs.last({ conversationId, requestId });
  if (last?.endedAt === null) return true;
  if (last?.error?.code === 'budget-exceeded' && (await records.requests.get(requestId)).halted === 'budget')
    return true;
  if (await records.inbox.count({ conversationId, requestId, state: ['waking', 'frozen'] })) return true;
  return awaitsOthers(records, { conversationId, requestId });
}

/** Waits until each of these conversations has ended its part in the actor's request, or is `excused`. */
export async function untilAll(
  { store, requestId, seat, signal }: Actor,
  ids: string[],
  excused?: (records: Records) => Promise<string[]>,
): Promise<void> {
  const haveEnded = (): Promise<boolean> =>
    store.write(async (tx) => {
      const skipped = (await excused?.(tx)) ?? [];
      for (const conversationId of ids) {
        if (skipped.includes(conversationId) || !(await isUnderWay(tx, { conversationId, requestId }))) continue;
        await requireUnfrozen(tx, requestId);
        return false;
      }
      return true;
    });
  signal.throwIfAborted();
  if (!(await haveEnded())) await seat.wait(until(store, ['run', 'task', 'request', 'contest'], haveEnded, signal));
}
