import type { Cadre } from '@cadre/core';
import { type Answer, type Approval, messageOf } from '@cadre/protocol';
import { ask } from './ask.ts';
import { editPlan } from './edit-plan.ts';
import { tell } from './output.ts';
import { choicesFor, describeApproval, readAnswer } from './questions.ts';

async function askUntilAnswered(approval: Approval, signal: AbortSignal): Promise<Answer | undefined> {
  for (;;) {
    const line = await ask(choicesFor(approval.question), signal);
    if (line === undefined) return undefined;
    const answer = readAnswer(approval.question, line);
    if (answer) return answer === 'edit' ? editPlan(approval) : answer;
  }
}

/** Puts an approval to the user. False when they leave it waiting. */
export async function promptFor(cadre: Cadre, approval: Approval): Promise<boolean> {
  const { id } = approval;
  const decidedElsewhere = new AbortController();
  const unsubscribe = cadre.subscribe(
    (event) => event.type === 'approval' && event.data.id === id && decidedElsewhere.abort(),
  );
  try {
    tell(`\n${await describeApproval(cadre, approval)}`, 'yellow');
    const answer = await askUntilAnswered(approval, decidedElsewhere.signal);
    if (answer) await cadre.approvals.answer(id, answer);
    return answer !== undefined || decidedElsewhere.signal.aborted;
  } catch (error) {
    tell(messageOf(error), 'red');
    return true;
  } finally {
    unsubscribe();
  }
}
