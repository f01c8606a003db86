import type { Branch } from '@cadre/protocol';
import type { BranchTask, Records } from '@cadre/store';
import type { Commit } from '../requests/actor.ts';
import { addConversation, addRequest } from '../requests/conversations.ts';
import { queueJob } from '../requests/mail.ts';
import { followUp } from './follow-up.ts';
import { apply, type BranchJob, update } from './merge.ts';
import { publish } from './publish.ts';
import { tidy } from './upkeep.ts';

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
