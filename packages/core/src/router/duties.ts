import type { Conversation, Message, Run } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Conclusion, Context } from '../agent/parts.ts';
import type { Delivered } from '../changes/delivery.ts';
import type { Concluding } from '../tools/hooks/ending-hooks.ts';
import { isStillAwaiting, outcomeOf } from './outcome.ts';

/** What sets one kind of conversation apart from the others. */
export interface Duties {
  /** Its part of the system prompt. */
  prompt: string;
  /** What its messages must tell it of its place. */
  context?(records: Records, conversation: Conversation): Promise<Context>;
  /** Acts on mail as it is read, and gives what the model should know of that. */
  onMail?(tx: Records, conversation: Conversation, mail: Message[]): Promise<Context>;
  /** The model has ended its reply. */
  onReplyEnd?(run: Concluding): Promise<void>;
  /** True to send it back to work. */
  beforeLanding?(run: Concluding): Promise<boolean>;
  afterLanding?(run: Concluding, delivered: Delivered): Promise<Conclusion>;
  /** Completes or fails what the run was for, and gives the news for the conversation that set it going. */
  report?(tx: Records, conversation: Conversation, run: Run): Promise<string | undefined>;
}

export const COLLEAGUE: Duties = { prompt: '' };

/** Whoever briefed it waits on a call, and reads its outcome from there. */
export const SPECIALIST: Duties = {
  prompt: `Your last reply goes to whoever gave you the brief: a short account of the result. \
You cannot ask them, so decide what you can, and state what you assumed.`,
};

export const SUB_CONVERSATION: Duties = {
  ...SPECIALIST,
  async report(tx, { id, title }, run) {
    // One that the user has written to answers the user.
    if ((await isStillAwaiting(tx, run)) || (await tx.requests.get(run.requestId)).conversationId === id)
      return undefined;
    const { text } = await outcomeOf(tx, await tx.runs.all({ conversationId: id, requestId: run.requestId }));
    return `The sub-conversation "${title}" has ended.\n${text}`;
  },
};
