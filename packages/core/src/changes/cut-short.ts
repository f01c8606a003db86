import type { Conversation } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { findCheckout } from '@cadre/workspace';
import { describeCutShort } from './wording.ts';

/** Tells of the work that a conversation's specialists had begun when the user stopped them, while that is held. */
export async function workCutShort(records: Records, { id, project, branch, checkout }: Conversation): Promise<string> {
  const accounts: string[] = [];
  for (const change of await records.changes.all({ project, branch, status: 'held' })) {
    const { kind, parentId } = await records.conversations.get(change.conversationId);
    if (kind !== 'specialist' || parentId !== id) continue;
    const isStopped = (await records.runs.get(change.runId)).status === 'interrupted';
    if (isStopped && change.updatedAt > (await records.journal.clearedAt(id)))
      accounts.push(describeCutShort(change, findCheckout(checkout) !== undefined));
  }
  return accounts.join('\n');
}
