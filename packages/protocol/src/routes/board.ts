import * as z from 'zod';
import { Halt } from '../records.ts';
import { Task } from '../teams.ts';
import { done, inProject, type Route } from './route.ts';

export const boardRoutes = {
  'GET /tasks': {
    summary: "A project's board",
    query: inProject,
    response: z.object({ tasks: z.array(Task.extend({ halt: Halt.nullable() })) }),
  },
  'POST /tasks': {
    summary: 'Puts a card on the board; it runs once it has an agent and its dependencies have completed',
    body: inProject.extend({
      title: z.string().trim().min(1).max(200),
      brief: z.string().max(100_000),
      agentId: z.string().max(200).optional(),
      dependsOn: z.array(z.string()).max(100).optional(),
    }),
    status: 201,
    response: Task,
  },
  'PATCH /tasks/:id': {
    summary: 'Edits or assigns a card that is not at work, cancels a task, or puts an ended card back to pending',
    body: z.object({
      title: z.string().trim().min(1).max(200).optional(),
      brief: z.string().max(100_000).optional(),
      /** Null puts it back in the backlog. */
      agentId: z.string().max(200).nullish(),
      dependsOn: z.array(z.string()).max(100).optional(),
      status: z.enum(['pending', 'cancelled']).optional(),
    }),
    response: Task,
  },
  'DELETE /tasks/:id': {
    summary: 'Stops a card and takes it off the board; or a task of a team that has ended',
    response: done,
  },
} as const satisfies Record<string, Route>;
