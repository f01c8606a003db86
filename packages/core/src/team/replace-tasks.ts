import type { Task, Team } from '@cadre/protocol';
import type { Records } from '@cadre/store';

const DROPPED = { status: 'cancelled', result: 'The re-planner dropped it.' } as const;

/** A planner labels its tasks itself, so one that goes by its id was added by an agent. */
export const isPlanned = ({ id, label }: Task): boolean => label !== id;

/**
 * Puts new tasks in the place of those that the planner wrote for the phases after the team's present one.
 * Whatever else waits for one of the old tasks then waits for its namesake, or is doomed with it.
 */
export async function replacePlannedTasks(
  tx: Records,
  team: Team,
  project: string,
  replacements: Task[],
): Promise<void> {
  const pending = await tx.tasks.all({ project, status: 'pending' });
  const old = (await tx.tasks.all({ teamId: team.id })).filter((task) => task.phase > team.phase && isPlanned(task));
  const isOld = (id: string): boolean => old.some((task) => task.id === id);
  const dependants = pending.filter(({ id, dependsOn }) => !isOld(id) && dependsOn.some(isOld));
  const heirs = new Map(old.map(({ id, label }) => [id, replacements.find((task) => task.label === label)?.id]));

  for (const { id } of old) {
    const isMissed = !heirs.get(id) && dependants.some(({ dependsOn }) => dependsOn.includes(id));
    if (isMissed) await tx.tasks.update(id, { ...DROPPED, phase: team.phase, dependsOn: [] });
    else await tx.tasks.remove({ id });
  }
  for (const task of replacements) await tx.tasks.add(task);
  for (const { id, dependsOn } of dependants)
    await tx.tasks.update(id, { dependsOn: dependsOn.map((other) => heirs.get(other) ?? other) });
  await realignAddedTasks(tx, team);
}

/** An added task belongs to the last phase of those that it waits for. */
export function phaseAfter(team: Team, dependencies: Task[]): number {
  return Math.max(team.phase, ...dependencies.filter(({ teamId }) => teamId === team.id).map(({ phase }) => phase));
}

async function realignAddedTasks(tx: Records, team: Team): Promise<void> {
  const added = (await tx.tasks.all({ teamId: team.id, status: 'pending' })).filter((task) => !isPlanned(task));
  for (const { id, dependsOn } of added)
    await tx.tasks.update(id, { phase: phaseAfter(team, await tx.tasks.all({ id: dependsOn })) });
}
