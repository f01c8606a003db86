import type { Task } from '@cadre/protocol';

/** Answers what can run among a set of tasks. A dependency that is not in the set counts as unfinished. */
export class TaskGraph {
  readonly #tasks: Map<string, Task>;
  readonly #doomed = new Map<string, boolean>();
  readonly #chains = new Map<string, number>();
  readonly #dependants = new Map<string, Task[]>();

  constructor(tasks: Task[]) {
    this.#tasks = new Map(tasks.map((task) => [task.id, task]));
    for (const task of tasks) {
      for (const id of task.dependsOn) this.#dependants.set(id, [...(this.#dependants.get(id) ?? []), task]);
    }
  }

  dependenciesOf({ dependsOn }: Task): Task[] {
    return dependsOn.flatMap((id) => this.#tasks.get(id) ?? []);
  }

  isReady({ status, dependsOn }: Task): boolean {
    return status === 'pending' && dependsOn.every((id) => this.#tasks.get(id)?.status === 'completed');
  }

  /** It has failed, or waits for something that has. */
  isDoomed(task: Task): boolean {
    if (task.status !== 'pending') return task.status === 'failed' || task.status === 'cancelled';
    const doomed =
      this.#doomed.get(task.id) ?? this.dependenciesOf(task).some((dependency) => this.isDoomed(dependency));
    this.#doomed.set(task.id, doomed);
    return doomed;
  }

  /** It is under way or may yet run. */
  isOpen(task: Task): boolean {
    return task.status !== 'completed' && !this.isDoomed(task);
  }

  /** The ready tasks among these, those at the head of the longest chains first. */
  readyAmong(tasks: Task[]): Task[] {
    return tasks.filter((task) => this.isReady(task)).sort((a, b) => this.#chainFrom(b) - this.#chainFrom(a));
  }

  #chainFrom({ id }: Task): number {
    const length =
      this.#chains.get(id) ?? 1 + Math.max(0, ...(this.#dependants.get(id) ?? []).map((next) => this.#chainFrom(next)));
    this.#chains.set(id, length);
    return length;
  }
}
