import * as z from 'zod';

export const CheckResult = z.object({
  name: z.string(),
  status: z.enum(['passed', 'failed', 'timed-out', 'denied', 'skipped']),
  output: z.string(),
  durationMs: z.number(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const GateResult = z.object({
  /** `denied`: the sandbox stopped a command. `setup-failed`: the gate could not be prepared. */
  status: z.enum(['green', 'red', 'denied', 'setup-failed']),
  checks: z.array(CheckResult),
});
export type GateResult = z.infer<typeof GateResult>;

/** A difference between two git trees. */
export const Work = z.object({
  base: z.string(),
  tree: z.string(),
  /** The files that a merge left conflicted, each with a fingerprint of the state that it was left in. */
  conflicts: z.record(z.string(), z.string()).optional(),
});
export type Work = z.infer<typeof Work>;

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
   * `reopened`: back with its writer. `review`: green, and waiting for the user.
   * `merged`: part of its parent's work, whose fate it shares.
   */
  status: z.enum(['verifying', 'reopened', 'review', 'landed', 'merged', 'held', 'discarded', 'undone']),
  files: z.array(z.string()),
  /** Null outside git, where there is no diff and no undo. */
  work: Work.nullable(),
  /** The branch or commit that was checked out when work in a worktree began. */
  head: z.string().nullable(),
  ref: z.string().nullable(),
  reason: z.string().nullable(),
  gate: GateResult.nullable(),
  /** How often it has failed the gate or a merge. */
  rounds: z.number(),
  /** Its writer failed or was stopped while it edited the checkout itself, where the edits stay. */
  unfinished: z.boolean(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Change = z.infer<typeof Change>;

export const ChangeAction = z.discriminatedUnion('action', [
  z.object({ action: z.literal('land'), skipGate: z.boolean().optional() }),
  z.object({ action: z.literal('retry'), comment: z.string().max(100_000).optional() }),
  z.object({ action: z.literal('discard') }),
  z.object({ action: z.literal('branch'), name: z.string().max(200).optional() }),
  z.object({ action: z.literal('undo') }),
]);
export type ChangeAction = z.infer<typeof ChangeAction>;
