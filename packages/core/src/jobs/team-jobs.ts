import { AUTO_MODEL, CadreError, messageOf, type Phase, type Task } from '@cadre/protocol';
import { catalogueAt, modelOf } from '../binding/bind.ts';
import { requestedEffort } from '../binding/effort.ts';
import { referenceTo } from '../binding/model.ts';
import { requireAgent } from '../router/roster.ts';
import { addressOf } from '../run/active-run.ts';
import { leaveNote } from '../run/mail.ts';
import { screenPrompt } from '../safety/hooks.ts';
import { trustedSettings } from '../safety/trust.ts';
import type { Actor, Commit } from '../site/actor.ts';
import { memberNames } from '../team/describe.ts';
import { replanTeam } from '../team/planner.ts';
import { proposeTeam, tasksFor } from '../team/proposal.ts';
import { replacePlannedTasks } from '../team/replace-tasks.ts';
import { queueCapture } from './capture.ts';

/** `/team`: the proposal with no model call for the lead, which reads what came of it when it next runs. */
export async function proposeForUser(job: Actor, goal: string): Promise<Commit> {
  const { services, conversation } = job;
  const settings = await trustedSettings(job);
  const agent = requireAgent(settings, conversation.agentId);
  const choice =
    conversation.pickedModel === AUTO_MODEL
      ? undefined
      : await modelOf(catalogueAt(services, conversation), conversation, agent, null);
  const inheritance = {
    storedModel: choice ? referenceTo(choice.model) : null,
    inheritedEffort: requestedEffort(conversation, agent),
  };
  const lead = { ...job, settings };
  const { objection } = await screenPrompt(lead, `/team ${goal}`);
  if (objection) throw new CadreError('hook-blocked', objection);
  const start = await proposeTeam(lead, { key: job.id, goal, inheritance });
  return async (tx) => {
    const text = await start(tx);
    await leaveNote(tx, addressOf(job), { source: 'notice', text });
    await queueCapture(tx, { ...lead, told: [{ kind: 'message', source: 'user', text: goal }] });
    return text;
  };
}

/** Between two phases. With no valid answer the plan stands. */
export async function replan(job: Actor, teamId: string): Promise<Commit> {
  const { read } = job.services.store;
  const team = await read.teams.get(teamId);
  const next = team.phase + 1;
  const tasks = await read.tasks.all({ teamId });
  let phases: Phase[];
  let replacements: Task[];
  try {
    phases = await replanTeam(job, team, await memberNames(read, teamId), tasks);
    const lead = { ...job, settings: await trustedSettings(job) };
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
