import { type Agent, messageOf, Phase, Plan, PlannedTask, type Task, type Team } from '@cadre/protocol';
import * as z from 'zod';
import { clip } from '../base/text.ts';
import type { Background } from '../requests/background.ts';
import { describeRoster } from '../requests/roster.ts';
import type { Kit } from '../tools/tool.ts';
import { checkPhases, checkPlan, singleAgentPlan } from './plan.ts';
import { isPlanned } from './replace-tasks.ts';
import { describeResults } from './tasks.ts';

const OUTLINE_ROOM = 6000;
const INSTRUCTIONS_ROOM = 12_000;
const TASK_SHAPE = '{"id": "t1", "title": "", "brief": "", "member": "name", "dependsOn": []}';

const PLAN = `Job: plan
Plan a team of AI agents for the goal. Use the fewest members that cover it, from the roster; one agent may fill several seats under different names. \
For a role that nobody has, add a new agentId to "missing". Each member sees only the goal and its own briefs, so a brief names the files, \
the interfaces and what to report. Tasks run in parallel unless dependsOn says otherwise, and writers should own different files. \
Leave out "member" when anyone may take a task. Add a phase only where its work should be planned again after the earlier results. \
Set requirePlan for risky changes, or when the goal asks for it. Answer with JSON only:
{"reasoning": "", "members": [{"name": "", "agentId": "", "requirePlan": false}], "missing": [{"agentId": "", "role": ""}], \
"phases": [{"name": "", "tasks": [${TASK_SHAPE}]}]}`;

const REPLAN = `Job: replan
A team has finished a phase. In the light of its results, give all the phases that should still run: keep, change, add or drop tasks. \
Use the same members, and ids that no finished task has. An empty list ends the work. Answer with JSON only:
{"reasoning": "", "phases": [{"name": "", "tasks": [${TASK_SHAPE}]}]}`;

/** A user's own edit may leave a brief or a phase empty, but a model that does so has only copied the template. */
const words = z.string().trim().min(1);
const FilledPhase = Phase.extend({
  tasks: z
    .array(PlannedTask.extend({ title: words, brief: words }))
    .min(1)
    .max(1000),
});
const FilledPlan = Plan.extend({ phases: z.array(FilledPhase).min(1).max(100) });
const Replan = z.object({ reasoning: z.string().optional(), phases: z.array(FilledPhase).max(100) });

const hasTasks = (phase?: { tasks?: unknown[] }): boolean => Boolean(phase?.tasks?.length);

/** Models write ids as numbers, levels in capitals, and null or nothing for what they mean to leave out. */
function tidied(answer: unknown): unknown {
  return JSON.parse(JSON.stringify(answer), (key, value) => {
    if (key === 'effort' && typeof value === 'string') return value.trim().toLowerCase() || undefined;
    if (key === 'phases' && Array.isArray(value) && value.some(hasTasks)) return value.filter(hasTasks);
    if (value === null || (key === 'member' && value === '')) return undefined;
    return typeof value === 'number' ? String(value) : value;
  });
}

/** A re-planner may repeat the tasks that have ended, which are dropped, or count from the start again. */
function withNewIds(phases: Phase[], ended: Task[]): Phase[] {
  const isRepeat = ({ id, title, brief }: PlannedTask): boolean =>
    ended.some(
      (task) => task.label === id && task.title === title && task.brief === brief && task.status === 'completed',
    );
  const fresh = phases.map((phase) => ({ ...phase, tasks: phase.tasks.filter((task) => !isRepeat(task)) }));
  const reused = fresh
    .flatMap(({ tasks }) => tasks.map(({ id }) => id))
    .filter((id) => ended.some(({ label }) => label === id));
  const renamed = (id: string): string => (reused.includes(id) ? `${id}-${ended.length}` : id);
  const rename = (task: PlannedTask): PlannedTask => ({
    ...task,
    id: renamed(task.id),
    dependsOn: task.dependsOn?.map((id) => (id === task.id ? id : renamed(id))),
  });
  return fresh.map((phase) => ({ ...phase, tasks: phase.tasks.map(rename) }));
}

/** Never fails: without a valid plan, one agent gets the goal. */
export async function planTeam(
  { actor, background, workspace, settings }: Pick<Kit, 'actor' | 'background' | 'workspace' | 'settings'>,
  agents: Agent[],
  goal: string,
  complexity: string | undefined,
): Promise<Plan> {
  const input = [
    `Goal: ${goal}`,
    complexity && `Complexity: ${complexity}`,
    describeRoster(agents),
    `The project's files:\n${await workspace.checkoutFiles().outline(OUTLINE_ROOM)}`,
    settings.instructions && `The project's instructions:\n${clip(settings.instructions, INSTRUCTIONS_ROOM)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
  try {
    const answer = await background.askForJson({
      isVital: true,
      system: PLAN,
      input,
      jsonSchema: z.toJSONSchema(FilledPlan, { io: 'input' }),
    });
    const { data, error } = FilledPlan.safeParse(tidied(answer));
    return data ? checkPlan(data, agents) : singleAgentPlan(goal, agents, z.prettifyError(error));
  } catch (error) {
    actor.signal.throwIfAborted();
    return singleAgentPlan(goal, agents, messageOf(error));
  }
}

/** The phases that replace those not yet begun. Throws when there is no valid answer. */
export async function replanTeam(
  background: Background,
  team: Team,
  members: string[],
  tasks: Task[],
): Promise<Phase[]> {
  const labels = new Map(tasks.map(({ id, label }) => [id, label]));
  const ended = tasks.filter(({ phase }) => phase <= team.phase);
  const planned = ({ label, title, brief, member, dependsOn }: Task): object => ({
    id: label,
    title,
    brief,
    member,
    dependsOn: dependsOn.map((id) => labels.get(id)),
  });
  const remaining = team.phases
    .map((name, index) => ({
      name,
      tasks: tasks.filter((task) => task.phase === index && isPlanned(task)).map(planned),
    }))
    .slice(team.phase + 1);
  const input = `Goal: ${team.goal}\n\nMembers: ${members.join(', ')}\n\nResults so far:\n${describeResults(ended)}\n\nPlanned next:\n${JSON.stringify(remaining)}`;
  const { phases } = Replan.parse(
    tidied(await background.askForJson({ system: REPLAN, input, jsonSchema: z.toJSONSchema(Replan), isVital: true })),
  );
  return checkPhases(
    withNewIds(phases, ended),
    members,
    ended.map(({ label }) => label),
  ).filter((phase) => phase.tasks.length > 0);
}
