import { EventEmitter, on } from 'node:events';
import { type Call, CallLost, messageOf } from '@cadre/protocol';
import PQueue from 'p-queue';
import * as z from 'zod';

const PART_BYTES = 256 * 1024;
/** Just above the largest `workers.maxMb`. */
const MOST_BYTES = 2 ** 30;

/** One step of a call: a part of the next message's bytes, a message, or with neither its end. */
export const Frame = z.object({
  call: z.string(),
  from: z.string(),
  number: z.int(),
  part: z.string().optional(),
  message: z.looseObject({}).optional(),
});
export type Frame = z.infer<typeof Frame>;

/** Says whether the peer was listening. */
export type Publish = (peer: string, frame: Omit<Frame, 'from'>) => Promise<boolean>;

export function isEnd({ part, message }: Frame): boolean {
  return part === undefined && message === undefined;
}

/** A call as numbered frames, so that one which is missing or repeated ends it. */
export class FramedCall implements Call {
  readonly id: string;
  /** Empty until a worker has taken the job. */
  peer: string;
  readonly #ended = new AbortController();
  readonly signal = this.#ended.signal;
  readonly #arrivals = new EventEmitter();
  readonly #inbox = on(this.#arrivals, 'message', { signal: this.signal });
  readonly #outbox = new PQueue({ concurrency: 1 });
  readonly #publish: Publish;
  #parts: Buffer[] = [];
  #bytes = 0;
  #sent = 0;
  #received = 0;

  constructor(id: string, peer: string, publish: Publish) {
    this.id = id;
    this.peer = peer;
    this.#publish = publish;
  }

  send(message: object, bytes: Uint8Array = new Uint8Array()): void {
    if (this.signal.aborted) return;
    for (let at = 0; at < bytes.length; at += PART_BYTES)
      this.#post(() => ({ part: Buffer.copyBytesFrom(bytes, at, PART_BYTES).toString('base64') }));
    this.#post(() => ({ message: { ...message } }));
  }

  async receive(): ReturnType<Call['receive']> {
    const { value } = await this.#inbox.next().catch(() => ({ value: undefined }));
    if (!value) throw this.signal.reason;
    return value[0];
  }

  /** What has been sent still arrives. */
  close(reason: Error = new CallLost('The job was ended')): void {
    if (this.signal.aborted) return;
    if (this.peer) this.#post(() => ({}));
    this.#ended.abort(reason);
  }

  lose(why: string, isPeerGone = false): void {
    if (!this.signal.aborted) this.#outbox.clear();
    this.close(new CallLost(why, isPeerGone));
  }

  take(frame: Frame): void {
    if (isEnd(frame)) this.lose('The other side ended the job');
    else if (frame.number !== this.#received++) this.lose('The queue lost a message');
    else if (frame.part !== undefined) this.#gather(Buffer.from(frame.part, 'base64'));
    else {
      this.#arrivals.emit('message', { message: frame.message, bytes: Buffer.concat(this.#parts.splice(0)) });
      this.#bytes = 0;
    }
  }

  #gather(part: Buffer): void {
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes > MOST_BYTES) this.lose('The other side sent more than 1 GB');
  }

  /** A frame is made only when its turn comes, so that a large pack is never held as text. */
  #post(content: () => Pick<Frame, 'part' | 'message'>): void {
    this.#outbox
      .add(() => this.#publish(this.peer, { call: this.id, number: this.#sent++, ...content() }))
      .then(
        (isHeard) => isHeard || this.lose('The other side left the queue'),
        (error) => this.lose(`The queue refused a message (${messageOf(error)})`),
      );
  }
}
