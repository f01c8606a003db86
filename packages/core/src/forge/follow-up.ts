import type { Branch } from '@cadre/protocol';
import type { BranchTask, Records } from '@cadre/store';
import { addressOf, type Commit } from '../requests/actor.ts';
import { askUser } from '../requests/approvals.ts';
import { addConversation, addRequest } from '../requests/conversations.ts';
import { post, queueJob } from '../requests/mail.ts';
import { connect } from './connect.ts';
import { apply, type BranchJob, catchUp, handOverMerge, mergeBase, update } from './merge.ts';
import { publish } from './publish.ts';
import { tidy } from './upkeep.ts';

/** Acts on a pull request's news: brings the branch up to date, and wakes its conversation with what is left to do. */
async function followUp(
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

export async function doBranchTask(job: BranchJob, task: BranchTask): Promise<string | Commit> {
  switch (task.kind) {
    case 'publish':
      return publish(job, task);
    case 'follow-up':
      return followUp(job, task);
    case 'update':
      return update(job);
    case 'tidy':
      return tidy(job);
    case 'apply':
      return apply(job);
  }
}

/** Makes a request of a task. If the branch's conversation has been deleted, another takes its place. */
export async function queueBranchTask(
  tx: Records,
  branch: Branch,
  title: string,
  task: BranchTask,
): Promise<{ requestId: string; jobId: string }> {
  const last = await tx.conversations.get(branch.conversationId);
  const conversation = last.isDeleted
    ? await addConversation(tx, last, { kind: 'chat', agentId: last.agentId, branch: branch.name, title })
    : last;
  const { id: conversationId } = conversation;
  const { id: requestId } = await addRequest(tx, conversation, title);
  await tx.conversations.update(conversationId, { requestId, updatedAt: Date.now() });
  await tx.branches.update(branch.id, { conversationId, updatedAt: Date.now() });
  return {
    requestId,
    jobId: await queueJob(tx, { conversationId, requestId }, { kind: 'branch', branchId: branch.id, task }),
  };
}
