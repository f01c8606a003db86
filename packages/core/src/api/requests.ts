import { type BudgetConfig, CadreError, type Report } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Ownership } from '../host/ownership.ts';
import type { Services } from '../host/services.ts';
import { ACCEPTED_IN_ADVANCE } from '../requests/approvals.ts';
import { isWithinBudget, renewedBudget, thaw } from '../requests/budget.ts';
import { retryRun } from '../requests/runs.ts';
import { stopRequest } from '../requests/stop.ts';
import { until } from '../requests/until.ts';
import { acceptWaiting } from './approvals.ts';
import { emptyReport, reportOf } from './report.ts';

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Sees requests through, and takes up those that were left. */
export class Requests {
  readonly #services: Services;
  readonly #ownership: Ownership;

  constructor(services: Services, ownership: Ownership) {
    this.#services = services;
    this.#ownership = ownership;
  }

  /** From now on this process runs every request of the home that nobody else does, those left by a dead one included. */
  serveAll(): Promise<void> {
    return this.#ownership.pursueAll();
  }

  /** From now on this process runs the request, unless or until another owns its project. */
  pursue(requestId: string): Promise<void> {
    return this.#ownership.pursue(requestId);
  }

  /** Resolves when nothing that this process runs, for itself or its clients, can move without the user. */
  quiet(): Promise<void> {
    return this.#ownership.quiet();
  }

  /** Runs a request, here or with its project's owner, until it has settled or can only wait for the user. */
  async seeThrough(requestId: string, conversationId?: string): Promise<Report> {
    const { store } = this.#services;
    const hasPaused = async (): Promise<boolean> =>
      (await store.read.requests.get(requestId)).settled ||
      (await store.read.approvals.count({ requestId, status: 'pending' })) > 0;
    await this.#ownership.pursue(requestId);
    for (;;) {
      await until(store, ['request', 'approval'], hasPaused);
      const request = await store.read.requests.get(requestId);
      if (!request.settled) await this.#ownership.quiet();
      const report = await reportOf(store.read, conversationId ?? request.conversationId, requestId);
      if (report.status !== 'running') return report;
    }
  }

  stop(requestId: string): Promise<void> {
    return this.#services.store.write((tx) => stopRequest(tx, requestId));
  }

  /** The report of a conversation's latest request. */
  async report(conversationId: string): Promise<Report> {
    const { read } = this.#services.store;
    const { requestId } = await read.conversations.get(conversationId);
    return requestId ? reportOf(read, conversationId, requestId) : emptyReport(conversationId);
  }

  /** The report of a request, as it stands. */
  async reportOn(requestId: string): Promise<Report> {
    const { read } = this.#services.store;
    return reportOf(read, (await read.requests.get(requestId)).conversationId, requestId);
  }

  /** Resumes the conversation's latest request, which failed. If a budget stopped it, it gets these limits or that budget once more. */
  async resume(conversationId: string, limits: Partial<BudgetConfig>): Promise<void> {
    const conversation = await this.#services.store.read.conversations.get(conversationId);
    const { budget } = this.#services.settingsAt(conversation).config;
    await this.#services.store.write(async (tx) => {
      const stopped = await tx.requests.last({ id: conversation.requestId ?? '', halted: 'budget', settled: true });
      const { parentId, requestId } = conversation;
      if (!stopped && !parentId && requestId && (await retryRun(tx, { conversationId, requestId }))) return;
      if (!stopped)
        throw new CadreError('conflict', 'Nothing here can go on from where it stopped. Write a message instead.');
      const given = Object.entries(limits).map(([name, limit]) => [name, limit ?? Number.MAX_SAFE_INTEGER]);
      const raisedBudget =
        given.length > 0
          ? { ...stopped.raisedBudget, ...Object.fromEntries(given) }
          : await renewedBudget(tx, stopped, budget);
      const request = { ...stopped, raisedBudget };
      if (!(await isWithinBudget(tx, request, budget)))
        throw new CadreError('invalid-input', 'That is no more than the request has already spent.');
      await thaw(tx, request);
    });
  }

  /**
   * Takes up the requests that no live process runs or that wait for the user, and the latest that a budget stopped if there now is room, or `raise` makes it.
   * With none of those, the very latest is tried again if it failed. Gives their ids, to be seen through.
   */
  async takeUpLeft({ approveAll, raise }: { approveAll?: boolean; raise?: boolean }): Promise<string[]> {
    const { store } = this.#services;
    // A mistake in the settings would fail every run that is taken up.
    for (const { conversationId } of await store.read.requests.all({ settled: false })) {
      this.#services.checkedSettingsAt(await store.read.conversations.get(conversationId));
    }
    const stopped = await store.write((tx) => this.#thawStopped(tx, raise ?? false));
    const open = await store.read.requests.all({ settled: false });
    const asking = (await store.read.approvals.all({ status: 'pending' })).map(({ requestId }) => requestId);
    const left = open.filter(
      ({ id, checkout, pid }) =>
        id === stopped || asking.includes(id) || !isAlive(pid) || this.#ownership.claim(checkout),
    );
    await store.write(async (tx) => {
      for (const { id } of left) {
        // The event also tells another owner of the project to take it up.
        await tx.requests.update(id, { pid: process.pid });
        if (approveAll) await acceptWaiting(tx, id, [...ACCEPTED_IN_ADVANCE, 'landing', 'stalled-team']);
      }
    });
    // With nothing else to do, the user learns why a request that is still stopped does not go on.
    if (left.length > 0 || stopped) return left.length === 0 && stopped ? [stopped] : left.map(({ id }) => id);
    return store.write(async (tx) => {
      const latest = await tx.requests.last({ isCard: false });
      if (!latest || !(await retryRun(tx, { conversationId: latest.conversationId, requestId: latest.id }))) return [];
      if (approveAll) await acceptWaiting(tx, latest.id, ACCEPTED_IN_ADVANCE);
      return [latest.id];
    });
  }

  /** `raise` is for the latest one alone, so that it cannot set off a row of forgotten requests. */
  async #thawStopped(tx: Records, raise: boolean): Promise<string | undefined> {
    const request = await tx.requests.last({ halted: 'budget', settled: true });
    const conversation = request && (await tx.conversations.get(request.conversationId));
    if (!request || (!request.isCard && conversation?.requestId !== request.id)) return undefined;
    const { budget } = this.#services.settingsAt().config;
    const resumed = raise ? { ...request, raisedBudget: await renewedBudget(tx, request, budget) } : request;
    if (await isWithinBudget(tx, resumed, budget)) await thaw(tx, resumed);
    return request.id;
  }
}
