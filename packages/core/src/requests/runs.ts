import type { BudgetConfig, Conversation, Failure, Run } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import type { Location } from '../base/location.ts';
import { Stopped } from './actor.ts';
import { admitRun, haltForBudget } from './budget.ts';
import { OPEN_RUN } from './states.ts';

/** The conversation's unfinished run, or a new one for its oldest mail. */
export async function beginRun(
  tx: Records,
  conversationId: string,
  budgetAt: (location: Location) => BudgetConfig | undefined,
): Promise<{ record: Run; conversation: Conversation } | undefined> {
  const open = await tx.runs.last({ conversationId, status: OPEN_RUN });
  // What it waited for has gone with the process that waited.
  if (open?.wait) await tx.runs.update(open.id, { wait: null });
  if (open) return { record: open, conversation: await tx.conversations.get(conversationId) };

  const [mail] = await tx.inbox.all({ conversationId, state: 'waking' });
  if (!mail) return undefined;
  const { requestId } = mail;
  const before = await tx.conversations.get(conversationId);
  const excess = await admitRun(tx, requestId, budgetAt(before));
  if (excess) {
    await haltForBudget(tx, requestId, excess);
    return beginRun(tx, conversationId, budgetAt);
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
    stoppedBy: null,
    wait: null,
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

/** A run's stored notes, and those of `more` that it lacks. */
export async function notesWith(records: Records, runId: string, more: Iterable<string>): Promise<string[]> {
  return [...new Set([...(await records.runs.get(runId)).notes, ...more])];
}

export interface Ending {
  status: Exclude<Run['status'], (typeof OPEN_RUN)[number]>;
  text: string;
  notes: string[];
  error: Failure | null;
}

/** Gives the run if it has an outcome to pass on. One that a budget ended has none yet, since it may go on. */
export async function endRun(tx: Records, runId: string, ending: Ending): Promise<Run | undefined> {
  const notes = await notesWith(tx, runId, ending.notes);
  const run = await tx.runs.update(runId, { ...ending, notes, wait: null, endedAt: Date.now() });
  if (run.error?.code === 'budget-exceeded') return void (await haltForBudget(tx, run.requestId, run.error.message));
  // The news would wake a conversation that was stopped too.
  return run.stoppedBy === 'parent' ? undefined : run;
}

/** A stop is stored before its signal arrives, so whatever would set off more work looks at the store. */
export async function requireRunning(tx: Records, runId: string): Promise<void> {
  if ((await tx.runs.get(runId)).status === 'stopping') throw new Stopped();
}
