import type { Call } from '@cadre/protocol';
import { type Job, WaitingError, Worker } from 'bullmq';
import PQueue from 'p-queue';
import { LEASE_MS, Link, PREFIX } from './link.ts';
import { commonQueue, type Label, ownQueue, Ticket } from './queues.ts';

export interface IntakeOptions extends Label {
  url: string;
  /** Must not reject. The job holds a slot until it ends, or until it calls `leaveSlot`. */
  serve(call: Call, leaveSlot: () => void): Promise<void>;
  /** Is told when the queue is lost, and when it is back. */
  onReach(isReachable: boolean): void;
}

/** A worker's side of the queue. Its slots are shared by the jobs that any worker may take and by those that are its own. */
export class Intake {
  readonly #link: Link;
  readonly #serve: IntakeOptions['serve'];
  readonly #slots: PQueue;
  readonly #takers: Worker[];

  static async open(options: IntakeOptions): Promise<Intake> {
    const { url, name, version, slots } = options;
    const intake = new Intake(await Link.open(url, JSON.stringify({ name, version, slots })), options);
    await Promise.all(intake.#takers.map((taker) => taker.waitUntilReady()));
    return intake;
  }

  private constructor(link: Link, { version, slots, serve, onReach }: IntakeOptions) {
    this.#link = link;
    this.#serve = serve;
    this.#slots = new PQueue({ concurrency: slots });
    const options = {
      connection: link.redis,
      prefix: PREFIX,
      concurrency: slots,
      lockDuration: LEASE_MS,
      stalledInterval: LEASE_MS / 2,
      runRetryDelay: 1000,
      // Handing a ticket out again is always safe: the server gives its job to one worker only.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
    };
    this.#takers = [
      new Worker(commonQueue(version), (job, token) => this.#takeIfFree(job, token), options),
      new Worker(ownQueue(link.id), (job) => this.#take(job), options),
    ];
    // Those of the connection and of lost locks, which the link deals with.
    for (const taker of this.#takers) taker.on('error', () => {});
    let wasReachable = true;
    const report = (isReachable: boolean) => (): void => {
      if (isReachable !== wasReachable) onReach(isReachable);
      wasReachable = isReachable;
    };
    link.redis.on('reconnecting', report(false)).on('ready', report(true));
  }

  /** Its jobs are lost, and so go elsewhere or count as interrupted. */
  close(): Promise<void> {
    return this.#link.close(() => Promise.all(this.#takers.map((taker) => taker.close())));
  }

  /** While its own jobs fill its slots, another worker may have one free. */
  async #takeIfFree(job: Job, token: string | undefined): Promise<void> {
    if (this.#slots.pending < this.#slots.concurrency) return this.#take(job);
    await job.moveToWait(token);
    await this.#slots.add(() => undefined);
    throw new WaitingError();
  }

  #take({ data }: Job): Promise<void> {
    const ticket = Ticket.parse(data);
    return this.#slots.add(async () => {
      if (this.#link.hasCall(ticket.call)) return;
      const call = this.#link.openCall(ticket.call, ticket.server);
      call.send({});
      await new Promise<void>((leaveSlot) => {
        void this.#serve(call, leaveSlot).finally(() => {
          call.close();
          leaveSlot();
        });
      });
    });
  }
}
