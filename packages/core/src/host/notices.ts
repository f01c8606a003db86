import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PassingFailure, sendNotice } from '@cadre/notices';
import {
  type AutomationRun,
  type Config,
  messageOf,
  type NotifyConfig,
  type Question,
  type Request,
  type StoredEvent,
} from '@cadre/protocol';
import { idOfService } from '@cadre/settings';
import { type Notice, newId, type Records, timeOf } from '@cadre/store';
import type { Services } from './services.ts';

const TELLING = new Set<StoredEvent['type']>(['approval', 'request', 'automation', 'pull-request']);
const LONG_MS = 300_000;
/** How long a process that is about to exit waits for a service. */
const LINGER_MS = 3000;
const PAUSES_MS = [5000, 15_000, 45_000];
/** By then a process that lives has made all its attempts. */
const ABANDONED_MS = 180_000;
const STALE_MS = 86_400_000;
const USUAL_ADDRESS = 'http://127.0.0.1:4717';

type News = Omit<Notice, 'id'>;

const ASKS: Record<Question['kind'], string> = {
  tool: 'asks for permission',
  question: 'has a question',
  plan: 'has a plan for you',
  trust: 'waits for your trust',
  landing: 'has work for you to review',
  install: 'offers an install',
  team: 'proposes a team',
  'stalled-team': 'has a team that cannot go on',
  forge: 'asks about a pull request',
};

async function about(tx: Records, requestId: string, what: string, needsYou: boolean): Promise<News> {
  const { conversationId, title } = await tx.requests.get(requestId);
  const { project, rootId } = await tx.conversations.get(conversationId);
  const subject = (await tx.automationRuns.last({ requestId }))?.automation ?? `“${title}”`;
  return { title: `${basename(project)}: ${subject} ${what}`, link: `/c/${rootId}`, needsYou };
}

async function ofEnding(
  tx: Records,
  { id: requestId, conversationId, halted, error, createdAt }: Request,
): Promise<News | undefined> {
  if (halted === 'stopped') return undefined;
  if (halted) return about(tx, requestId, 'has spent its budget', true);
  const hasFailed =
    error ||
    (await tx.runs.last({ requestId, conversationId }))?.error ||
    (await tx.tasks.count({ requestId, status: 'failed' }));
  if (hasFailed) return about(tx, requestId, 'has failed', true);
  if (await tx.changes.count({ requestId, status: 'held' })) return about(tx, requestId, 'has work that is held', true);
  const isWorthAWord = Date.now() - createdAt >= LONG_MS || (await tx.automationRuns.count({ requestId })) > 0;
  return isWorthAWord ? about(tx, requestId, 'is done', false) : undefined;
}

/** An old request settles again after each of the user's own acts on its work, which is no news to them. */
async function isUsersOwnAct(tx: Records, { id: requestId }: Request): Promise<boolean> {
  const order = await tx.jobs.last({ requestId, kind: 'change' });
  return order !== undefined && order.input.kind === 'change' && order.input.order.action !== 'retry';
}

/** A schedule of every few minutes would otherwise say the same all night. */
async function isNewProblem(tx: Records, { automation, problem }: AutomationRun): Promise<boolean> {
  return problem !== null && (await tx.automationRuns.latest({ automation }, 2))[1]?.problem !== problem;
}

async function newsIn(tx: Records, event: StoredEvent): Promise<News | undefined> {
  const { type, data } = event;
  if (type === 'approval' && data.status === 'pending')
    return about(tx, data.requestId, ASKS[data.question.kind], true);
  if (type === 'request' && data.settled && data.title && !(await isUsersOwnAct(tx, data))) return ofEnding(tx, data);
  if (type === 'automation' && (await isNewProblem(tx, data)))
    return { title: `${data.automation} could not start`, link: '/automations', needsYou: true };
  if (type !== 'pull-request') return undefined;
  return {
    title: `${basename(data.project)}: pull request #${data.number} is open: ${data.title}`,
    link: data.url,
    needsYou: false,
  };
}

