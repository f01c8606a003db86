import * as z from 'zod';

export const Fact = z.object({
  id: z.string(),
  text: z.string(),
  scope: z.enum(['user', 'project', 'world']),
  /** Where a project fact is recalled. */
  project: z.string().nullable(),
  /** Who said it: the user, an agent in a brief, an import, or a member's whole brief. */
  source: z.enum(['user', 'agent', 'import', 'brief']),
  /** The run that it was captured from. */
  conversationId: z.string().nullable(),
  runId: z.string().nullable(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Fact = z.infer<typeof Fact>;
