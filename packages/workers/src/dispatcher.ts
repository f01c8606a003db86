import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CadreError,
  type Call,
  CallLost,
  type CallTerms,
  messageOf,
  nameOfQueue,
  parseJson,
  type WorkerSummary,
  type Workers,
} from '@cadre/protocol';
import { Queue } from 'bullmq';
import type { FramedCall } from './call.ts';
import { Link, LOOK_INTERVAL_MS, PREFIX } from './link.ts';
import { commonQueue, Label, ownQueue, type Ticket } from './queues.ts';

/** A job that takes its worker down, by its memory say, must not do so for ever. */
const MOST_CALLS = 10;
const LONGEST_OUTAGE_MS = 60_000;
const LIST_TIMEOUT_MS = 3000;

/** A server's side of the queue. */
export class Dispatcher implements Workers {
  readonly #link: Link;
  readonly #address: string;
  readonly #version: string;
  readonly #queues = new Map<string, Queue<Ticket>>();
  #isClosed = false;

  static async open(url: string, version: string): Promise<Dispatcher> {
    return new Dispatcher(await Link.open(url), nameOfQueue(url), version);
  }

  private constructor(link: Link, address: string, version: string) {
    this.#link = link;
    this.#address = address;
    this.#version = version;
  }

  /** Undefined while the queue does not answer. */
  async list(): Promise<WorkerSummary[] | undefined> {
    if (this.#link.downSince) return undefined;
    const peers = await Promise.race([this.#link.peers(), sleep(LIST_TIMEOUT_MS, undefined, { ref: false })]).catch(
      () => undefined,
    );
    return peers?.flatMap(({ info, registeredAt: since }) => {
      const label = Label.safeParse(parseJson(info.name ?? '')).data;
      const problem = `It runs Cadre ${label?.version}, and this is ${this.#version}. Install the same version on both.`;
      return label ? { ...label, since, problem: label.version === this.#version ? null : problem } : [];
    });
  }

  async freeSlots(): Promise<number> {
    const usable = ((await this.list()) ?? []).filter(({ problem }) => !problem);
    return usable.reduce((sum, { slots }) => sum + slots, 0) - this.#link.openCalls;
  }

  /** BullMQ hands on a job that was never answered. This loop is for those that were, and for a queue that forgot all. */
  async call<Result>(terms: CallTerms, converse: (call: Call) => Promise<Result>): Promise<Result> {
    const { signal } = terms;
    for (let [worker, answered] = [terms.worker, 0]; ; ) {
      signal?.throwIfAborted();
      if (this.#isClosed) throw new CadreError('workspace-error', 'The job was stopped because Cadre is closing.');
      const call = this.#submit(worker);
      const stop = (): void => call.close();
      signal?.addEventListener('abort', stop);
      try {
        await this.#answerTo(call, terms);
        answered += 1;
        return await converse(call);
      } catch (error) {
        call.close();
        signal?.throwIfAborted();
        if (!(error instanceof CallLost)) throw error;
        if (answered === MOST_CALLS)
          throw new CadreError(
            'workspace-error',
            `${error.message}, ${MOST_CALLS} times over. See the workers' output.`,
          );
        if (error.isPeerGone) worker = undefined;
        else await sleep(LOOK_INTERVAL_MS);
      } finally {
        signal?.removeEventListener('abort', stop);
      }
    }
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#link.close(() => Promise.all([...this.#queues.values()].map((queue) => queue.close())));
  }

  #submit(worker: string | undefined): FramedCall {
    const call = this.#link.openCall(randomUUID(), worker);
    const name = worker ? ownQueue(worker) : commonQueue(this.#version);
    const queue = this.#queues.get(name) ?? this.#openQueue(name);
    queue
      .add('job', { server: this.#link.id, call: call.id }, { removeOnComplete: true, removeOnFail: true })
      .catch((error) =>
        call.close(
          new CadreError('workspace-error', `The queue at ${this.#address} refused the job: ${messageOf(error)}`),
        ),
      );
    return call;
  }

  #openQueue(name: string): Queue<Ticket> {
    const queue = new Queue<Ticket>(name, {
      connection: this.#link.redis,
      prefix: PREFIX,
      streams: { events: { maxLen: 100 } },
    });
    // Those of the connection, which the link deals with.
    queue.on('error', () => {});
    this.#queues.set(name, queue);
    return queue;
  }

  async #answerTo(call: Call, { onWait }: CallTerms): Promise<void> {
    const answer = call.receive().then(() => true as const);
    let told: string | null = null;
    try {
      for (;;) {
        const look = sleep(LOOK_INTERVAL_MS, undefined, { ref: false }).then(() => this.list());
        const workers = await Promise.race([answer, look]);
        if (workers === true) return;
        const reason = this.#holdUp(workers);
        if (reason !== told) onWait?.(reason);
        told = reason;
      }
    } finally {
      if (told) onWait?.(null);
    }
  }

  /** Why no job is being taken. Throws if waiting is no use. */
  #holdUp(workers: WorkerSummary[] | undefined): string | null {
    if (!workers) {
      const unreachable = `The workers' queue at ${this.#address} cannot be reached`;
      if (Date.now() - (this.#link.downSince ?? Date.now()) < LONGEST_OUTAGE_MS) return `${unreachable}.`;
      throw new CadreError('workspace-error', `${unreachable}, and has not been for a minute. See that it runs.`);
    }
    const [first] = workers;
    if (!first)
      return `No worker is running. This goes on once you start \`cadre worker\` on the queue at ${this.#address}.`;
    if (workers.some(({ problem }) => !problem)) return null;
    throw new CadreError('workspace-error', `The worker ${first.name} cannot be used. ${first.problem}`);
  }
}
