import type { Attempts, Conversation } from '@cadre/protocol';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { openThreads } from '../api/threads.ts';
import { inTurn } from '../lib/in-turn.ts';
import { branchOptions, type Target } from '../target/target.ts';
import { draftOf, returnToDraft, takeDraft } from './draft.ts';

/** A conversation's target is fixed when it is made, so an empty chat gives way to its like on the branch. */
async function replaceOnBranch(shown: Conversation, task: string, target: Target): Promise<string> {
  // As it is once the last choice of a model or a mode has been saved.
  const empty = await inTurn(shown.id, async () => openThreads.get(shown.id)?.state.get().conversation ?? shown);
  const { agentId, project: cwd, mode, delegate, pickedModel: model, pickedEffort: effort, title } = empty;
  const body = { agentId, cwd, mode, delegate, model, effort, title, ...(await branchOptions(cwd, task, target)) };
  const { id } = await call('POST /conversations', { body });
  returnToDraft(id, takeDraft(empty.id));
  navigate(`/c/${id}`, { replace: true });
  return id;
}

/** What holds for one message only. */
export interface Terms {
  skipGate: boolean;
  attempts: Attempts | undefined;
}

/** Empties the draft at once, so that writing can go on, and puts it back if the message was not stored. */
export async function sendDraft(conversation: Conversation, target: Target, terms: Terms): Promise<void> {
  let { id } = conversation;
  const { planFirst } = draftOf(id);
  const unsent = takeDraft(id);
  const options = { ...terms, plan: planFirst.get() === 'on', pr: target.isBranch && target.pr };
  planFirst.set('off');
  try {
    if (target.isBranch) id = await replaceOnBranch(conversation, unsent.text, target);
    const body = { ...unsent, text: unsent.text.trimEnd(), ...options };
    // After the message before it, and after the choice of a model or a mode.
    await inTurn(id, () => call('POST /conversations/:id/messages', { id, body }));
  } catch (error) {
    returnToDraft(id, unsent);
    if (options.plan) draftOf(id).planFirst.set('on');
    throw error;
  }
  if (target.isBranch) await call('DELETE /conversations/:id', { id: conversation.id });
}
