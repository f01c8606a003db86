import { messageOf } from '@cadre/protocol';
import { Batch } from './batch.ts';
import { Lander } from './lander.ts';
import { canShareGate, type Piece, type QueueOptions, type Verdict } from './piece.ts';
import { RightOfWay } from './right-of-way.ts';
import { Ticket } from './ticket.ts';
import { Verifier } from './verifier.ts';

/** Lands work in one target, a batch at a time, and only trees that passed their gate. */
export class LandingQueue {
  readonly #options: QueueOptions;
  readonly #verifier: Verifier;
  readonly #rightOfWay = new RightOfWay(() => this.#wake());
  #waiting: Ticket[] = [];
  #isDraining = false;

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#verifier = new Verifier(options);
  }

  /** `files` are those that it changes. Rejects only with the reason of the piece's signal. */
  submit(piece: Piece, files: string[]): Promise<Verdict> {
    const ticket = new Ticket(piece, files);
    this.#waiting.push(ticket);
    this.#wake();
    return ticket.verdict;
  }

  /** The piece is not coming back soon, so others need not wait for it. */
  withdraw(id: string): void {
    this.#rightOfWay.end(id);
  }

  forgetGroup(group: string): void {
    this.#verifier.forget(group);
  }

  #wake(): void {
    if (!this.#isDraining) this.#options.whileBusy(this.#drain());
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    const { repository, target } = this.#options;
    // Work that comes while the gate's worktree is being made can share the first run.
    if (this.#ready()[0]?.piece.gate) await repository.worktrees.stocked;
    while (this.#ready().length > 0) await target.turns.add(() => this.#runBatch());
    this.#waiting = this.#waiting.filter(({ open }) => open);
    this.#isDraining = false;
  }

  /** Those with the right of way come first. */
  #ready(like?: Piece): Ticket[] {
    const rank = ({ piece }: Ticket): number => Number(!this.#rightOfWay.isHeldBy(piece.id));
    return this.#waiting
      .filter(
        (ticket) => ticket.open && !this.#rightOfWay.blocks(ticket) && (!like || canShareGate(like, ticket.piece)),
      )
      .sort((a, b) => rank(a) - rank(b));
  }

  async #runBatch(): Promise<void> {
    const first = this.#ready()[0]?.piece;
    if (!first) return;
    const tickets = this.#ready(first);
    const lander = new Lander(this.#options, this.#verifier, this.#rightOfWay);
    try {
      await lander.answerRepeats(tickets);
      await new Batch(this.#options, this.#verifier, lander, () => this.#ready(first)).run(tickets);
    } catch (error) {
      for (const ticket of tickets) ticket.settle({ kind: 'blocked', reason: messageOf(error) });
    }
  }
}
