import { type Answer, type Approval, CadreError, type Conversation, type Question } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import { type Actor, Stopped } from './actor.ts';
import { lineage } from './conversations.ts';
import { until } from './until.ts';

/** What `--yes` accepts before it has been asked. The other questions are about something that the user has yet to see. */
export const ACCEPTED_IN_ADVANCE: Question['kind'][] = ['tool', 'team', 'install', 'plan', 'question'];

export async function raise(
  tx: Records,
  { conversation, requestId }: { conversation: Conversation; requestId: string },
  key: string,
  question: Question,
  allowed = false,
): Promise<Approval> {
  const accepted =
    allowed || (ACCEPTED_IN_ADVANCE.includes(question.kind) && (await tx.requests.get(requestId)).approveAll);
  return tx.approvals.add({
    id: newId(),
    key,
    conversationId: conversation.id,
    rootId: conversation.rootId,
    requestId,
    agent: conversation.agentId,
    project: conversation.project,
    question,
    status: accepted ? 'answered' : 'pending',
    answer: accepted ? { decision: 'once' } : null,
    createdAt: Date.now(),
  });
}

export function findApproval({ store, conversation }: Actor, key: string): Promise<Approval | undefined> {
  return store.read.approvals.last({ conversationId: conversation.id, key, status: ['pending', 'answered'] });
}

/** Asks the user and waits. Asking again under the same key, after a restart, finds the same approval. */
export async function askUser(actor: Actor, key: string, question: Question, allowed = false): Promise<Answer> {
  const { store } = actor;
  const asked =
    (await findApproval(actor, key)) ?? (await store.write((tx) => raise(tx, actor, key, question, allowed)));
  const decided = async (): Promise<Approval | false> => {
    const approval = await store.read.approvals.get(asked.id);
    return approval.status !== 'pending' && approval;
  };
  const { answer } = asked.answer ? asked : await actor.seat.wait(until(store, ['approval'], decided, actor.signal));
  if (!answer) throw new Stopped();
  return answer;
}

export function withReason(sentence: string, { reason }: Answer): string {
  return reason?.trim() ? `${sentence} Their reason: ${reason.trim()}` : sentence;
}

/** Refuses a change while the request, this conversation or a member above it has no approved plan. */
export async function requireApprovedPlan({ store: { read }, conversation, requestId }: Actor): Promise<void> {
  if ((await read.requests.get(requestId)).needsPlan) {
    const cure = conversation.parentId ? 'Report what you would do instead.' : 'Call submit_plan first.';
    throw new CadreError('invalid-input', `Nothing may be changed or run until the user has approved a plan. ${cure}`);
  }
  if (!conversation.parentId) return;
  const ids = (await lineage(read, conversation)).map(({ id }) => id);
  const [planner] = await read.members.all({ conversationId: ids, plan: ['required', 'submitted'] });
  if (!planner) return;
  const cure =
    planner.conversationId === conversation.id ? 'Call submit_plan first.' : 'Report what you would change instead.';
  throw new CadreError('invalid-input', `Nothing may be changed until the lead has approved a plan. ${cure}`);
}
