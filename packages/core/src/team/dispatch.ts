import type { Member, Task, Team } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { hasEditsUnderWay } from '../changes/change.ts';
import { raise } from '../requests/approvals.ts';
import { busyWith, type Letter, post, queueJob } from '../requests/mail.ts';
import { OPEN_RUN, OPEN_TASK } from '../requests/states.ts';
import { describeTasks } from './describe.ts';
import type { TaskGraph } from './graph.ts';
import { describeResults, graphOf, handOver } from './tasks.ts';

const PLAN_FIRST =
  'Your writing tools are refused until the lead approves your plan. Read what you need, then call submit_plan.';

export function tellLead(tx: Records, { leadId, requestId }: Team, letter: Letter): Promise<void> {
  return post(tx, { conversationId: leadId, requestId }, letter);
}

/** Gives each idle member a ready task, its own before anyone's. True if any began. */
async function dispatch(tx: Records, ready: Task[], graph: TaskGraph, idle: Member[]): Promise<boolean> {
  const left = new Set<Task>();
  // A task may build on what its assigner has just written.
  for (const task of idle.length > 0 ? ready : []) if (!(await hasEditsUnderWay(tx, task.assignerId))) left.add(task);
  const due = left.size;
  for (const member of idle) {
    const { conversationId, name } = member;
    const task =
      [...left].find((candidate) => candidate.member === name) ?? [...left].find((candidate) => !candidate.member);
    if (!task) continue;
    left.delete(task);
    const { agentId } = await tx.conversations.get(conversationId);
    await handOver(
      tx,
      task,
      graph,
      { conversationId, agentId, member: name },
      member.plan === 'required' ? { plan: PLAN_FIRST } : {},
    );
  }
  return left.size < due;
}

export async function endTeam(tx: Records, team: Team, unfinished: Pick<Task, 'status' | 'result'>): Promise<void> {
  await tx.tasks.updateAll({ teamId: team.id, status: OPEN_TASK }, unfinished);
  await tx.teams.update(team.id, { status: 'ended' });
  const results = describeResults(await tx.tasks.all({ teamId: team.id }));
  await tellLead(tx, team, {
    source: 'result',
    from: 'the team',
    text: `The team has ended. Report to the user.\n\n${results}`,
  });
}

async function markMoving(tx: Records, team: Team, hasProgressed: boolean): Promise<void> {
  const leadWarned = team.leadWarned && !hasProgressed;
  if (team.status === 'running' && leadWarned === team.leadWarned) return;
  await tx.teams.update(team.id, { status: 'running', leadWarned });
  await tx.approvals.updateAll(
    { conversationId: team.leadId, key: team.id, status: 'pending' },
    { status: 'withdrawn' },
  );
}

/** A team never hangs in silence: the lead is woken once, and then the user is asked. */
async function reportStall(tx: Records, team: Team, open: Task[], members: Member[]): Promise<void> {
  const planners = members
    .filter(({ plan }) => plan === 'submitted')
    .map(({ name }) => `\n${name} waits for a verdict on its plan.`);
  const detail = describeTasks(open) + planners.join('');
  if (!team.leadWarned) {
    await tx.teams.update(team.id, { leadWarned: true });
    const text = `Nothing in the team can move, and these tasks are open:\n${detail}\nUse send_message, review_plan, add_member or stop_member. If you cannot get it going, say why, and the user is asked.`;
    return tellLead(tx, team, { source: 'notice', text });
  }
  if (team.status === 'stalled') return;
  await tx.teams.update(team.id, { status: 'stalled' });
  const lead = { conversation: await tx.conversations.get(team.leadId), requestId: team.requestId };
  await raise(tx, lead, team.id, { kind: 'stalled-team', teamId: team.id, detail });
}

/** Whether anything in the request is at work, other than members who wait for a verdict. */
async function isAnythingMoving(tx: Records, { requestId }: Team, members: Member[]): Promise<boolean> {
  const waiting = members.filter(({ plan }) => plan === 'submitted').map(({ conversationId }) => conversationId);
  const active = [
    ...(await tx.runs.all({ requestId, status: OPEN_RUN })),
    ...(await tx.inbox.all({ requestId, state: 'waking' })),
  ];
  return active.some(({ conversationId }) => !waiting.includes(conversationId));
}

export async function advanceTeam(tx: Records, team: Team): Promise<void> {
  if (team.status === 'replanning') return;
  const tasks = await tx.tasks.all({ teamId: team.id });
  const members = await tx.members.all({ teamId: team.id });
  const graph = await graphOf(tx, tasks);
  const begun = tasks.filter(({ phase }) => phase <= team.phase);
  const open = begun.filter((task) => graph.isOpen(task));
  const busy = await busyWith(tx, [team.leadId, ...members.map(({ conversationId }) => conversationId)]);

  if (open.length === 0 && team.phase + 1 < team.phases.length) {
    await markMoving(tx, team, true);
    await tx.teams.update(team.id, { status: 'replanning' });
    await queueJob(tx, { conversationId: team.leadId, requestId: team.requestId }, { kind: 'replan', teamId: team.id });
    return;
  }
  if (open.length === 0) {
    await markMoving(tx, team, true);
    if (busy.size === 0)
      await endTeam(tx, team, {
        status: 'cancelled',
        result: 'It did not run, because a task that it depends on failed.',
      });
    return;
  }

  const occupied = new Set(
    open.filter(({ status }) => status === 'in_progress').map(({ conversationId }) => conversationId),
  );
  const idle = members.filter(
    ({ conversationId, stopped }) => !stopped && !busy.has(conversationId) && !occupied.has(conversationId),
  );
  const hasProgressed = await dispatch(tx, graph.readyAmong(open), graph, idle);
  if (hasProgressed || busy.has(team.leadId) || (await isAnythingMoving(tx, team, members)))
    await markMoving(tx, team, hasProgressed);
  else await reportStall(tx, team, open, members);
}
