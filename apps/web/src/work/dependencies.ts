import type { Task } from '@cadre/protocol';

/** The tasks that one may depend on without closing a circle. */
export function independentOf<Item extends { id: string; dependsOn?: string[] | null }>(
  id: string,
  tasks: Item[],
): Item[] {
  const behind = new Set([id]);
  for (const reached of behind) for (const task of tasks) if (task.dependsOn?.includes(reached)) behind.add(task.id);
  return tasks.filter((task) => !behind.has(task.id));
}

export function dependenciesOf<Item extends Task>({ dependsOn }: Task, tasks: Item[]): Item[] {
  return dependsOn.flatMap((id) => tasks.find((task) => task.id === id) ?? []);
}

/** All that must yet complete before it can start, the nearest first. */
export function awaitedBy<Item extends Task>(task: Item, tasks: Item[]): Item[] {
  const reached = new Set([task]);
  for (const next of reached) {
    if (next.status !== 'pending') continue;
    for (const other of dependenciesOf(next, tasks)) if (other.status !== 'completed') reached.add(other);
  }
  return [...reached].slice(1);
}
