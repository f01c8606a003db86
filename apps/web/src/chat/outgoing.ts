import type { Attempts } from '@cadre/protocol';
import { attemptsKeyOf } from '../attempts/wanted.ts';
import { forgetKept, keep, readKept } from '../lib/kept.ts';
import { draftOf, type Outgoing, returnToDraft, takeDraft } from './draft.ts';

function wantedAttempts(draftId: string): Attempts | undefined {
  return readKept<Attempts | undefined>(attemptsKeyOf(draftId), undefined);
}

/** Empties the composer at once, so that writing can go on. The message is kept until `dropOutgoing` or `recallOutgoing`. */
export function takeOutgoing(draftId: string): Outgoing {
  const { planFirst, skipGate, outgoing } = draftOf(draftId);
  const terms = { plan: planFirst.get() === 'on', skipGate: skipGate.get(), attempts: wantedAttempts(draftId) };
  const message = { ...takeDraft(draftId), ...terms };
  planFirst.set('off');
  skipGate.set(false);
  forgetKept(attemptsKeyOf(draftId));
  outgoing.set([...outgoing.get(), message]);
  return message;
}

export function dropOutgoing(draftId: string, ...messages: Outgoing[]): void {
  const { outgoing } = draftOf(draftId);
  outgoing.set(outgoing.get().filter((message) => !messages.includes(message)));
}

/** Hands all that is outgoing or being written to another conversation. */
export function moveDraft(fromId: string, toId: string): void {
  draftOf(toId).outgoing.set(draftOf(fromId).outgoing.get());
  draftOf(fromId).outgoing.set([]);
  returnToDraft(toId, takeDraft(fromId));
}

function hasBegunAnother(draftId: string): boolean {
  const { text, attachments, skipGate } = draftOf(draftId);
  return text.get() !== '' || attachments.get().length > 0 || skipGate.get() || wantedAttempts(draftId) !== undefined;
}

/** Puts outgoing messages back in their order. A later message keeps its terms, but a wish for a plan is never lost. */
export function recallOutgoing(draftId: string, messages: Outgoing[] = draftOf(draftId).outgoing.get()): void {
  const { planFirst, skipGate } = draftOf(draftId);
  dropOutgoing(draftId, ...messages);
  for (const message of messages.toReversed()) {
    if (!hasBegunAnother(draftId)) {
      skipGate.set(message.skipGate);
      keep(attemptsKeyOf(draftId), message.attempts);
    }
    if (message.plan) planFirst.set('on');
    returnToDraft(draftId, message);
  }
}
