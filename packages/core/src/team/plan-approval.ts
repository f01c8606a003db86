import { CadreError } from '@cadre/protocol';
import * as z from 'zod';
import { requireUnfrozen } from '../requests/budget.ts';
import { until } from '../requests/until.ts';
import { defineTool, text } from '../tools/tool.ts';
import { showPlan } from '../tools/user.ts';
import { tellLead } from './dispatch.ts';
import { requireLeadOf, requireMember, requireTeam } from './members.ts';

export const submitPlan = defineTool({
  name: 'submit_plan',
  description: 'When a plan is required: submit it and wait for the verdict.',
  args: () => ({ plan: text() }),
  needs: ['actor'],
  async run({ plan }, { actor }, call) {
    const { store, conversation, seat, signal, requestId } = actor;
    const { id, title } = conversation;
    if (conversation.kind !== 'member') return showPlan(actor, call.key, plan);
    if (!call.mark) {
      await call.begin(async (tx) => {
        const team = await requireTeam(tx, id);
        await tx.members.update(id, { plan: 'submitted', feedback: '' });
        const ask = `Judge this plan by the user's criteria and the team's goal, and answer with review_plan for ${title}.`;
        await tellLead(tx, team, {
          source: 'mail',
          from: title,
          conversationId: id,
          text: plan,
          context: { plan_request: ask },
        });
        return 'submitted';
      });
    }
    const judged = async (): Promise<string | false> => {
      const member = await store.read.members.get(id);
      const verdict =
        member.plan === 'approved' ? 'Approved. Carry it out.' : 'Rejected. Revise the plan and submit it again.';
      if (member.plan === 'submitted') await requireUnfrozen(store.read, requestId);
      return member.plan !== 'submitted' && `${verdict} ${member.feedback}`.trim();
    };
    return seat.wait(until(store, ['member', 'request'], judged, signal));
  },
});

export const reviewPlan = defineTool({
  name: 'review_plan',
  description: 'Approve the plan that a member submitted, or reject it with feedback.',
  args: () => ({ member: text(), approve: z.boolean(), feedback: z.string().optional() }),
  needs: ['actor'],
  run:
    async ({ member: name, approve, feedback = '' }, { actor }) =>
    async (tx) => {
      const member = await requireMember(tx, await requireLeadOf(tx, actor.conversation.id), name);
      if (member.plan !== 'submitted')
        throw new CadreError('invalid-input', `${member.name} has no plan that waits for a verdict.`);
      await tx.members.update(member.conversationId, { plan: approve ? 'approved' : 'required', feedback });
      return `${member.name} has your verdict.`;
    },
});
