import { type Answer, editOf } from '@cadre/protocol';
import * as z from 'zod';
import type { Outcome } from '../agent/parts.ts';
import type { Actor } from '../requests/actor.ts';
import { askUser, withReason } from '../requests/approvals.ts';
import { defineTool, text } from './tool.ts';

const DECIDE = 'Decide for yourself, and say in your report what you assumed.';

function describeAnswer(answer: Answer): string {
  if (answer.text?.trim()) return `The user answers: ${answer.text.trim()}`;
  if (answer.reason?.trim()) return withReason('The user did not answer here.', answer);
  return `${answer.decision === 'deny' ? 'The user leaves it to you.' : 'Nobody is there to answer.'} ${DECIDE}`;
}

export const askUserTool = defineTool({
  name: 'ask_user',
  description: 'Ask the user and wait. Only for a costly choice that you cannot settle yourself.',
  args: () => ({ question: text().max(10_000), options: z.array(text().max(1000)).max(20).optional() }),
  // Other agents ask several questions at once, with labelled options.
  adapt({ questions, ...rest }) {
    const list = Array.isArray(questions) ? questions : [rest];
    const labelsOf = (each: { options?: unknown }): unknown =>
      Array.isArray(each?.options) ? each.options.map((option) => option?.label ?? option) : each?.options;
    const lines = list.map((each) =>
      [each?.question ?? each?.title ?? '', list.length > 1 ? (labelsOf(each) ?? []) : []].flat().join('\n- '),
    );
    return { ...rest, question: lines.join('\n\n'), options: list.length === 1 ? labelsOf(list[0]) : undefined };
  },
  needs: ['actor'],
  async run({ question, options = [] }, { actor }, call) {
    const answer = await askUser(actor, call.key, { kind: 'question', question, options });
    return { text: describeAnswer(answer), answer };
  },
});

/** The user's verdict on a colleague's plan. Approval opens the whole request to writing. */
export async function showPlan(actor: Actor, key: string, plan: string): Promise<Outcome> {
  const answer = await askUser(actor, key, { kind: 'plan', plan });
  if (answer.decision === 'deny')
    return { text: withReason('The user sent the plan back. Revise it and submit it again.', answer), answer };
  const edited = editOf(plan, answer);
  return async (tx) => {
    await tx.requests.update(actor.requestId, { needsPlan: false });
    const text = edited
      ? `The user edited the plan and approved it. Carry out their version:\n${edited}`
      : 'Approved. Carry it out.';
    return { text, answer };
  };
}
