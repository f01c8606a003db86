import { CadreError } from '@cadre/protocol';
import * as z from 'zod';
import { headline } from '../clip.ts';
import { busyWith, post } from '../run/mail.ts';
import { assignTask } from '../team/assign.ts';
import { requireApprovedPlan } from '../team/plan-approval.ts';
import { proposeTeam } from '../team/proposal.ts';
import { defineTool, text } from '../tools/tool.ts';
import { addChild, homeThread, inheritanceFrom, lineage, requireRoomBelow } from './conversations.ts';
import { agentId, nameOf, requireAgent } from './roster.ts';
import { runSpecialist } from './run-specialist.ts';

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
  async run(args, { run }) {
    await requireApprovedPlan(run);
    const { conversation, requestId } = run;
    const colleague = requireAgent(run.services.settingsAt(conversation), args.agentId, 'colleague');
    if (colleague.id === run.agent.id)
      throw new CadreError('invalid-input', 'That is you. Do the work, or pick another colleague.');
    return async (tx) => {
      const { id } = await homeThread(tx, conversation, colleague);
      const isProposing = (await tx.jobs.count({ conversationId: id, kind: 'propose', status: 'queued' })) > 0;
      const isAsking = (await tx.approvals.count({ rootId: id, status: 'pending' })) > 0;
      if (isProposing || isAsking || (await busyWith(tx, [id])).size > 0) {
        throw new CadreError(
          'conflict',
          `${colleague.id} is busy. Use assign_task to queue the work, or tell the user.`,
        );
      }
      const letter = { source: 'handoff', from: nameOf(run), conversationId: conversation.id } as const;
      await post(
        tx,
        { conversationId: id, requestId },
        { ...letter, text: args.summary, context: { reason: args.reason } },
      );
      return {
        text: JSON.stringify({ conversationId: id, status: `${colleague.name} has started` }),
        conversationId: id,
      };
    };
  },
});

const assign = defineTool({
  name: 'assign_task',
  description: `Put a card on the board and go on. It runs once the tasks in \`dependsOn\` have completed, and its result comes as a message. \
In a team, leave out \`agentId\` for the first idle member.`,
  args: () => ({
    title: text(),
    goalDescription: text(),
    agentId: agentId().optional(),
    dependsOn: z.array(z.string()).max(1000).optional(),
  }),
  keepsOrder: true,
  run: (args, { run }) => assignTask(run, { ...args, brief: args.goalDescription }),
});

const createSubConversation = defineTool({
  name: 'create_sub_conversation',
  description:
    'Start a side conversation, by default with a copy of yourself, and go on. Its result comes as a message.',
  args: () => ({ title: text(), goalDescription: text(), agentId: agentId().optional() }),
  async run(args, { run, id: parentCallId }) {
    const { conversation, requestId } = run;
    const agent = requireAgent(run.services.settingsAt(conversation), args.agentId ?? run.agent.id);
    return async (tx) => {
      requireRoomBelow(await lineage(tx, conversation));
      const fields = { kind: 'sub', agentId: agent.id, title: headline(args.title), parentCallId } as const;
      const { id } = await addChild(tx, conversation, requestId, { ...fields, ...inheritanceFrom(run) });
      await post(
        tx,
        { conversationId: id, requestId },
        { source: 'brief', from: nameOf(run), text: args.goalDescription },
      );
      return { text: JSON.stringify({ conversationId: id }), conversationId: id };
    };
  },
});

const propose = defineTool({
  name: 'propose_team',
  description:
    'Have a planner draw up a team and its tasks for the user to accept. You lead it, and hear from it by message.',
  args: () => ({
    goalDescription: text().describe('All that the planner needs; it sees nothing else'),
    complexity: z.enum(['simple', 'moderate', 'complex', 'epic']),
  }),
  run: ({ goalDescription, complexity }, { run, key }) =>
    proposeTeam(run, { key, goal: goalDescription, complexity, inheritance: inheritanceFrom(run) }),
});

export const ROUTER_TOOLS = [runSpecialist, handoff, assign, createSubConversation, propose];
