import PQueue from 'p-queue';
import { addDelta, emptyDraft, type RawAnswer, type Tokens } from '../adapter.ts';
import { Failure, isBusy, kindOf } from '../calls/failure.ts';
import type { Vigil } from '../pacing/vigil.ts';
import type { ModelRequest } from '../types.ts';
import { Batch } from './batch.ts';
import type { BridgedCall } from './bridge.ts';
import type { Driver, Listener } from './driver.ts';

interface Waiter {
  request: ModelRequest;
  driver: Driver;
  vigil: Vigil;
  resolve(step: Step): void;
  reject(error: unknown): void;
}

export interface Step {
  draft: RawAnswer;
  /** Left out when the CLI's turn has ended. */
  batch?: Batch;
}

/** Cuts what a CLI does into the steps that the loop expects: a reply ends with its tool calls, or with the turn. */
export class Steps implements Listener {
  /** Set once the CLI cannot go on from the last step. */
  failure: unknown;
  readonly #stallMs: number;
  #draft = emptyDraft();
  #arrived: BridgedCall[] = [];
  #waiter: Waiter | undefined;
  #timer: NodeJS.Timeout | undefined;
  #paragraphEnded = false;
  #questions = 0;
  /** Questions are put to the user one at a time, and only during a step. */
  readonly #asking = new PQueue({ concurrency: 1 });
  #onNextStep = (): void => {};

  constructor(stallMs: number) {
    this.#stallMs = stallMs;
  }

  next(request: ModelRequest, driver: Driver, vigil: Vigil): Promise<Step> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.#waiter = { request, driver, vigil, resolve, reject };
      if (this.#draft.text) request.onDelta?.('text', this.#draft.text);
      this.#onNextStep();
      this.stirred();
    });
  }

  called(call: BridgedCall): void {
    this.#arrived.push(call);
    this.stirred();
  }

  paragraph(): void {
    this.#paragraphEnded = true;
  }

  delta(channel: 'text' | 'reasoning', said: string): void {
    const text = channel === 'text' && this.#paragraphEnded && this.#draft.text ? `\n\n${said}` : said;
    if (channel === 'text') this.#paragraphEnded = false;
    if (this.#waiter) addDelta(this.#draft, this.#waiter.request, channel, text);
    else this.#draft[channel] += text;
  }

  stirred(): void {
    clearTimeout(this.#timer);
    if (this.#questions) this.#waiter?.vigil.rest();
    if (!this.#waiter || this.#questions) return;
    this.#waiter.vigil.listen();
    this.#arrived = this.#arrived.filter(({ signal }) => !signal.aborted);
    const stall = (): void => this.failed(new Failure('crashed', `it did nothing for ${this.#stallMs / 1000} seconds`));
    if (!this.#arrived.length) this.#timer = setTimeout(stall, this.#stallMs);
    else this.#timer = setTimeout(() => this.#handOver(), this.#waiter.driver.graceMs(this.#arrived.length));
  }

  retrying(reason: string, waitMs: number): void {
    for (const call of this.#arrived.splice(0))
      call.answer({
        content: [{ type: 'text', text: 'Not run: the reply was cut off. Call it again.' }],
        isError: true,
      });
    Object.assign(this.#draft, { text: '', reasoning: '' });
    this.#waiter?.request.onRetry?.(reason, isBusy(kindOf(reason)));
    this.#waiter?.vigil.backOff(reason, waitMs);
  }

  used(tokens: Tokens, costUsd?: number): void {
    for (const name of Object.keys(tokens) as (keyof Tokens)[]) this.#draft.tokens[name] += tokens[name];
    if (costUsd) this.#draft.costUsd = (this.#draft.costUsd ?? 0) + costUsd;
  }

  async permit(title: string, detail: string): Promise<boolean> {
    this.#questions += 1;
    this.stirred();
    const allowed = await this.#asking.add(() => this.#ask(title, detail));
    this.#questions -= 1;
    this.stirred();
    return allowed;
  }

  ended(stop: RawAnswer['stop']): void {
    this.#draft.stop = stop;
    if (this.#waiter) this.#finish();
    else this.failed(new Failure('crashed', 'it ended its turn without its tool results'));
  }

  failed(error: unknown): void {
    clearTimeout(this.#timer);
    this.failure ??= error;
    this.#waiter?.reject(error);
    this.#waiter = undefined;
  }

  /** What the step that failed had come to. */
  takeUnfinished(): RawAnswer {
    const draft = this.#draft;
    this.#draft = emptyDraft();
    return draft;
  }

  async #ask(title: string, detail: string): Promise<boolean> {
    if (!this.#waiter)
      await new Promise<void>((resolve) => {
        this.#onNextStep = resolve;
      });
    try {
      return (await this.#waiter?.request.askPermission?.(title, detail)) ?? false;
    } catch (error) {
      this.failed(error);
      return false;
    }
  }

  #handOver(): void {
    if (this.#arrived.some(({ signal }) => signal.aborted)) this.stirred();
    else this.#finish(new Batch(this.#arrived.splice(0)));
  }

  #finish(batch?: Batch): void {
    clearTimeout(this.#timer);
    this.#waiter?.resolve({ draft: { ...this.#draft, calls: batch?.calls ?? [] }, batch });
    this.#waiter = undefined;
    this.#draft = emptyDraft();
  }
}