/** Tells the user's phone or chat. A notice is stored with its cause, once for each service, and arrives at most once. */
export class Notices {
  /** Where this process serves the web app, if it does. */
  address = USUAL_ADDRESS;
  readonly #services: () => Services;
  readonly #sending = new Set<Promise<unknown>>();
  readonly #stop = new AbortController();
  /** The ids of those that this process has queued, and of those that it is sending. */
  readonly #own = new Set<string>();
  readonly #taken = new Set<string>();
  #isDue = false;

  constructor(services: () => Services) {
    this.#services = services;
  }

  /** Follows every write, in its transaction. */
  async queue(tx: Records, events: StoredEvent[]): Promise<void> {
    if (!events.some(({ type }) => TELLING.has(type)) || this.#config().notify.length === 0) return;
    for (const event of events) {
      const news = await newsIn(tx, event);
      if (!news) continue;
      for (const service of this.#config().notify) {
        const id = `${newId()}.${idOfService(service)}`;
        await tx.notices.add({ id, ...news });
        this.#own.add(id);
      }
      this.#isDue = true;
    }
  }

  /** Sends what this process has queued, and what others left a while ago; with `all`, however lately. */
  flush(all = false): void {
    if (!this.#isDue && !all) return;
    this.#isDue = false;
    const sending = this.#sendDue(all).catch((error) => this.#services().logError('sending a notice', error));
    this.#sending.add(sending);
    void sending.then(() => this.#sending.delete(sending));
  }

  async test(service: NotifyConfig, signal: AbortSignal): Promise<void> {
    const { publicUrl = this.address } = this.#services().checkedSettingsAt().config;
    const notice = { title: 'Notices from Cadre arrive here', url: `${publicUrl}/`, needsYou: false };
    await sendNotice(service, notice, signal);
  }

  async close(): Promise<void> {
    if (this.#sending.size > 0)
      await Promise.race([Promise.all(this.#sending), sleep(LINGER_MS, undefined, { ref: false })]);
    this.#stop.abort();
  }

  #config(): Pick<Config, 'notify' | 'publicUrl'> {
    try {
      return this.#services().homeSettings().config;
    } catch {
      // A mistake in the config must not fail a write.
      return { notify: [] };
    }
  }

  async #sendDue(all: boolean): Promise<void> {
    // As a write, it follows the one that queued them.
    const stored = await this.#services().store.write((tx) => tx.notices.all({}));
    const due = stored.filter(
      ({ id }) => !this.#taken.has(id) && (this.#own.has(id) || all || ageOf(id) > ABANDONED_MS),
    );
    for (const { id } of due) this.#taken.add(id);
    await Promise.all(due.map((notice) => this.#settle(notice)));
  }

  /** It is out of the store during each attempt, since after a crash nobody could tell whether it had arrived. */
  async #settle(notice: Notice, [pause, ...later] = PAUSES_MS): Promise<void> {
    const { id, title, link, needsYou } = notice;
    const { store, shell, warn } = this.#services();
    const { signal } = this.#stop;
    const { notify, publicUrl = this.address } = this.#config();
    const service = notify.find((each) => id.endsWith(idOfService(each)));
    const wasStored = await store.write(async (tx) => {
      const count = await tx.notices.count({ id });
      await tx.notices.remove({ id });
      return count > 0;
    });
    try {
      const url = link.startsWith('/') ? publicUrl + link : link;
      if (wasStored && service && ageOf(id) < STALE_MS)
        await sendNotice(service, { title: shell.secrets.mask(title), url, needsYou }, signal);
    } catch (error) {
      if (signal.aborted) return;
      const triesAgain = error instanceof PassingFailure && pause !== undefined;
      if (triesAgain) await store.write((tx) => tx.notices.add(notice));
      warn(`A notice was not sent${triesAgain ? ' yet' : ''}. ${messageOf(error)}`);
      if (triesAgain && (await sleep(pause, true, { signal }).catch(() => false))) await this.#settle(notice, later);
    }
    this.#own.delete(id);
    this.#taken.delete(id);
  }
}

function ageOf(id: string): number {
  return Date.now() - timeOf(id);
}
