import type { Conversation } from '@cadre/protocol';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { openThreads } from '../api/threads.ts';
import { inTurn } from '../lib/in-turn.ts';
import { branchOptions, type Target } from '../target/target.ts';
import { dropOutgoing, moveDraft, recallOutgoing, takeOutgoing } from './outgoing.ts';

/** A message must neither overtake the one before it, nor run on a model or in a mode that the user has chosen to leave. */
function afterEarlierSaves<Result>(id: string, send: () => Promise<Result>): Promise<Result> {
  return inTurn(id, async (followsFailure) => {
    if (followsFailure) throw new Error('Your message was not sent, since what you did just before it failed.');
    return send();
  });
}

/** A conversation's target is fixed when it is made, so an empty chat gives way to its like on the branch. */
async function replaceOnBranch(shown: Conversation, task: string, target: Target): Promise<string> {
  const latest = openThreads.get(shown.id)?.state.get().conversation ?? shown;
  const { agentId, project: cwd, mode, delegate, pickedModel: model, pickedEffort: effort, title } = latest;
  const body = { agentId, cwd, mode, delegate, model, effort, title, ...(await branchOptions(cwd, task, target)) };
  const { id } = await call('POST /conversations', { body });
  moveDraft(shown.id, id);
  if (location.pathname.startsWith(`/c/${shown.id}`)) navigate(`/c/${id}`, { replace: true });
  return id;
}

/** If the message is not stored, it returns to the composer with those that wait behind it. */
export async function sendDraft(conversation: Conversation, target: Target): Promise<void> {
  let { id } = conversation;
  const message = takeOutgoing(id);
  const body = { ...message, text: message.text.trimEnd(), pr: target.isBranch && target.pr };
  try {
    if (target.isBranch) id = await afterEarlierSaves(id, () => replaceOnBranch(conversation, message.text, target));
    await afterEarlierSaves(id, () => call('POST /conversations/:id/messages', { id, body }));
  } catch (error) {
    recallOutgoing(id);
    throw error;
  }
  dropOutgoing(id, message);
  if (target.isBranch) await call('DELETE /conversations/:id', { id: conversation.id });
}
