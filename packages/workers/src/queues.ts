import * as z from 'zod';

/** All that the queue holds of a job. Its tree and command go only to the first worker that answers. */
export const Ticket = z.object({ server: z.string(), call: z.string() });
export type Ticket = z.infer<typeof Ticket>;

/** How a worker introduces itself. */
export const Label = z.object({ name: z.string(), version: z.string(), slots: z.int().positive() });
export type Label = z.infer<typeof Label>;

/** Any worker of that version takes from it. */
export function commonQueue(version: string): string {
  return `jobs-${version}`;
}

/** For the commands of the writers that this worker has. */
export function ownQueue(worker: string): string {
  return `worker-${worker}`;
}
