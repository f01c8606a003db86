import { type BudgetConfig, CadreError, type Halt, type Report, type Request } from '@cadre/protocol';
import { locate } from '../host/locate.ts';
import type { Ownership } from '../host/ownership.ts';
import type { Services } from '../host/services.ts';
import { ACCEPTED_IN_ADVANCE } from '../requests/approvals.ts';
import { raiseBudget } from '../requests/budget.ts';
import { requireConversation } from '../requests/conversations.ts';
import { haltIn, haltsOf } from '../requests/halts.ts';
import { FAIL_THEIR_REQUEST, resume } from '../requests/resume.ts';
import { stopRequest } from '../requests/stop.ts';
import { until } from '../requests/until.ts';
import { acceptWaiting } from './approvals.ts';
import { emptyReport, reportOf } from './report.ts';

const MOST_HALTS = 500;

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
    const { requestId } = await requireConversation(read, conversationId);
    return requestId ? reportOf(read, conversationId, requestId) : emptyReport(conversationId);
  }

  /** The report of a request, as it stands. */
  async reportOn(requestId: string): Promise<Report> {
    const { read } = this.#services.store;
    return reportOf(read, (await read.requests.get(requestId)).conversationId, requestId);
  }

  /**
   * Resumes the conversation's latest halted request, or the one that is named, and gives its id. If a budget stopped it,
   * it gets these limits or that budget once more.
   */
  resume(
    conversationId: string,
    { requestId, ...limits }: Partial<BudgetConfig> & { requestId?: string },
  ): Promise<string> {
    const { budget } = this.#services.checkedSettingsAt().config;
    return this.#services.store.write(async (tx) => {
      const conversation = await requireConversation(tx, conversationId);
      const halt = requestId
        ? await haltIn(tx, await tx.requests.get(requestId), conversationId, () => budget)
        : (await haltsOf(tx, conversation, () => budget))[0];
      if (!halt)
        throw new CadreError(
          'conflict',
          'Nothing here has stopped that could go on. It may have been resumed already.',
        );
      const request = await tx.requests.get(halt.requestId);
      if (request.halted) await raiseBudget(tx, request, budget, limits);
      await resume(tx, halt);
      return request.id;
    });
  }

  /** A failure that a later message has left behind needs nobody any more, and is left out. */
  async halts(): Promise<(Halt & { project: string })[]> {
    const { read } = this.#services.store;
    const failures = [
      ...(await read.runs.latest({ status: 'failed' }, MOST_HALTS)),
      ...(await read.jobs.latest({ status: 'failed', kind: FAIL_THEIR_REQUEST }, MOST_HALTS)),
    ];
    const frozen = await read.requests.all({ halted: 'budget' });
    const ids = [...failures.map(({ requestId }) => requestId), ...frozen.map(({ id }) => id)];
    const halts = [];
    for (const { id, conversationId, halted, isCard } of await read.requests.latest({ id: ids }, MOST_HALTS)) {
      const { project, requestId, isDeleted } = await read.conversations.get(conversationId);
      const halt = !isDeleted && (halted || isCard || requestId === id) && (await this.haltOf(id));
      if (halt) halts.push({ ...halt, project });
    }
    return halts;
  }

  /** What can be resumed of a request. */
  async haltOf(requestId: string): Promise<Halt | undefined> {
    const { store, homeSettings } = this.#services;
    const request = await store.read.requests.get(requestId);
    return haltIn(store.read, request, request.conversationId, () => homeSettings().config.budget);
  }

  /**
   * Takes up the requests that no live process runs or that wait for the user, and the latest that has halted.
   * Gives their ids, to be seen through.
   */
  async takeUpLeft({ approveAll, raise = false }: { approveAll?: boolean; raise?: boolean }): Promise<string[]> {
    const { store } = this.#services;
    const open = await store.read.requests.all({ settled: false });
    // A mistake in the settings would fail every run that is taken up.
    for (const { conversationId } of open)
      this.#services.checkedSettingsAt(await store.read.conversations.get(conversationId));
    const asking = (await store.read.approvals.all({ status: 'pending' })).map(({ requestId }) => requestId);
    const left = open
      .filter(({ id, checkout, pid }) => asking.includes(id) || !isAlive(pid) || this.#ownership.claim(checkout))
      .map(({ id }) => id);
    const halt = await this.#latestHalt(raise, left.length > 0);
    const canGoOn = halt && (raise || halt.raises.length === 0);
    if (canGoOn) left.push(await this.resume(halt.conversationId, { requestId: halt.requestId }));
    await store.write(async (tx) => {
      for (const id of left) {
        // The event also tells another owner of the project to take it up.
        await tx.requests.update(id, { pid: process.pid });
        if (approveAll) await acceptWaiting(tx, id, [...ACCEPTED_IN_ADVANCE, 'landing', 'stalled-team', 'forge']);
      }
    });
    // With nothing else to do, the user learns why a request that is still stopped does not go on.
    return left.length === 0 && halt ? [halt.requestId] : left;
  }

  /** The unfinished requests of a folder's checkout whose process has ended. */
  async leftIn(cwd: string): Promise<Request[]> {
    const { checkout } = locate(this.#services, cwd);
    const open = await this.#services.store.read.requests.all({ settled: false, checkout });
    return open.filter(({ pid }) => !isAlive(pid));
  }

  /** How many have not settled, whichever process runs them. */
  countOpen(): Promise<number> {
    return this.#services.store.read.requests.count({ settled: false });
  }

  /** Only one is resumed, so that one command cannot set off a row of forgotten requests. An older failure waits until nothing else is left. */
  async #latestHalt(raise: boolean, areOthersLeft: boolean): Promise<Halt | undefined> {
    const { store, homeSettings } = this.#services;
    const latest = await store.read.requests.last({});
    if (!latest) return undefined;
    const conversation = await store.read.conversations.get(latest.conversationId);
    const halts = [
      ...(await haltsOf(store.read, conversation, () => homeSettings().config.budget)),
      ...(await this.halts()),
    ]
      .filter(({ requestId, error }) => !areOthersLeft || requestId === latest.id || error.code === 'budget-exceeded')
      .sort((a, b) => (a.requestId < b.requestId ? 1 : -1));
    const overspent = halts.find(({ raises }) => raises.length > 0);
    return (raise && overspent) || halts.find(({ raises }) => raises.length === 0) || overspent;
  }
}
