import { CadreError, type Request, type Run, type Task } from '@cadre/protocol';
import type { Job, Records } from '@cadre/store';
import { failedRuns } from './halts.ts';
import { type Address, post, THE_USER } from './mail.ts';
import { LIVE_TEAM } from './states.ts';
import { isUnderWay } from './under-way.ts';

/** The user waits for these jobs, and no run reports their failure. */
export const FAIL_THEIR_REQUEST: Job['kind'][] = ['propose', 'install', 'branch', 'attempts'];

/** Sets a halted request going again, each part from the step at which it ended. Any budget has been raised. */
export async function resume(tx: Records, { conversationId, requestId }: Address): Promise<void> {
  const request = await tx.requests.get(requestId);
  const runs = request.halted
    ? (await tx.runs.all({ requestId, status: 'failed' })).filter(({ error }) => error?.code === 'budget-exceeded')
    : await failedRuns(tx, request, conversationId);
  await tx.requests.update(requestId, { halted: null, error: null, settled: false });
  await tx.inbox.updateAll({ requestId, state: 'frozen' }, { state: 'waking' });
  await tx.conversations.updateAll(
    { id: [conversationId, request.conversationId] },
    { requestId, updatedAt: Date.now() },
  );
  const job = request.error && (await tx.jobs.last({ requestId, kind: FAIL_THEIR_REQUEST }));
  if (job?.status === 'failed') await tx.jobs.update(job.id, { status: 'queued', outcome: null });
  // Children first, so that a caller finds them at work.
  for (const run of runs.sort((a, b) => (a.id < b.id ? 1 : -1))) {
    if (request.halted || (await takeUpDuty(tx, run, request))) await goOn(tx, run, request);
  }
}

/** Takes back what a run's failure has brought about. False if the run itself is not to go on. */
async function takeUpDuty(tx: Records, { conversationId }: Run, request: Request): Promise<boolean> {
  if (conversationId === request.conversationId) return true;
  await tx.conversations.updateAll({ id: conversationId, kind: 'specialist' }, UNAWAITED);
  const tasks = await tx.tasks.all({ conversationId, requestId: request.id, status: 'failed' });
  for (const task of tasks) {
    if (task.teamId) await giveBackToTeam(tx, task);
    else await tx.tasks.update(task.id, { status: 'in_progress', result: null });
  }
  return !(await tx.members.find(conversationId));
}

/** A specialist whose caller no longer waits is a sub-conversation: its result goes by mail. */
const UNAWAITED = { kind: 'sub' } as const;

/** A team that is to go on needs somebody to do so. */
export async function recallMembers(tx: Records, teamId: string): Promise<void> {
  if (!(await tx.members.count({ teamId, stopped: false }))) await tx.members.updateAll({ teamId }, { stopped: false });
}

/** Puts a task that has ended back on its team's list, with those that did not run because of it. */
export async function giveBackToTeam(tx: Records, task: Task): Promise<void> {
  const team = await tx.teams.get(task.teamId ?? '');
  if (team.status === 'ended') {
    if (await tx.teams.count({ leadId: team.leadId, status: LIVE_TEAM }))
      throw new CadreError('conflict', 'Its lead has another team by now. Write to the lead instead.');
    await tx.teams.update(team.id, { status: 'running', leadWarned: false });
  }
  // Its member begins the task again in a new run, so the failure is over.
  await tx.runs.updateAll(
    { conversationId: task.conversationId ?? '', requestId: task.requestId, status: 'failed' },
    { status: 'interrupted', error: null },
  );
  await recallMembers(tx, team.id);
  const again = new Set([task.id]);
  const unbegun = await tx.tasks.all({ teamId: team.id, status: 'cancelled', conversationId: null });
  for (const id of again) for (const other of unbegun) if (other.dependsOn.includes(id)) again.add(other.id);
  const members = (await tx.members.all({ teamId: team.id, stopped: false })).map(({ name }) => name);
  for (const { id, member } of await tx.tasks.all({ id: [...again] }))
    await tx.tasks.update(id, {
      status: 'pending',
      result: null,
      blocked: null,
      isInterrupted: false,
      member: members.includes(member ?? '') ? member : null,
    });
}

async function goOn(tx: Records, run: Run, { title }: Request): Promise<void> {
  const { id, conversationId, requestId, startedAt, error } = run;
  const address = { conversationId, requestId };
  const isLatest = (await tx.runs.last({ conversationId }))?.id === id;
  const [last] = await tx.journal.entries(conversationId, 1);
  const isUntouched = isLatest && (!last || last.runId === id || last.at <= startedAt);
  const isAwaiting = !isUntouched && (await stopWaiting(tx, address));
  const word = { source: 'notice', from: THE_USER, text: `Go on from where you stopped with: ${title}` } as const;
  if (isAwaiting || !isLatest) {
    await tx.runs.update(id, { status: 'interrupted', error: null });
    if (!isAwaiting) await post(tx, address, word);
    return;
  }
  // With nothing new to read, these would end the same way at once.
  const isCornered =
    ['max-turns', 'repeated-failure'].includes(error?.code ?? '') ||
    (last?.entry.kind === 'reply' && last.entry.stop === 'refused');
  if (!isUntouched || isCornered)
    await tx.journal.append('entry', { ...address, runId: id }, { kind: 'message', ...word });
  await tx.runs.update(id, { status: 'running', error: null, endedAt: null });
}

/** For a conversation that has moved on from its calls. True if their specialists are at work, and will wake it. */
async function stopWaiting(tx: Records, { conversationId: parentId, requestId }: Address): Promise<boolean> {
  const atWork: string[] = [];
  for (const { id } of await tx.conversations.all({ parentId, requestId, kind: 'specialist' }))
    if (await isUnderWay(tx, { conversationId: id, requestId })) atWork.push(id);
  await tx.conversations.updateAll({ id: atWork }, UNAWAITED);
  return atWork.length > 0;
}
