import { type Answer, type Approval, CadreError, type Question } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Services } from '../host/services.ts';
import { ACCEPTED_IN_ADVANCE } from '../requests/approvals.ts';
import { updateProject } from '../requests/projects.ts';
import { grantTrust } from '../requests/trust.ts';
import { checkPlan } from '../team/plan.ts';
import { resolveStall } from '../team/stall.ts';

function ruleOf(question: Question): string | undefined {
  if (question.kind === 'team') return 'propose_team';
  return question.kind === 'tool' ? question.rule : undefined;
}

async function allowForGood(tx: Records, project: string, rule: string): Promise<void> {
  await updateProject(tx, project, ({ allowed }) => ({ allowed: [...new Set([...allowed, rule])] }));
  for (const { id, question } of await tx.approvals.all({ project, status: 'pending' })) {
    if (ruleOf(question) === rule)
      await tx.approvals.update(id, { status: 'answered', answer: { decision: 'always' } });
  }
}

export async function answerApproval(tx: Records, id: string, answer: Answer): Promise<Approval> {
  const { status } = await tx.approvals.get(id);
  if (status !== 'pending') throw new CadreError('conflict', `This approval has already been ${status}.`);
  const approval = await tx.approvals.update(id, { status: 'answered', answer });
  const { question, project } = approval;
  const rule = ruleOf(question);
  if (answer.decision === 'always' && rule) await allowForGood(tx, project, rule);
  if (question.kind === 'trust' && answer.decision !== 'deny') await grantTrust(tx, project, question.fingerprint);
  if (question.kind === 'stalled-team') await resolveStall(tx, question.teamId, answer);
  return approval;
}

/** `--yes`: accepts the request's waiting approvals of these kinds, and its tools and teams from now on. */
export async function acceptWaiting(tx: Records, requestId: string, kinds: Question['kind'][]): Promise<void> {
  await tx.requests.update(requestId, { approveAll: true });
  for (const { id, question } of await tx.approvals.all({ requestId, status: 'pending' })) {
    if (kinds.includes(question.kind)) await answerApproval(tx, id, { decision: 'once' });
  }
}

export class Approvals {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  waiting(requestId?: string): Promise<Approval[]> {
    return this.#services.store.read.approvals.all({ status: 'pending', requestId });
  }

  /** `--yes`, for a request that is under way. */
  acceptAll(requestId: string): Promise<void> {
    return this.#services.store.write((tx) => acceptWaiting(tx, requestId, ACCEPTED_IN_ADVANCE));
  }

  async answer(id: string, answer: Answer): Promise<Approval> {
    const { store } = this.#services;
    const { conversationId } = await store.read.approvals.get(id);
    const conversation = await store.read.conversations.get(conversationId);
    const plan = answer.plan && checkPlan(answer.plan, this.#services.settingsAt(conversation).agents);
    return store.write((tx) => answerApproval(tx, id, { ...answer, plan }));
  }
}
