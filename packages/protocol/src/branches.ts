import * as z from 'zod';

/** A pull request as it was when its forge last answered. */
export const PullRequest = z.object({
  number: z.number(),
  url: z.string(),
  state: z.enum(['open', 'merged', 'closed']),
  isDraft: z.boolean(),
  /** Its head commit, and the checks on that. */
  head: z.string(),
  checks: z.array(
    z.object({ name: z.string(), state: z.enum(['pending', 'passed', 'failed']), url: z.string().nullable() }),
  ),
  /** By the latest verdict of each reviewer with write access. */
  review: z.enum(['none', 'approved', 'changes-requested']),
  hasConflict: z.boolean(),
});
export type PullRequest = z.infer<typeof PullRequest>;

/** A git branch that is the target of conversations. */
export const Branch = z.object({
  id: z.string(),
  name: z.string(),
  project: z.string(),
  checkout: z.string(),
  /** The branch that it is meant for, or else the commit that it began on. */
  base: z.string(),
  /** The conversation that last worked on it, which the forge's news wakes. */
  conversationId: z.string(),
  /** The issue that its pull request closes. */
  issue: z.number().nullable(),
  pullRequest: PullRequest.nullable(),
  /** Why the last look at its pull request failed. */
  problem: z.string().nullable(),
  /** What its conversation has been woken for, so that nothing wakes it twice. */
  heard: z.array(z.string()),
  /** How often it has been repaired since a person last said something. */
  repairs: z.number(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Branch = z.infer<typeof Branch>;

export const BranchSummary = Branch.omit({ heard: true }).extend({
  /** That of its conversation. */
  title: z.string(),
  state: z.enum(['idle', 'running', 'needs_approval']),
  /** Of its latest work. `unchecked`: it landed with no gate. */
  gate: z.enum(['none', 'running', 'green', 'unchecked', 'held']),
});
export type BranchSummary = z.infer<typeof BranchSummary>;

export const PullRequestText = z.object({
  title: z.string().trim().max(250).optional(),
  body: z.string().max(50_000).optional(),
  draft: z.boolean().optional(),
});
export type PullRequestText = z.infer<typeof PullRequestText>;

export const BranchAction = z.discriminatedUnion('action', [
  /** Pushes it, and opens a pull request unless one is open. */
  PullRequestText.extend({ action: z.literal('pull-request') }),
  z.object({ action: z.literal('update') }),
  z.object({ action: z.literal('apply') }),
]);
export type BranchAction = z.infer<typeof BranchAction>;

/** A comment on a line of a diff. */
export const LineComment = z.object({
  path: z.string().max(4096),
  /** In the new file, or in the old one for a line that was removed. */
  line: z.int().positive(),
  isRemoved: z.boolean().optional(),
  /** The line itself. */
  quote: z.string().max(10_000),
  text: z.string().trim().min(1).max(100_000),
});
export type LineComment = z.infer<typeof LineComment>;
