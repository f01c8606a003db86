import { CadreError, type Change, type GateResult, type Work } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { onAnyBranch, type Piece, type Verdict } from '@cadre/workspace';
import { listed } from '../../base/text.ts';
import type { Actor } from '../../requests/actor.ts';
import { leaveNote } from '../../requests/mail.ts';
import { commitTerms } from '../commit-message.ts';
import { gateOf } from '../gate.ts';
import type { Targets } from '../targets.ts';
import { conflictReason, gateOutput, redReason } from '../wording.ts';

export function workOf({ work, progress, status, reason }: Change): Work {
  if (progress && status === 'held')
    throw new CadreError('conflict', `This work is still in its worktree. Retry it. ${reason ?? ''}`);
  if (!work)
    throw new CadreError('conflict', 'No snapshot of this work exists: an earlier Cadre kept none outside git.');
  return work;
}

/** Its writer and the lead learn what the user did with it, when they next run. */
export async function tellOthers(
  tx: Records,
  { conversationId: writerId, requestId, title, files }: Change,
  deed: string,
): Promise<void> {
  const { rootId } = await tx.conversations.get(writerId);
  const text = `The user ${deed} the work on "${title}" (${listed(files, 10)}).`;
  for (const conversationId of new Set([rootId, writerId]))
    await leaveNote(tx, { conversationId, requestId }, { source: 'notice', text });
}

export function refusalIn(verdict: Exclude<Verdict, { kind: 'landed' | 'green' }>): {
  reason: string;
  gate: GateResult | null;
  cure: string;
} {
  if (verdict.kind === 'conflict')
    return {
      reason: conflictReason(verdict.merged),
      gate: null,
      cure: 'Retry it, and its writer resolves them.',
    };
  const { gate = null } = verdict;
  const reason = verdict.kind === 'red' ? redReason(verdict.gate, verdict.baseline) : verdict.reason;
  return { reason, gate, cure: gate ? `Retry it, or land it without the gate.\n\n${gateOutput(gate, 2000)}` : '' };
}

/** Puts work through its target's queue for the user, with no writer. */
export async function submitForUser(
  job: Actor,
  targets: Targets,
  change: Change,
  { skipGate, verifyOnly }: { skipGate?: boolean; verifyOnly?: boolean } = {},
): Promise<Verdict> {
  const { seat, signal } = job;
  const { id, requestId, branch, head, status, gate, merges } = change;
  const work = workOf(change);
  const piece: Piece = {
    id,
    group: requestId,
    work,
    signal,
    verifyOnly,
    isUsers: true,
    // What a merge brings has been committed by people, or has passed the gate as it was.
    mayRedefine: status === 'undone' || gate?.redefined !== undefined || (merges !== null && status === 'verifying'),
    gate: skipGate ? undefined : gateOf(job, targets),
    ...(branch ? commitTerms(job, targets, change, work) : { position: onAnyBranch(head) }),
  };
  return seat.wait(targets.outermost(branch).queue.submit(piece, await targets.repository.changedFiles(work)));
}
