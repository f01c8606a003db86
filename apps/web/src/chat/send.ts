import type { Attempts, Conversation } from '@cadre/protocol';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { branchOptions, type Target } from '../target/target.ts';
import { draftOf, returnToDraft, takeDraft } from './draft.ts';

/** A conversation's target is fixed when it is made, so an empty chat gives way to its like on the branch. */
async function replaceOnBranch(empty: Conversation, task: string, target: Target): Promise<string> {
  const { agentId, project: cwd, mode, delegate, pickedModel: model, pickedEffort: effort, title } = empty;
  const body = { agentId, cwd, mode, delegate, model, effort, title, ...(await branchOptions(cwd, task, target)) };
  const { id } = await call('POST /conversations', { body });
  returnToDraft(id, takeDraft(empty.id));
  navigate(`/c/${id}`, { replace: true });
  return id;
}

/** Empties the draft at once, so that writing can go on, and puts it back if the message was not stored. */
export async function sendDraft(
  conversation: Conversation,
  target: Target,
  terms: { skipGate: boolean; attempts: Attempts | undefined },
): Promise<void> {
  let { id } = conversation;
  const { planFirst } = draftOf(id);
  const unsent = takeDraft(id);
  const options = { ...terms, plan: planFirst.get() === 'on', pr: target.isBranch && target.pr };
  try {
    if (target.isBranch) id = await replaceOnBranch(conversation, unsent.text, target);
    await call('POST /conversations/:id/messages', {
      id,
      body: { ...unsent, text: unsent.text.trimEnd(), ...options },
    });
  } catch (error) {
    returnToDraft(id, unsent);
    throw error;
  }
  if (options.plan) planFirst.set('off');
  if (target.isBranch) await call('DELETE /conversations/:id', { id: conversation.id });
}
