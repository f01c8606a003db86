import type { Conversation, Failure, Run } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import { admitRun, haltForBudget } from '../safety/budget.ts';
import type { Services } from '../services.ts';
import { reportOutcome } from '../team/outcome.ts';
import { advance } from './advance.ts';
import type { OPEN_RUN } from './states.ts';

/** The conversation's unfinished run, or a new one for its oldest mail. */
export async function beginRun(
  tx: Records,
  services: Services,
  conversationId: string,
): Promise<{ record: Run; conversation: Conversation } | undefined> {
  const open = await tx.runs.last({ conversationId });
  if (open && open.endedAt === null) return { record: open, conversation: await tx.conversations.get(conversationId) };

  const [mail] = await tx.inbox.all({ conversationId, state: 'waking' });
  if (!mail) return undefined;
  const { requestId } = mail;
  const before = await tx.conversations.get(conversationId);
  const excess = await admitRun(tx, services, before, requestId);
  if (excess) {
    await haltForBudget(tx, requestId, excess);
    await advance(tx, before, requestId);
    return beginRun(tx, services, conversationId);
  }

  const record = await tx.runs.add({
    id: newId(),
    conversationId,
    requestId,
    agent: before.agentId,
    status: 'running',
    provider: null,
    model: null,
    effort: { requested: null, used: null },
    notes: [],
    text: '',
    error: null,
    startedAt: Date.now(),
    endedAt: null,
  });
  // Ids sort by age, and late mail of an older request does not make it the latest again.
  const isLatest = requestId > (before.requestId ?? '');
  const conversation = isLatest
    ? await tx.conversations.update(conversationId, { requestId, updatedAt: Date.now() })
    : before;
  return { record, conversation };
}

export interface Ending {
  status: Exclude<Run['status'], (typeof OPEN_RUN)[number]>;
  text: string;
  notes: string[];
  error: Failure | null;
}

/** Ends a run, passes its outcome on, and starts whatever was waiting for it. */
export async function endRun(tx: Records, conversation: Conversation, runId: string, ending: Ending): Promise<void> {
  const notes = [...new Set([...(await tx.runs.get(runId)).notes, ...ending.notes])];
  const run = await tx.runs.update(runId, { ...ending, notes, endedAt: Date.now() });
  if (run.error?.code === 'budget-exceeded') await haltForBudget(tx, run.requestId, run.error.message);
  else await reportOutcome(tx, conversation, run);
  await advance(tx, conversation, run.requestId);
}
