import { CadreError } from '@cadre/protocol';
import * as z from 'zod';
import { lineage } from '../router/conversations.ts';
import type { ActiveRun } from '../run/active-run.ts';
import { requireUnfrozen } from '../safety/budget.ts';
import { until } from '../site/until.ts';
import { defineTool, text } from '../tools/tool.ts';
import { tellLead } from './dispatch.ts';
import { requireLeadOf, requireMember, requireTeam } from './members.ts';

/** Refuses a change while this conversation, or a member above it, has no approved plan. */
export async function requireApprovedPlan({ services, conversation }: ActiveRun): Promise<void> {
  if (!conversation.parentId) return;
  const { read } = services.store;
  const ids = (await lineage(read, conversation)).filter(({ kind }) => kind === 'member').map(({ id }) => id);
  if (ids.length === 0 || !(await read.members.count({ conversationId: ids, plan: ['required', 'submitted'] }))) return;
  const cure = conversation.kind === 'member' ? 'Call submit_plan first.' : 'Report what you would change instead.';
  throw new CadreError('invalid-input', `Nothing may be changed until the lead has approved a plan. ${cure}`);
}

export const submitPlan = defineTool({
  name: 'submit_plan',
  description: 'Send the lead your plan, and wait for its verdict.',
  args: () => ({ plan: text() }),
  async run({ plan }, call) {
    const { services, conversation, workbench, presence, signal } = call.run;
    const { id, title } = conversation;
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
      const member = await services.store.read.members.get(id);
      const verdict =
        member.plan === 'approved' ? 'Approved. Carry it out.' : 'Rejected. Revise the plan and submit it again.';
      if (member.plan === 'submitted') await requireUnfrozen(services.store.read, call.run.requestId);
      return member.plan !== 'submitted' && `${verdict} ${member.feedback}`.trim();
    };
    return workbench.whileAway(() => presence.wait(until(services.store, ['member', 'request'], judged, signal)));
  },
});

export const reviewPlan = defineTool({
  name: 'review_plan',
  description: 'Approve the plan that a member submitted, or reject it with feedback.',
  args: () => ({ member: text(), approve: z.boolean(), feedback: z.string().optional() }),
  run:
    async ({ member: name, approve, feedback = '' }, { run }) =>
    async (tx) => {
      const member = await requireMember(tx, await requireLeadOf(tx, run.conversation.id), name);
      if (member.plan !== 'submitted')
        throw new CadreError('invalid-input', `${member.name} has no plan that waits for a verdict.`);
      await tx.members.update(member.conversationId, { plan: approve ? 'approved' : 'required', feedback });
      return `${member.name} has your verdict.`;
    },
});
