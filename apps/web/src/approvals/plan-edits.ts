import type { Plan, PlannedMember, PlannedTask } from '@cadre/protocol';
import { independentOf } from '../work/dependencies.ts';

export function tasksOf(plan: Plan): PlannedTask[] {
  return plan.phases.flatMap(({ tasks }) => tasks);
}

function mapTasks(plan: Plan, change: (task: PlannedTask) => PlannedTask | []): Plan {
  const phases = plan.phases.map((phase) => ({ ...phase, tasks: phase.tasks.flatMap(change) }));
  return { ...plan, phases: phases.filter(({ tasks }) => tasks.length > 0) };
}

/** Replaces the task that has its id, or adds it to the last phase. */
export function withTask(plan: Plan, edited: PlannedTask): Plan {
  if (tasksOf(plan).some(({ id }) => id === edited.id))
    return mapTasks(plan, (task) => (task.id === edited.id ? edited : task));
  const last = plan.phases.at(-1);
  return {
    ...plan,
    phases: plan.phases.map((phase) => (phase === last ? { ...phase, tasks: [...phase.tasks, edited] } : phase)),
  };
}

export function withoutTask(plan: Plan, id: string): Plan {
  return mapTasks(plan, (task) =>
    task.id === id ? [] : { ...task, dependsOn: task.dependsOn?.filter((other) => other !== id) },
  );
}

/** Replaces or, with none, removes the member of that name. Its tasks follow it, or go to whoever is idle. */
export function withMember(plan: Plan, name: string, edited: PlannedMember | null): Plan {
  const position = plan.members.findIndex((member) => member.name === name);
  const members = plan.members.toSpliced(position < 0 ? plan.members.length : position, 1, ...(edited ? [edited] : []));
  const missing = plan.missing?.filter(({ agentId }) => members.some((member) => member.agentId === agentId));
  return mapTasks({ ...plan, members, missing }, (task) =>
    task.member === name ? { ...task, member: edited?.name } : task,
  );
}

/** Those of its own phase or an earlier one that do not wait for it. A new task is of the last phase. */
export function possibleDependencies({ phases }: Plan, { id }: PlannedTask): PlannedTask[] {
  const own = phases.findIndex(({ tasks }) => tasks.some((task) => task.id === id));
  const begun = own < 0 ? phases : phases.slice(0, own + 1);
  return independentOf(
    id,
    begun.flatMap(({ tasks }) => tasks),
  );
}

/** Mail and tasks go by name, whatever its case. */
export function objectionToName({ members }: Plan, member: PlannedMember, name: string): string | undefined {
  if (!name) return 'Give the member a name.';
  const taken = ['lead', '*', ...members.filter((other) => other.name !== member.name).map((other) => other.name)];
  const isTaken = taken.some((other) => other.toLowerCase() === name.toLowerCase());
  return isTaken ? `The name ${name} is taken. Pick another.` : undefined;
}
