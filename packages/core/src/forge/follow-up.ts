import type { BranchTask } from '@cadre/store';
import { addressOf, type Commit } from '../requests/actor.ts';
import { askUser } from '../requests/approvals.ts';
import { post } from '../requests/mail.ts';
import { connect } from './connect.ts';
import { type BranchJob, catchUp, handOverMerge, mergeBase } from './merge.ts';

/** Acts on a pull request's news: brings the branch up to date, and wakes its conversation with what is left to do. */
export async function followUp(
  job: BranchJob,
  { text, hasConflict, question }: Extract<BranchTask, { kind: 'follow-up' }>,
): Promise<string | Commit> {
  const { id: branchId } = job.branch;
  if (question) {
    const { decision } = await askUser(job, job.id, { kind: 'forge', act: 'repair', branchId, detail: question });
    if (decision === 'deny') return 'It is left as it is.';
    await job.store.write((tx) => tx.branches.updateAll({ id: branchId }, { repairs: 1 }));
  }
  const { remote } = await connect(job.forges, job.targets.repository);
  const unfinished = (await catchUp(job, remote)).unfinished ?? (hasConflict ? await mergeBase(job) : undefined);
  if (!unfinished && !text) return 'It is up to date with its base.';
  return async (tx) => {
    await tx.requests.update(job.requestId, { publishes: 'answer' });
    if (unfinished) await handOverMerge(job, unfinished)(tx);
    if (text) await post(tx, addressOf(job), { source: 'forge', text });
    return `The news of ${job.branch.name} has gone to its conversation.`;
  };
}
