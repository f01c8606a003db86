import * as z from 'zod';
import { Review } from './opinions.ts';

export const CheckResult = z.object({
  name: z.string(),
  /** Only release 0.1.0 stored `denied`. */
  status: z.enum(['passed', 'failed', 'timed-out', 'denied', 'skipped']),
  output: z.string(),
  /** What the output suggests that the sandbox denied. */
  hint: z.string().optional(),
  durationMs: z.number(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const GateResult = z.object({
  /** `setup-failed`: its dependencies could not be installed. `stopped`: it did not finish. */
  status: z.enum(['green', 'red', 'denied', 'setup-failed', 'stopped']),
  checks: z.array(CheckResult),
  /** The files in which the work changes the gate's definition, when the checks are those of the former one. */
  redefined: z.array(z.string()).optional(),
  /** The files in which green work changes the gate. It is green under the former definition too. */
  altered: z.array(z.string()).optional(),
});
export type GateResult = z.infer<typeof GateResult>;

/** The gate on a project as it is. It runs in the checkout only after it has failed in a worktree. */
export const GateTrial = z.object({ inWorktree: GateResult, inCheckout: GateResult.optional() });
export type GateTrial = z.infer<typeof GateTrial>;

/** A difference between two git trees. */
export const Work = z.object({
  base: z.string(),
  tree: z.string(),
  /** The files that a merge left conflicted, each with a fingerprint of the state that it was left in. */
  conflicts: z.record(z.string(), z.string()).optional(),
});
export type Work = z.infer<typeof Work>;

/** What a writer's worktree holds of a change that is under way. */
export const Progress = z.object({
  /** The tree that its edits are measured against. */
  base: z.string(),
  conflicts: z.record(z.string(), z.string()),
  /** The tree that the worktree must be set to before the writer goes on. */
  resetTo: z.string().nullable(),
  /** The paths that file tools wrote, which count even where git ignores them. */
  written: z.array(z.string()),
  /** It is held work that its writer has only looked at so far. */
  isOnlyRead: z.boolean().optional(),
  /** A command has run that may have put files back as they were committed. */
  mayHaveReverted: z.boolean().optional(),
});
export type Progress = z.infer<typeof Progress>;

/** One writer's piece of work. */
export const Change = z.object({
  id: z.string(),
  requestId: z.string(),
  conversationId: z.string(),
  /** The run that last worked on it. */
  runId: z.string(),
  taskId: z.string().nullable(),
  agent: z.string(),
  title: z.string(),
  project: z.string(),
  /**
   * `open`: being written. `reopened`: back with its writer. `review`: green, and waiting for the user.
   * `merged`: part of its parent's work, whose fate it shares. `alternative`: an attempt that was not chosen.
   */
  status: z.enum([
    'open',
    'verifying',
    'reopened',
    'review',
    'landed',
    'merged',
    'held',
    'alternative',
    'discarded',
    'undone',
  ]),
  files: z.array(z.string()),
  /** Null until its writer has first finished. Of landed work, exactly what the landing changed. */
  work: Work.nullable(),
  /** Null unless it is in a worktree. */
  progress: Progress.nullable(),
  /** The branch or commit that was checked out when it began or landed, and the merge or rebase under way there. */
  head: z.string().nullable(),
  /** The branch that it is for, or null for the checkout. */
  branch: z.string().nullable(),
  /** The commit that holds it, on that branch or in the checkout. */
  commit: z.string().nullable(),
  /** The commit whose work it brings in: of a branch's base, or of a branch that is applied to the checkout. */
  merges: z.string().nullable(),
  ref: z.string().nullable(),
  reason: z.string().nullable(),
  gate: GateResult.nullable(),
  /** Oldest first. */
  reviews: z.array(Review),
  /** Whom it waits for, while it is `verifying` and has passed the gate. */
  awaits: z.enum(['rivals', 'reviewers']).nullable(),
  /** Set if it is one of several attempts. Landing it then takes the place of its rival. */
  contestId: z.string().nullable(),
  /** How often it has failed the gate, a merge or a reviewer. */
  rounds: z.number(),
  /** What the user should know beside the diff: tests that it deletes or skips, and files that stay behind. */
  notes: z.array(z.string()),
  /** The files whose uncommitted edits it throws away, because a command put them back to HEAD or deleted them. */
  discards: z.array(z.string()),
  /** What the user is having done to it. Nothing else can be until that has ended. */
  order: z.enum(['land', 'retry', 'discard', 'branch', 'commit', 'undo']).nullable(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Change = z.infer<typeof Change>;

/** With all other work of its request that is as far along. */
const wholeRequest = z.boolean().optional();

export const ChangeAction = z.discriminatedUnion('action', [
  z.object({ action: z.literal('land'), skipGate: z.boolean().optional() }),
  z.object({ action: z.literal('retry'), comment: z.string().max(100_000).optional() }),
  z.object({ action: z.literal('discard') }),
  z.object({ action: z.literal('branch'), name: z.string().max(200).optional(), wholeRequest }),
  z.object({ action: z.literal('commit'), message: z.string().max(100_000).optional(), wholeRequest }),
  z.object({ action: z.literal('undo') }),
]);
export type ChangeAction = z.infer<typeof ChangeAction>;
