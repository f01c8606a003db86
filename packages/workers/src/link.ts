import { setTimeout as sleep } from 'node:timers/promises';
import { Relay, type RelayNodeState } from 'bullmq';
import type { Redis } from 'ioredis';
import { Frame, FramedCall, isEnd, type Publish } from './call.ts';
import { connect } from './connect.ts';

/** A process that the queue has not heard from for this long counts as gone. */
export const LEASE_MS = 8000;
export const LOOK_INTERVAL_MS = 500;
const FAREWELL_MS = 2000;
const LARGEST_FRAME = 16 << 20;
export const PREFIX = 'cadre';

/** A server's or a worker's presence at the queue, and its calls. BullMQ's relay keeps the leases and carries the frames. */
export class Link {
  readonly redis: Redis;
  readonly #relay: Relay;
  readonly #calls = new Map<string, FramedCall>();
  readonly #watch: NodeJS.Timeout;
  #isLooking = false;
  /** While the queue cannot be reached. */
  downSince: number | undefined;

  /** Others read the `label` in their list of peers. */
  static async open(url: string, label?: string): Promise<Link> {
    const link = new Link(await connect(url), label);
    await link.#relay.subscribe(`to.${link.id}`, ({ data }) => link.#take(data));
    return link;
  }

  private constructor(redis: Redis, name: string | undefined) {
    this.redis = redis;
    this.#relay = new Relay({
      connection: redis,
      prefix: PREFIX,
      name,
      leaseDuration: LEASE_MS,
      heartbeatInterval: LEASE_MS / 8,
      maxMessageSize: LARGEST_FRAME,
    });
    this.#watch = setInterval(() => void this.#loseCallsOfTheGone(), LOOK_INTERVAL_MS);
    // The queue may have restarted, and then nobody can tell which frames have arrived.
    redis.on('close', () => {
      this.downSince ??= Date.now();
      this.#loseAll('The connection to the queue broke');
    });
    redis.on('ready', () => {
      this.downSince = undefined;
    });
    this.#relay.on('recovered', () => this.#loseAll('The connection to the queue broke'));
  }

  get id(): string {
    return this.#relay.nodeId;
  }

  get openCalls(): number {
    return this.#calls.size;
  }

  hasCall(id: string): boolean {
    return this.#calls.has(id);
  }

  /** With no `peer`, it is with whoever speaks first. */
  openCall(id: string, peer = ''): FramedCall {
    const call = new FramedCall(id, peer, this.#publish);
    this.#calls.set(id, call);
    call.signal.addEventListener('abort', () => this.#calls.delete(id));
    return call;
  }

  /** Waits while the queue is down. */
  async peers(): Promise<RelayNodeState[]> {
    return (await this.#relay.getNodes()).filter(({ lastHeartbeat }) => lastHeartbeat !== undefined);
  }

  /** `first` closes what else uses its connection. Nothing waits long for a queue that is down. */
  async close(first?: () => Promise<unknown>): Promise<void> {
    clearInterval(this.#watch);
    const leave = async (): Promise<void> => {
      const closing = first?.();
      this.#loseAll('Cadre is closing');
      await closing;
      await this.#relay.close();
    };
    await Promise.race([leave().catch(() => undefined), sleep(FAREWELL_MS, undefined, { ref: false })]);
    this.redis.disconnect();
  }

  readonly #publish: Publish = async (peer, frame) =>
    (await this.#relay.publish(`to.${peer}`, { ...frame, from: this.id })).nodes > 0;

  #take(data: unknown): void {
    const frame = Frame.safeParse(data).data;
    if (!frame) return;
    const call = this.#calls.get(frame.call);
    if (call) call.peer ||= frame.from;
    if (call?.peer === frame.from) call.take(frame);
    // So a job that the queue hands out twice is done once.
    else if (!isEnd(frame)) this.#publish(frame.from, { call: frame.call, number: 0 }).catch(() => undefined);
  }

  async #loseCallsOfTheGone(): Promise<void> {
    const calls = [...this.#calls.values()].filter(({ peer }) => peer);
    if (calls.length === 0 || this.#isLooking) return;
    this.#isLooking = true;
    const peers = await this.peers().catch(() => undefined);
    this.#isLooking = false;
    for (const call of peers ? calls : [])
      if (!peers?.some(({ id }) => id === call.peer)) call.lose('The worker died or was cut off', true);
  }

  #loseAll(why: string): void {
    for (const call of [...this.#calls.values()]) call.lose(why);
  }
}
