import { existsSync } from 'node:fs';
import {
  type Answer,
  CadreError,
  type Change,
  type ChangeAction,
  type ResponseOf,
  type Standings,
} from '@cadre/protocol';
import type { Repository } from '@cadre/workspace';
import { reserve } from '../changes/change.ts';
import { standingsWhere } from '../changes/contest.ts';
import { pendingReview } from '../changes/review.ts';
import { locateAndFollow, repositoryAt } from '../host/locate.ts';
import type { Ownership } from '../host/ownership.ts';
import type { Services } from '../host/services.ts';
import { queueJob } from '../requests/mail.ts';
import { until } from '../requests/until.ts';
import { answerApproval } from './approvals.ts';

function reviewAnswer(order: ChangeAction): Answer | undefined {
  if (order.action === 'land') return { decision: 'once' };
  if (order.action === 'retry') return { decision: 'deny', reason: order.comment?.trim() || 'Look at it again.' };
  return order.action === 'discard' ? { decision: 'deny' } : undefined;
}

/** Landed and held work, and what the user can do with it. */
export class Changes {
  readonly #services: Services;
  readonly #ownership: Ownership;

  constructor(services: Services, ownership: Ownership) {
    this.#services = services;
    this.#ownership = ownership;
  }

  async list({ cwd, status, limit }: { cwd?: string; status?: Change['status']; limit: number }): Promise<Change[]> {
    const project = cwd === undefined ? undefined : (await locateAndFollow(this.#services, cwd)).project;
    const changes = await this.#services.store.read.changes.latest({ project, status }, limit);
    // Only its worktree knows what commands have written.
    const current = (change: Change): Change | Promise<Change> =>
      change.status === 'open' ? this.#current(change).catch(() => change) : change;
    return Promise.all(changes.map(current));
  }

  /** Work that is being written is shown as far as it has come. */
  async show(id: string): Promise<ResponseOf<'GET /changes/:id'>> {
    const stored = await this.#services.store.read.changes.get(id);
    const { work, files } = await this.#current(stored);
    const diff = work ? await (await this.#repositoryOf(stored)).diff(work) : '';
    return { change: { ...stored, files }, diff, contest: (await this.contestsOf([stored]))[0] };
  }

  contestsOf(changes: Change[]): Promise<Standings[]> {
    return standingsWhere(this.#services.store.read, { id: changes.flatMap(({ contestId }) => contestId ?? []) });
  }

  /** Resolves when it has been done; for `retry`, when the writer has been set going. */
  async act(id: string, order: ChangeAction, signal?: AbortSignal): Promise<{ change: Change; outcome: string }> {
    const { store } = this.#services;
    const change = await store.read.changes.get(id);
    const answer = change.status === 'review' ? reviewAnswer(order) : undefined;
    if (answer) return this.#review(change, order, answer);

    await this.#checkoutOf(change);
    const jobId = await store.write(async (tx) =>
      queueJob(tx, await reserve(tx, id, order), { kind: 'change', changeId: id, order }),
    );
    // The order is stored, so unless it is called off here, the next process would still carry it out.
    const callOff = (): Promise<unknown> =>
      store.write((tx) =>
        tx.jobs.updateAll({ id: jobId, status: 'queued' }, { status: 'failed', outcome: 'Stopped.' }),
      );
    signal?.addEventListener('abort', callOff);
    await this.#ownership.pursue(change.requestId);
    const job = await until(store, ['job'], () => store.read.jobs.last({ id: jobId, status: ['done', 'failed'] }));
    if (job.status === 'failed') throw new CadreError('conflict', job.outcome ?? 'It failed.');
    return { change: await store.read.changes.get(id), outcome: job.outcome ?? '' };
  }

  async #current(change: Change): Promise<Change> {
    const { progress, status, conversationId } = change;
    const repository = await this.#repositoryOf(change);
    if (!progress || status === 'verifying' || status === 'review') return change;
    const tree = progress.resetTo ?? (await repository.worktrees.find(conversationId)?.peek(progress.written));
    const work = tree && { base: progress.base, tree };
    return work ? { ...change, work, files: await repository.changedFiles(work) } : change;
  }

  async #repositoryOf(change: Change): Promise<Repository> {
    return repositoryAt(this.#services, { ...change, checkout: await this.#checkoutOf(change) });
  }

  async #checkoutOf({ conversationId }: Change): Promise<string> {
    const { checkout } = await this.#services.store.read.conversations.get(conversationId);
    if (existsSync(checkout)) return checkout;
    throw new CadreError(
      'conflict',
      `${checkout} is gone. If you have moved it, open it where it is now, and its work follows.`,
    );
  }

  /** Work in review is still its writer's, who waits for this answer. */
  async #review(
    { id, conversationId, requestId }: Change,
    order: ChangeAction,
    answer: Answer,
  ): Promise<{ change: Change; outcome: string }> {
    const { store } = this.#services;
    await store.write(async (tx) => {
      const approval = await pendingReview(tx, conversationId);
      if (!approval) throw new CadreError('conflict', 'This work is already being dealt with.');
      await answerApproval(tx, approval.id, answer);
    });
    await this.#ownership.pursue(requestId);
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
