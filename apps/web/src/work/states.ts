import type { Change, Halt, Overview, Run, Task } from '@cadre/protocol';
import { inScreenWords } from '../lib/wording.ts';
import { isBudgetHalt } from '../ui/halt-notice.tsx';
import type { State } from '../ui/status.tsx';
import { latestRun, type Worker } from './family.ts';

// What every screen shows as the state of a task, and of whoever works.

export function isOpen({ status }: Task): boolean {
  return status === 'pending' || status === 'in_progress';
}

/** Those of the root, and then those of the conversations below it. */
export function haltsIn({ halts, conversations }: Overview): Halt[] {
  return [...halts, ...conversations.flatMap(({ halt }) => halt ?? [])];
}

function isFrozen(overview: Overview, requestId: string): boolean {
  return haltsIn(overview).some((halt) => halt.requestId === requestId && isBudgetHalt(halt));
}

function stateAtWork({ state, wait }: Worker): State {
  return state === 'running' && wait ? 'waiting' : state;
}

export function workerOn(task: Task, overview: Overview | undefined): Worker | undefined {
  return overview?.conversations.find(({ id }) => id === task.conversationId);
}

/** The work whose being held has failed it. */
export function heldWorkOf(task: Task, overview: Overview | undefined): Change | undefined {
  if (task.status !== 'failed') return undefined;
  return overview?.changes.findLast(({ taskId, status }) => taskId === task.id && status === 'held');
}

export function explainHeld({ reason }: Change): string {
  return `Its work is held. ${inScreenWords(reason ?? '')}`;
}

/** Only the overview of its assigner tells of a budget, a question or a wait. */
export function stateOfTask(task: Task & { halt?: Halt | null }, overview?: Overview): State {
  if (!isOpen(task)) return task.status;
  if ((task.halt && isBudgetHalt(task.halt)) || (overview && isFrozen(overview, task.requestId))) return 'over-budget';
  if (task.status === 'pending') return 'pending';
  if (task.blocked) return task.isInterrupted ? 'interrupted' : 'blocked';
  const worker = workerOn(task, overview);
  const state = worker && stateAtWork(worker);
  return state === 'needs_approval' || state === 'waiting' ? state : 'in_progress';
}

/** Those that it has been handed, and those that wait for it by name. */
function tasksOfWorker({ tasks, members }: Overview, { id }: Worker): Task[] {
  const member = members.find(({ conversationId }) => conversationId === id);
  const isMeantForIt = (task: Task): boolean => task.teamId === member?.teamId && task.member === member?.name;
  return tasks.filter((task) => task.conversationId === id || (task.status === 'pending' && isMeantForIt(task)));
}

export function stateOfRun(overview: Overview, run: Run | undefined): State {
  if (!run) return 'idle';
  if (run.error?.code === 'budget-exceeded') return isFrozen(overview, run.requestId) ? 'over-budget' : 'interrupted';
  const isHeld = overview.changes.some(({ runId, status }) => runId === run.id && status === 'held');
  return run.status === 'completed' && isHeld ? 'held' : run.status;
}

function stateByTask(task: Task, overview: Overview): State {
  const state = stateOfTask(task, overview);
  if (heldWorkOf(task, overview)) return 'held';
  if (state === 'cancelled') return 'interrupted';
  if (state === 'pending') return 'idle';
  return state === 'in_progress' ? 'running' : state;
}

const MOST_TELLING_FIRST: State[] = ['over-budget', 'blocked', 'running', 'held', 'failed', 'interrupted', 'idle'];

/** The task that says most of how its worker stands, or else its latest. */
export function tellingTask(overview: Overview, worker: Worker): Task | undefined {
  const tasks = tasksOfWorker(overview, worker);
  const inState = (state: State): Task[] => tasks.filter((task) => stateByTask(task, overview) === state);
  return MOST_TELLING_FIRST.flatMap(inState)[0] ?? tasks.at(-1);
}

export function awaitedBy({ changes }: Overview, id: string): Change['awaits'] | undefined {
  return changes.find(({ conversationId, awaits }) => awaits && conversationId === id)?.awaits;
}

/** What came of an attempt that was not chosen, or of a review. */
function stateOfOpinion({ changes }: Overview, { id }: Worker): State | undefined {
  if (changes.some(({ conversationId, status }) => conversationId === id && status === 'alternative'))
    return 'alternative';
  const verdict = changes
    .flatMap(({ reviews }) => reviews)
    .find(({ conversationId }) => conversationId === id)?.verdict;
  return verdict === 'approved' || verdict === 'rejected' ? verdict : undefined;
}

/** What it is doing, or else how its tasks stand, or else how its last run ended. Held work is not shown as done. */
export function stateOf(overview: Overview, worker: Worker): State {
  if (worker.state !== 'idle') return awaitedBy(overview, worker.id) ?? stateAtWork(worker);
  const byOpinion = stateOfOpinion(overview, worker);
  if (byOpinion) return byOpinion;
  const leadsFrozenTeam = overview.teams.some(
    ({ leadId, requestId }) => leadId === worker.id && isFrozen(overview, requestId),
  );
  if (leadsFrozenTeam || (worker.halt && isBudgetHalt(worker.halt))) return 'over-budget';
  const byRun = stateOfRun(overview, latestRun(overview, worker.id));
  const task = tellingTask(overview, worker);
  const byTask = task && stateByTask(task, overview);
  // What it was asked after its tasks may have gone wrong.
  const hasSinceFailed = byTask === 'completed' && (byRun === 'failed' || byRun === 'held' || byRun === 'over-budget');
  return !byTask || hasSinceFailed ? byRun : byTask;
}
