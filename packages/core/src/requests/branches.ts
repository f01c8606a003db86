import type { Agent, Branch, Conversation } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import { headline } from '../base/text.ts';
import { addConversation, homeThread } from './conversations.ts';

const LONGEST_SLUG = 40;

export async function branchOf(
  records: Records,
  { checkout, branch }: Pick<Conversation, 'checkout' | 'branch'>,
): Promise<Branch | undefined> {
  return branch ? records.branches.last({ checkout, name: branch }) : undefined;
}

/** From now on the forge's news of its branch goes to this conversation. */
export async function takeBranch(
  tx: Records,
  conversation: Conversation,
  fields: Pick<Branch, 'base'> & Partial<Branch>,
): Promise<Branch> {
  const { id: conversationId, project, checkout, branch: name } = conversation;
  const now = Date.now();
  const known = await branchOf(tx, conversation);
  if (known) return tx.branches.update(known.id, { ...fields, conversationId, updatedAt: now });
  return tx.branches.add({
    ...{ id: newId(), name: name ?? '', project, checkout, conversationId, createdAt: now, updatedAt: now },
    ...{ issue: null, pullRequest: null, problem: null, heard: [], repairs: 0 },
    ...fields,
  });
}

export async function forgetBranch(tx: Records, id: string): Promise<void> {
  // For its event, from which screens learn of it.
  await tx.branches.updateAll({ id }, { updatedAt: Date.now() });
  await tx.branches.remove({ id });
}

/** Where a colleague is handed work: its home thread, or a conversation on the same branch. */
export async function threadFor(tx: Records, from: Conversation, colleague: Agent): Promise<Conversation> {
  const { project, branch } = from;
  if (!branch) return homeThread(tx, from, colleague);
  const fields = { kind: 'chat', agentId: colleague.id, branch } as const;
  const known = await tx.conversations.last({ ...fields, project, isDeleted: false });
  return known ?? addConversation(tx, from, { ...fields, title: `${colleague.name} on ${branch}` });
}

export function branchNameFor(title: string): string {
  const words = headline(title)
    .toLowerCase()
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['task'];
  const slug = words.filter((_, index) => index === 0 || words.slice(0, index + 1).join('-').length <= LONGEST_SLUG);
  return `cadre/${slug.join('-').slice(0, LONGEST_SLUG).toWellFormed()}`;
}
