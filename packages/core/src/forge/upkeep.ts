import type { Request } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Targets } from '../changes/targets.ts';
import type { Actor, Commit } from '../requests/actor.ts';
import { branchOf, forgetBranch, takeBranch } from '../requests/branches.ts';
import { queueJob } from '../requests/mail.ts';
import type { BranchJob } from './merge.ts';
import { issueOf } from './occasions.ts';

/** For an automation's request whose work has ended. True if its branch is now to be looked at, which keeps it open. */
export async function queueTidying(tx: Records, { id: requestId, conversationId, halted }: Request): Promise<boolean> {
  if (halted === 'budget' || !(await tx.automationRuns.count({ requestId }))) return false;
  const last = await tx.jobs.last({ requestId, kind: 'branch' });
  const branch = await branchOf(tx, await tx.conversations.get(conversationId));
  if (!branch || (await tx.changes.count({ requestId, status: ['landed', 'held', 'alternative'] }))) return false;
  // Ids sort by age, and a branch that a resumed run has revived is looked at again.
  if (last?.input.kind === 'branch' && last.input.task.kind === 'tidy' && last.id > branch.id) return false;
  await queueJob(tx, { conversationId, requestId }, { kind: 'branch', branchId: branch.id, task: { kind: 'tidy' } });
  return true;
}

/** Removes a branch that has no commit of its own. */
export async function tidy({ branch: { id, name, base }, targets }: BranchJob): Promise<string | Commit> {
  const { branches } = targets.repository;
  const survey = await branches.survey(name, base);
  if (survey && (survey.commits.length > 0 || !(await branches.remove(name, survey.tip)))) return `${name} stays.`;
  return async (tx) => {
    await forgetBranch(tx, id);
    return `Nothing was changed, so ${name} has been removed.`;
  };
}

/** A conversation that goes on after its branch was removed or forgotten has it again. */
export async function reviveBranch({ store, conversation }: Actor, targets: Targets): Promise<void> {
  const { branch: name, rootId } = conversation;
  if (!name || (await branchOf(store.read, conversation))) return;
  const { branches } = targets.repository;
  const { base: meant, occasion = '' } = (await store.read.automationRuns.last({ conversationId: rootId })) ?? {};
  const opened = await branches.open(name, meant ? (await branches.tipsOf(meant))[0] : undefined);
  const fields = { base: meant ?? opened, issue: issueOf(occasion) };
  await store.write(async (tx) => takeBranch(tx, await tx.conversations.get(rootId), fields));
}
