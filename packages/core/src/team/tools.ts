import { CadreError } from '@cadre/protocol';
import * as z from 'zod';
import { inheritanceFrom } from '../router/conversations.ts';
import { agentId, requireAgent } from '../router/roster.ts';
import { advance } from '../run/advance.ts';
import { post } from '../run/mail.ts';
import { defineTool, text } from '../tools/tool.ts';
import { objectionTo } from './assign.ts';
import { TO_EVERYONE } from './blocking.ts';
import { describeTeamOf } from './describe.ts';
import { tellLead } from './dispatch.ts';
import { addMember, requireLeadOf, requireMember, requireTeam, stopMember } from './members.ts';
import { reviewPlan, submitPlan } from './plan-approval.ts';
import { inheritanceForMembers } from './proposal.ts';
import { currentTask, newTask } from './tasks.ts';

const sendMessage = defineTool({
  name: 'send_message',
  description: 'Write to a team member by name, to `lead`, or to everyone with `*`.',
  args: () => ({ to: text(), message: text() }),
  keepsOrder: true,
  run:
    async ({ to, message }, { run: { conversation } }) =>
    async (tx) => {
      const team = await requireTeam(tx, conversation.id);
      const everyone = async (): Promise<string[]> =>
        (await tx.members.all({ teamId: team.id, stopped: false })).map((member) => member.conversationId);
      const addressed =
        to === '*'
          ? [team.leadId, ...(await everyone())]
          : [to.toLowerCase() === 'lead' ? team.leadId : (await requireMember(tx, team, to)).conversationId];
      const recipients = addressed.filter((id) => id !== conversation.id);
      if (recipients.length === 0) throw new CadreError('invalid-input', 'That would reach nobody but you.');
      const from = conversation.id === team.leadId ? 'lead' : conversation.title;
      for (const conversationId of recipients) {
        await post(
          tx,
          { conversationId, requestId: team.requestId },
          {
            source: 'mail',
            from,
            conversationId: conversation.id,
            text: message,
            ...(to === '*' && { context: TO_EVERYONE }),
          },
        );
      }
      return 'Sent.';
    },
});

const listTasks = defineTool({
  name: 'list_tasks',
  description: 'List the team’s members and tasks, and your cards.',
  args: () => ({}),
  run: async (_, { run }) =>
    (await describeTeamOf(run.services.store.read, run.conversation.id)) || 'There are no tasks.',
});

const reportBlocked = defineTool({
  name: 'report_blocked',
  description: 'Tell the lead that you cannot finish your task, which stays open. Then end your reply.',
  args: () => ({ reason: text() }),
  run:
    async ({ reason }, { run: { conversation } }) =>
    async (tx) => {
      const team = await requireTeam(tx, conversation.id);
      const task = await currentTask(tx, conversation.id);
      if (!task) throw new CadreError('invalid-input', 'You have no task. Use send_message.');
      await tx.tasks.update(task.id, { blocked: reason });
      const letter = { source: 'mail', from: conversation.title, conversationId: conversation.id } as const;
      await tellLead(tx, team, { ...letter, text: `I am blocked on task ${task.label} (${task.title}): ${reason}` });
      return 'The lead is told. End your reply; a message will wake you.';
    },
});

const add = defineTool({
  name: 'add_member',
  description: 'Add a member to your running team, with `brief` as its first task.',
  args: () => ({ name: text().max(200), agentId: agentId(), brief: text(), requirePlan: z.boolean().optional() }),
  keepsOrder: true,
  async run({ name, brief, requirePlan, ...args }, { run }) {
    const { conversation, services } = run;
    const team = await requireLeadOf(services.store.read, conversation.id);
    const agent = requireAgent(services.settingsAt(conversation), args.agentId);
    const task = newTask(conversation, team.requestId, {
      title: brief,
      brief,
      teamId: team.id,
      phase: team.phase,
      member: name,
    });
    const objection = await objectionTo(run, task);
    if (objection) throw new CadreError('invalid-input', objection);
    const inheritance = inheritanceForMembers(run, inheritanceFrom(run));
    return async (tx) => {
      const { conversationId } = await addMember(
        tx,
        team,
        conversation,
        { name, agentId: agent.id, requirePlan },
        inheritance,
      );
      await tx.tasks.add(task);
      await advance(tx, conversation, team.requestId);
      return { text: JSON.stringify({ member: name, taskId: task.id }), conversationId };
    };
  },
});

const stop = defineTool({
  name: 'stop_member',
  description: 'Stop a member for good. Its tasks go back to the list.',
  args: () => ({ member: text() }),
  keepsOrder: true,
  run:
    async ({ member: name }, { run: { conversation } }) =>
    async (tx) => {
      const team = await requireLeadOf(tx, conversation.id);
      const member = await requireMember(tx, team, name);
      await stopMember(tx, member);
      await advance(tx, conversation, team.requestId);
      return `${member.name} is stopped.`;
    },
});

export const TEAM_TOOLS = [sendMessage, listTasks, reportBlocked, add, stop, submitPlan, reviewPlan];
