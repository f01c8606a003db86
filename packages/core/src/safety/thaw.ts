import type { Request } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { blankDraft } from '../landing/manuscript.ts';
import { advance } from '../run/advance.ts';

/** Opens again the runs that a budget ended, with their work, exactly where they were. */
export async function thaw(tx: Records, request: Request): Promise<void> {
  const requestId = request.id;
  await tx.requests.update(requestId, {
    halted: null,
    error: null,
    settled: false,
    raisedBudget: request.raisedBudget,
  });
  for (const { id, conversationId, error } of await tx.runs.all({ requestId, status: 'failed' })) {
    if (error?.code !== 'budget-exceeded' || (await tx.runs.last({ conversationId }))?.id !== id) continue;
    await tx.changes.updateAll({ conversationId, runId: id, status: 'held' }, { status: 'reopened' });
    for (const change of await tx.changes.all({ conversationId, runId: id, status: 'landed', unfinished: true })) {
      const { base = null, tree: seen = null, conflicts = {} } = change.work ?? {};
      await tx.drafts.add({
        ...blankDraft(conversationId, request.checkout, false),
        changeId: change.id,
        base,
        seen,
        conflicts,
        touched: change.files,
      });
    }
    await tx.runs.update(id, { status: 'running', error: null, endedAt: null });
  }
  await tx.inbox.updateAll({ requestId, state: 'frozen' }, { state: 'waking' });
  await advance(tx, await tx.conversations.get(request.conversationId), requestId);
}
