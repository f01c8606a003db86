import { CadreError } from '@cadre/protocol';
import * as z from 'zod';
import { post } from '../requests/mail.ts';
import { agentId, requireAgent } from '../requests/roster.ts';
import { currentTask } from '../requests/states.ts';
import { defineTool, text } from '../tools/tool.ts';
import { assignTask } from './assign.ts';
import { describeTeamOf } from './describe.ts';
import { tellLead } from './dispatch.ts';
import { addMember, requireLeadOf, requireMember, requireTeam, stopMember } from './members.ts';
import { reviewPlan, submitPlan } from './plan-approval.ts';
import { inheritanceForMembers, proposeTeam, TO_PROPOSE } from './proposal.ts';
import { objectionTo } from './task-hooks.ts';
import { newTask } from './tasks.ts';

const sendMessage = defineTool({
  name: 'send_message',
  description: 'Write to a team member by name, to `lead`, or to everyone with `*`.',
  args: () => ({ to: text(), message: text() }),
  order: 'ordered',
  needs: ['actor'],
  run:
    async ({ to, message }, { actor: { conversation } }) =>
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
            ...(to === '*' && { isBroadcast: true, context: { to: 'everyone in the team' } }),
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
  needs: ['actor'],
  run: async (_, { actor }) => (await describeTeamOf(actor.store.read, actor.conversation.id)) || 'There are no tasks.',
});

const reportBlocked = defineTool({
  name: 'report_blocked',
  description: 'Tell the lead that you cannot finish your task, which stays open. Then end your reply.',
  args: () => ({ reason: text() }),
  needs: ['actor'],
  run:
    async ({ reason }, { actor: { conversation } }) =>
    async (tx) => {
      const team = await requireTeam(tx, conversation.id);
      const task = await currentTask(tx, conversation.id);
      if (!task) throw new CadreError('invalid-input', 'You have no task. Use send_message.');
      await tx.tasks.update(task.id, { blocked: reason, isInterrupted: false });
      const letter = { source: 'mail', from: conversation.title, conversationId: conversation.id } as const;
      await tellLead(tx, team, { ...letter, text: `I am blocked on task ${task.label} (${task.title}): ${reason}` });
      return 'The lead is told. End your reply; a message will wake you.';
    },
});

const add = defineTool({
  name: 'add_member',
  description: 'Add a member to your running team, with `brief` as its first task.',
  args: () => ({ name: text().max(200), agentId: agentId(), brief: text(), requirePlan: z.boolean().optional() }),
  order: 'ordered',
  needs: ['actor', 'hooks', 'inheritance'],
  async run({ name, brief, requirePlan, ...args }, { actor, hooks, inheritance: own }) {
    const { conversation, store } = actor;
    const team = await requireLeadOf(store.read, conversation.id);
    const agent = requireAgent(actor.settings(), args.agentId);
    const task = newTask(conversation, team.requestId, {
      title: brief,
      brief,
      teamId: team.id,
      phase: team.phase,
      member: name,
    });
    const objection = await objectionTo(hooks, task);
    if (objection) throw new CadreError('invalid-input', objection);
    const inheritance = inheritanceForMembers(actor, own);
    return async (tx) => {
      const { conversationId } = await addMember(
        tx,
        team,
        conversation,
        { name, agentId: agent.id, requirePlan },
        inheritance,
      );
      await tx.tasks.add(task);

      return { text: JSON.stringify({ member: name, taskId: task.id }), conversationId };
    };
  },
});

const stop = defineTool({
  name: 'stop_member',
  description: 'Stop a member for good. Its tasks go back to the list.',
  args: () => ({ member: text() }),
  order: 'ordered',
  needs: ['actor'],
  run:
    async ({ member: name }, { actor: { conversation } }) =>
    async (tx) => {
      const team = await requireLeadOf(tx, conversation.id);
      const member = await requireMember(tx, team, name);
      await stopMember(tx, member);

      return `${member.name} is stopped.`;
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
  startsOthers: true,
  needs: ['actor', 'hooks', 'inheritance'],
  order: 'ordered',
  run: (args, kit) => assignTask(kit, { ...args, brief: args.goalDescription }),
});

const propose = defineTool({
  name: 'propose_team',
  description:
    'Have a planner draw up a team and its tasks for the user to accept. You lead it, and hear from it by message.',
  args: () => ({
    goalDescription: text().describe('All that the planner needs; it sees nothing else'),
    complexity: z.enum(['simple', 'moderate', 'complex', 'epic']),
  }),
  startsOthers: true,
  needs: [...TO_PROPOSE],
  run: ({ goalDescription, complexity }, kit, { key }) => proposeTeam(kit, { key, goal: goalDescription, complexity }),
});

export const TEAM_TOOLS = [assign, propose, sendMessage, listTasks, reportBlocked, add, stop, submitPlan, reviewPlan];
