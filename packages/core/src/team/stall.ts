import type { Answer } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { withReason } from '../requests/approvals.ts';
import { post } from '../requests/mail.ts';
import { recallMembers } from '../requests/resume.ts';
import { endTeam, tellLead } from './dispatch.ts';
import { stopMember } from './members.ts';

/** Carries out the user's answer to a team in which nothing could move. */
export async function resolveStall(tx: Records, teamId: string, answer: Answer): Promise<void> {
  const team = await tx.teams.update(teamId, { status: 'running' });
  const members = await tx.members.all({ teamId, stopped: false });
  if (answer.decision === 'deny') {
    await endTeam(tx, team, {
      status: 'failed',
      result: withReason('Nothing could move, and the user ended the team.', answer),
    });
    for (const member of members) await stopMember(tx, member);
  } else {
    const text = withReason('The user asks you to go on with the open work.', answer);
    await recallMembers(tx, teamId);
    const planners = await tx.members.updateAll({ teamId, plan: 'submitted' }, { plan: 'approved' });
    const begun = (await tx.tasks.all({ teamId, status: 'in_progress' })).filter(
      (task) => !planners.some(({ conversationId }) => conversationId === task.conversationId),
    );
    for (const { conversationId } of begun) {
      if (conversationId) await post(tx, { conversationId, requestId: team.requestId }, { source: 'notice', text });
    }
    if (planners.length + begun.length === 0) await tellLead(tx, team, { source: 'notice', text });
  }
}
