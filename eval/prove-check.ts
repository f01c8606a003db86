import { createProject } from './project.ts';
import type { Task } from './task.ts';

export interface Proof {
  /** Why the check refuses the untouched task. */
  untouched: string | undefined;
  /** Why the gate or the check refuses the reference solution. */
  solved: string | undefined;
}

/** Tries a task's check, with no model, before and after its reference solution. */
export async function proveCheck(task: Task, path: string, env: NodeJS.ProcessEnv): Promise<Proof> {
  const { checkout, faultIn } = await createProject(task, path, env);
  const untouched = await faultIn({ reply: 'Done.', commands: [] });
  const { parts, reply = 'Done.' } = task.solution;
  for (const part of parts) await checkout.apply(part);
  const commands = parts.flatMap(({ command }) => command ?? []);
  const solved = await checkout.run(task.gate).then(
    () => faultIn({ reply, commands }),
    (error: Error) => error.message,
  );
  return { untouched, solved };
}
