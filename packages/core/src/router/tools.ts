import { CadreError, type Conversation } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import { headline } from '../base/text.ts';
import { hasEditsUnderWay } from '../changes/change.ts';
import { requireApprovedPlan } from '../requests/approvals.ts';
import { threadFor } from '../requests/branches.ts';
import { addChild, lineage, requireRoomBelow } from '../requests/conversations.ts';
import { busyWith, post } from '../requests/mail.ts';
import { agentId, nameOf, requireAgent } from '../requests/roster.ts';
import { defineTool, text } from '../tools/tool.ts';
import { submitReview } from './review.ts';
import { runSpecialist } from './run-specialist.ts';

async function warningFor(tx: Records, { id }: Conversation): Promise<string | undefined> {
  return (await hasEditsUnderWay(tx, id))
    ? 'They start without your edits, which land when you end your reply.'
    : undefined;
}

const handoff = defineTool({
  name: 'handoff_to_colleague',
  description:
    'Pass work to the colleague who owns it. They start at once in their own thread and answer the user there, not you.',
  args: () => ({
    agentId: agentId(),
    reason: z.string(),
    summary: text().describe('The goal and all that they need to know'),
  }),
  blanks: { agentId: '' },
  startsOthers: true,
  needs: ['actor'],
  async run(args, { actor }) {
    await requireApprovedPlan(actor);
    const { conversation, requestId } = actor;
    const colleague = requireAgent(actor.settings(), args.agentId, 'colleague');
    if (colleague.id === conversation.agentId)
      throw new CadreError('invalid-input', 'That is you. Do the work, or pick another colleague.');
    return async (tx) => {
      const { id } = await threadFor(tx, conversation, colleague);
      const isProposing = (await tx.jobs.count({ conversationId: id, kind: 'propose', status: 'queued' })) > 0;
      const isAsking = (await tx.approvals.count({ rootId: id, status: 'pending' })) > 0;
      if (isProposing || isAsking || (await busyWith(tx, [id])).size > 0) {
        throw new CadreError(
          'conflict',
          `${colleague.id} is busy. Use assign_task to queue the work, or tell the user.`,
        );
      }
      const letter = { source: 'handoff', from: nameOf(actor), conversationId: conversation.id } as const;
      await post(
        tx,
        { conversationId: id, requestId },
        { ...letter, text: args.summary, context: { reason: args.reason } },
      );
      return {
        text: JSON.stringify({
          conversationId: id,
          status: `${colleague.name} has started`,
          warning: await warningFor(tx, conversation),
        }),
        conversationId: id,
      };
    };
  },
});

const createSubConversation = defineTool({
  name: 'create_sub_conversation',
  description:
    'Start a side conversation, by default with a copy of yourself, and go on. Its result comes as a message.',
  args: () => ({ title: text(), goalDescription: text(), agentId: agentId().optional() }),
  startsOthers: true,
  needs: ['actor', 'inheritance'],
  async run(args, { actor, inheritance }, { id: parentCallId }) {
    const { conversation, requestId } = actor;
    const agent = requireAgent(actor.settings(), args.agentId ?? conversation.agentId);
    return async (tx) => {
      requireRoomBelow(await lineage(tx, conversation));
      const fields = { kind: 'sub', agentId: agent.id, title: headline(args.title), parentCallId } as const;
      const { id } = await addChild(tx, conversation, requestId, { ...fields, ...inheritance });
      await post(
        tx,
        { conversationId: id, requestId },
        { source: 'brief', from: nameOf(actor), text: args.goalDescription },
      );
      return {
        text: JSON.stringify({ conversationId: id, warning: await warningFor(tx, conversation) }),
        conversationId: id,
      };
    };
  },
});

export const ROUTER_TOOLS = [runSpecialist, handoff, createSubConversation, submitReview];
