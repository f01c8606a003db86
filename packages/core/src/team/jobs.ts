import { CadreError, messageOf, type Phase, type Task } from '@cadre/protocol';
import { type Actor, addressOf, type Commit } from '../requests/actor.ts';
import { leaveNote } from '../requests/mail.ts';
import { memberNames } from '../team/describe.ts';
import { replanTeam } from '../team/planner.ts';
import { proposeTeam, tasksFor } from '../team/proposal.ts';
import { replacePlannedTasks } from '../team/replace-tasks.ts';
import type { Kit } from '../tools/tool.ts';

/** `/team`: the proposal with no model call for the lead, which reads what came of it when it next runs. */
export async function proposeForUser(lead: Kit, goal: string): Promise<Commit> {
  const { objection } = await lead.hooks.screen(`/team ${goal}`);
  if (objection) throw new CadreError('hook-blocked', objection);
  const start = await proposeTeam(lead, { key: lead.actor.id, goal });
  return async (tx) => {
    const text = await start(tx);
    await leaveNote(tx, addressOf(lead.actor), { source: 'notice', text });
    return text;
  };
}

/** Between two phases. With no valid answer the plan stands. */
export async function replan(job: Actor, equip: () => Promise<Kit>, teamId: string): Promise<Commit> {
  const { read } = job.store;
  const team = await read.teams.get(teamId);
  const next = team.phase + 1;
  const tasks = await read.tasks.all({ teamId });
  let phases: Phase[];
  let replacements: Task[];
  try {
    const lead = await equip();
    phases = await replanTeam(lead.background, team, await memberNames(read, teamId), tasks);
    replacements = await tasksFor(
      lead,
      team,
      phases,
      next,
      tasks.filter(({ phase }) => phase < next),
    );
  } catch (error) {
    job.signal.throwIfAborted();
    return async (tx) => {
      await tx.teams.update(teamId, { status: 'running', phase: next });
      return `The plan stands. ${messageOf(error)}`;
    };
  }
  return async (tx) => {
    const members = await memberNames(tx, teamId);
    // A member may have been stopped while the re-planner thought.
    const placed = replacements.map((task) => (members.includes(task.member ?? '') ? task : { ...task, member: null }));
    await replacePlannedTasks(tx, team, job.conversation.project, placed);
    const names = [...team.phases.slice(0, next), ...phases.map(({ name }) => name)];
    await tx.teams.update(teamId, { status: 'running', phases: names, phase: Math.min(next, names.length - 1) });
    return 'The remaining phases were planned again.';
  };
}
