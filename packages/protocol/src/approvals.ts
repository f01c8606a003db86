import * as z from 'zod';
import { Plan } from './teams.ts';

/** Something in a project's files that can start a command or replace an agent. */
export const TrustItem = z.object({ file: z.string(), what: z.string(), content: z.string() });
export type TrustItem = z.infer<typeof TrustItem>;

export const Question = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('tool'),
    tool: z.string(),
    /** The exact command, path, address or arguments. */
    detail: z.string(),
    why: z.string(),
    /** What "always for this project" would allow. */
    rule: z.string(),
  }),
  /** An agent's question. The answer's `text` goes back to it; `deny` leaves the matter to the agent. */
  z.object({ kind: z.literal('question'), question: z.string(), options: z.array(z.string()) }),
  /** Until it is approved, nobody in the request writes. `deny` sends it back, with the `reason`. */
  z.object({ kind: z.literal('plan'), plan: z.string() }),
  z.object({ kind: z.literal('trust'), fingerprint: z.string(), items: z.array(TrustItem) }),
  z.object({
    kind: z.literal('landing'),
    changeId: z.string(),
    files: z.array(z.string()),
    /** The files whose uncommitted edits it throws away. */
    discards: z.array(z.string()).optional(),
  }),
  /** Landed work has changed the project's dependencies. These would run in the checkout, unconfined. */
  z.object({ kind: z.literal('install'), commands: z.array(z.string()) }),
  z.object({
    kind: z.literal('team'),
    goal: z.string(),
    plan: Plan,
    /** What each member would run on, by name. */
    bindings: z.record(z.string(), z.object({ model: z.string().nullable(), effort: z.string().nullable() })),
    estimateUsd: z.number().nullable(),
  }),
  /** A push that changes CI's own files or publishes the user's commits, or one more repair of a pull request. */
  z.object({ kind: z.literal('forge'), act: z.enum(['push', 'repair']), branchId: z.string(), detail: z.string() }),
  /** Approving sets the open tasks going again; denying cancels them and ends the team. */
  z.object({ kind: z.literal('stalled-team'), teamId: z.string(), detail: z.string() }),
]);
export type Question = z.infer<typeof Question>;

export const Answer = z.object({
  decision: z.enum(['once', 'always', 'deny']),
  reason: z.string().max(100_000).optional(),
  /** The answer to a question, or a colleague's plan as the user edited it. */
  text: z.string().max(100_000).optional(),
  /** A team's plan as the user edited it. */
  plan: Plan.optional(),
  /** The user wrote to the conversation instead of answering. */
  byMessage: z.boolean().optional(),
});
export type Answer = z.infer<typeof Answer>;

export const Approval = z.object({
  id: z.string(),
  /** What asked, within the conversation, so that asking again finds the same approval. */
  key: z.string(),
  conversationId: z.string(),
  /** Where it is shown. */
  rootId: z.string(),
  requestId: z.string(),
  agent: z.string(),
  project: z.string(),
  question: Question,
  status: z.enum(['pending', 'answered', 'withdrawn']),
  answer: Answer.nullable(),
  createdAt: z.number(),
});
export type Approval = z.infer<typeof Approval>;
