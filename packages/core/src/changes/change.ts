import { CadreError, type Change, type ChangeAction, type Progress, type Review, type Work } from '@cadre/protocol';
import { newId, type Records, steadyNow } from '@cadre/store';

type Status = Change['status'];

/** With its writer, or on its way in from there. */
const UNDER_WAY = ['open', 'reopened', 'verifying', 'review'] as const;

/** All that can happen to a change. */
const MOVES = {
  submit: { from: UNDER_WAY, to: 'verifying' },
  offer: { from: ['verifying'], to: 'review' },
  reopen: { from: ['verifying', 'review', 'held', 'undone', 'reopened'], to: 'reopened' },
  hold: { from: [...UNDER_WAY, 'held'], to: 'held' },
  land: { from: [...UNDER_WAY, 'held', 'undone', 'alternative'], to: 'landed' },
  shelve: { from: ['held', 'landed', 'merged'], to: 'alternative' },
  merge: { from: ['verifying'], to: 'merged' },
  discard: { from: [...UNDER_WAY, 'held', 'alternative'], to: 'discarded' },
  undo: { from: ['landed'], to: 'undone' },
} as const satisfies Record<string, { from: readonly Status[]; to: Status }>;

/** What the user may have done to it. */
const ORDERS: Record<ChangeAction['action'], readonly Status[]> = {
  land: ['held', 'undone', 'alternative'],
  retry: ['held', 'undone'],
  discard: ['held', 'alternative'],
  branch: ['held', 'alternative', 'landed', 'review', 'undone', 'discarded'],
  commit: ['landed'],
  undo: ['landed'],
};

export type Move = keyof typeof MOVES;
export type Details = Partial<Omit<Change, 'id' | 'status'>>;

export function canMove({ status }: Change, name: Move): boolean {
  return MOVES[name].from.some((from) => from === status);
}

/** Reviewers are rejoined when the work is submitted again, after a crash or a spent budget. */
async function endsReviews(tx: Records, { reviews, requestId }: Change, name: Move): Promise<boolean> {
  if (reviews.length === 0 || name === 'submit' || name === 'reopen') return false;
  return name !== 'hold' || (await tx.requests.get(requestId)).halted !== 'budget';
}

/** The only way in which a change's status changes. */
export async function move(tx: Records, id: string, name: Move, details: Details = {}): Promise<Change> {
  const change = await tx.changes.get(id);
  if (!canMove(change, name)) throw new CadreError('conflict', `This work is ${change.status} by now.`);
  const reviews = (await endsReviews(tx, change, name)) ? closed(change.reviews) : change.reviews;
  return tx.changes.update(id, { ...details, reviews, awaits: null, status: MOVES[name].to, updatedAt: steadyNow() });
}

/** Those that still lack a verdict have failed. */
export function closed(reviews: Review[]): Review[] {
  return reviews.map((each) => (each.verdict === 'pending' ? { ...each, verdict: 'failed' } : each));
}

export function amend(tx: Records, id: string, details: Details): Promise<Change> {
  return tx.changes.update(id, { ...details, updatedAt: steadyNow() });
}

/** Reserves it for one of the user's orders, which exclude each other and its writer. */
export async function reserve(tx: Records, id: string, { action }: ChangeAction): Promise<Change> {
  const { status, order } = await tx.changes.get(id);
  if (order)
    throw new CadreError(
      'conflict',
      `This work is being dealt with: ${order} is under way. Wait for that, or stop it.`,
    );
  if (!ORDERS[action].includes(status)) {
    throw new CadreError(
      'conflict',
      `This work is ${status}; ${action} is for work that is ${ORDERS[action].join(' or ')}.`,
    );
  }
  return tx.changes.update(id, { order: action });
}

type Origin = Pick<
  Change,
  'requestId' | 'conversationId' | 'runId' | 'taskId' | 'agent' | 'title' | 'project' | 'head' | 'branch'
> &
  Partial<Pick<Change, 'contestId'>>;

export function openChange(tx: Records, origin: Origin, progress: Progress | null): Promise<Change> {
  const { requestId, conversationId, runId, taskId, agent, title, project, head, branch, contestId = null } = origin;
  const now = steadyNow();
  return tx.changes.add({
    id: newId(),
    requestId,
    conversationId,
    runId,
    taskId,
    agent,
    title,
    project,
    head,
    branch,
    contestId,
    progress,
    status: 'open',
    files: [],
    work: null,
    ref: null,
    reason: null,
    gate: null,
    reviews: [],
    awaits: null,
    rounds: 0,
    notes: [],
    discards: [],
    order: null,
    commit: null,
    merges: null,
    createdAt: now,
    updatedAt: now,
  });
}

/** The progress of a writer whose worktree is to be set to this work. */
export function progressFrom({ base, tree, conflicts = {} }: Work): Omit<Progress, 'written'> {
  return { base, resetTo: tree, conflicts };
}

/** For a change that has come to nothing. Only one that had been submitted leaves a record, of that `earlier` work. */
export async function dropChange(tx: Records, id: string, earlier?: Work): Promise<void> {
  await move(tx, id, 'discard', {
    progress: null,
    ref: null,
    reason: 'Its writer took the edits back.',
    work: earlier ?? null,
  });
  if (!earlier) await tx.changes.remove({ id });
}

export type InWorktree = Change & { progress: Progress };

export function isInWorktree(change: Change | undefined): change is InWorktree {
  return Boolean(change?.progress);
}

/** The changes that have neither landed nor been given up. */
export function unsettled(records: Records, conversationId?: string): Promise<Change[]> {
  return records.changes.all({ conversationId, status: [...UNDER_WAY, 'held'] });
}

/** Whether it has edits on their way to the checkout, which others who start there now would not see. */
export async function hasEditsUnderWay(records: Records, conversationId: string): Promise<boolean> {
  return (await unsettled(records, conversationId)).some(
    ({ status, files, progress }) => status !== 'held' && files.length > 0 && !progress?.isOnlyRead,
  );
}

/** What a conversation has in its worktree. */
export async function changeInWorktree(records: Records, conversationId: string): Promise<InWorktree | undefined> {
  return (await unsettled(records, conversationId)).findLast(isInWorktree);
}
