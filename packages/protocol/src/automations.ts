import * as z from 'zod';

/** One run of an automation: a new conversation on a branch of its own. */
export const AutomationRun = z.object({
  id: z.string(),
  automation: z.string(),
  /** What it is for, which has no second run: `slot TIME`, `issue N` or `manual ID`. */
  occasion: z.string(),
  /** Null if it could not start, which `problem` explains. */
  conversationId: z.string().nullable(),
  requestId: z.string().nullable(),
  problem: z.string().nullable(),
  /** What its branch began on. */
  base: z.string().nullable(),
  startedAt: z.number(),
});
export type AutomationRun = z.infer<typeof AutomationRun>;
