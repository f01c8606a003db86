import { type Answer, CadreError, type Change, type ChangeAction } from '@cadre/protocol';
import { Repository } from '@cadre/workspace';
import { requireAllowed } from '../landing/orders.ts';
import { advance } from '../run/advance.ts';
import { queueJob } from '../run/mail.ts';
import type { Services } from '../services.ts';
import type { Sites } from '../site/sites.ts';
import { until } from '../site/until.ts';
import { answerApproval } from './approvals.ts';
import { locateIfGiven } from './locate.ts';

function reviewAnswer(order: ChangeAction): Answer | undefined {
  if (order.action === 'land') return { decision: 'once' };
  if (order.action === 'retry') return { decision: 'deny', reason: order.comment?.trim() || 'Look at it again.' };
  return order.action === 'discard' ? { decision: 'deny' } : undefined;
}

/** Landed and held work, and what the user can do with it. */
export class Changes {
  readonly #services: Services;
  readonly #sites: Sites;

  constructor(services: Services, sites: Sites) {
    this.#services = services;
    this.#sites = sites;
  }

  list({ cwd, status, limit }: { cwd?: string; status?: Change['status']; limit: number }): Promise<Change[]> {
    const project = locateIfGiven(this.#services, cwd)?.project;
    return this.#services.store.read.changes.latest({ project, status }, limit);
  }

  async show(id: string): Promise<{ change: Change; diff: string }> {
    const { store, places } = this.#services;
    const change = await store.read.changes.get(id);
    const { checkout } = await store.read.conversations.get(change.conversationId);
    return {
      change,
      diff: change.work ? await new Repository(checkout, places.stateDir, places.home).diff(change.work) : '',
    };
  }

  /** Resolves when it has been done; for `retry`, when the writer has been set going. */
  async act(id: string, order: ChangeAction, signal?: AbortSignal): Promise<{ change: Change; outcome: string }> {
    const { store } = this.#services;
    const change = await store.read.changes.get(id);
    const answer = change.status === 'review' ? reviewAnswer(order) : undefined;
    if (answer) return this.#review(change, order, answer);

    requireAllowed(change, order);
    const jobId = await store.write((tx) => queueJob(tx, change, { kind: 'change', changeId: id, order }));
    // The order is stored, so unless it is called off here, the next process would still carry it out.
    signal?.addEventListener(
      'abort',
      () =>
        void store.write(async (tx) => {
          await tx.jobs.updateAll({ id: jobId, status: 'queued' }, { status: 'failed', outcome: 'Stopped.' });
          await advance(tx, await tx.conversations.get(change.conversationId), change.requestId);
        }),
    );
    await this.#sites.pursue(change.requestId);
    const job = await until(store, ['job'], () => store.read.jobs.last({ id: jobId, status: ['done', 'failed'] }));
    if (job.status === 'failed') throw new CadreError('conflict', job.outcome ?? 'It failed.');
    return { change: await store.read.changes.get(id), outcome: job.outcome ?? '' };
  }

  /** Work in review is still its writer's, who waits for this answer. */
  async #review(
    { id, conversationId, requestId }: Change,
    order: ChangeAction,
    answer: Answer,
  ): Promise<{ change: Change; outcome: string }> {
    const { store } = this.#services;
    await store.write(async (tx) => {
      const approval = await tx.approvals.last({ conversationId, status: 'pending' });
      if (approval?.question.kind !== 'landing')
        throw new CadreError('conflict', 'This work is already being dealt with.');
      await answerApproval(tx, approval.id, answer);
    });
    await this.#sites.pursue(requestId);
    const change = await until(store, ['change', 'run'], async () => {
      const now = await store.read.changes.get(id);
      const isClosing =
        now.status === 'held' && now.ref === null && (await store.read.runs.get(now.runId)).endedAt === null;
      return now.status !== 'review' && now.status !== 'verifying' && !isClosing && now;
    });
    if (order.action === 'discard') return this.act(id, order);
    if (order.action === 'land' && change.status !== 'landed')
      throw new CadreError('conflict', `It has not landed. ${change.reason}`);
    return { change, outcome: order.action === 'land' ? 'Landed.' : 'Its writer is trying again.' };
  }
}
