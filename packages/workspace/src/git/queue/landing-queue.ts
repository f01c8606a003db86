import { type GateResult, messageOf } from '@cadre/protocol';
import { Batch } from './batch.ts';
import { canShareGate, type Piece, type QueueOptions, receiptOf, type Verdict } from './piece.ts';
import { stillFails } from './same-failure.ts';
import { Ticket } from './ticket.ts';
import { Verifier } from './verifier.ts';

/** Lands work in one directory, a batch at a time, and only trees that passed their gate. */
export class LandingQueue {
  readonly #options: QueueOptions;
  readonly #verifier: Verifier;
  #waiting: Ticket[] = [];
  #draining = false;

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#verifier = new Verifier(options);
  }

  /** Rejects only with the reason of the piece's signal. */
  submit(piece: Piece): Promise<Verdict> {
    const ticket = new Ticket(piece);
    this.#waiting.push(ticket);
    if (!this.#draining) void this.#drain();
    return ticket.verdict;
  }

  /** Lands the held work that a direct writer's edits have made green. The writer holds the directory. */
  async landHeldWith(piece: Piece): Promise<Extract<Verdict, { kind: 'landed' }> | undefined> {
    const along = await this.#landedUnheard(piece.group);
    if (along.length > 0) return { kind: 'landed', along };
    const ticket = new Ticket({ ...piece, work: { base: piece.work.tree, tree: piece.work.tree } });
    const attempt = new Batch(this.#options, this.#verifier, () => []).tryWithHeld([ticket], [piece.work]);
    const [verdict] = await Promise.all([ticket.verdict, attempt.finally(() => ticket.settle({ kind: 'green' }))]);
    return verdict.kind === 'landed' ? verdict : undefined;
  }

  /** Gates the piece's tree where it is, with the commands that `files` call for. For a direct writer, who holds the directory. */
  async verifyInPlace({ id, group, gate, work, signal }: Piece, files: string[]): Promise<GateResult> {
    if (!gate) return { status: 'green', checks: [] };
    const { directory } = this.#options;
    return this.#verifier.verify({ group, gate, tree: work.tree, files, pieceIds: [id], signal, directory });
  }

  /**
   * Whether the piece's base alone fails in a way that the piece did in place too. The base is gated in a worktree, which may be red
   * merely for lack of an ignored file, so being red is not enough.
   */
  async failedAlready({ group, gate, work, signal }: Piece, files: string[], inPlace: GateResult): Promise<boolean> {
    if (!gate) return false;
    const baseline = await this.#verifier.baseline({ group, gate, tree: work.base, files, signal });
    return baseline.status === 'red' && stillFails(baseline, inPlace);
  }

  forgetGroup(group: string): void {
    this.#verifier.forget(group);
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    while (this.#waiting.some(({ open }) => open)) {
      let batch: Ticket[] | undefined;
      try {
        await this.#options.exclusively(() => {
          batch = this.#takeBatch();
          return this.#run(batch);
        });
      } catch (error) {
        for (const ticket of batch ?? this.#waiting) ticket.settle({ kind: 'blocked', reason: messageOf(error) });
      }
    }
    this.#waiting = [];
    this.#draining = false;
  }

  #takeBatch(): Ticket[] {
    const first = this.#waiting.find(({ open }) => open);
    const batch = first ? this.#waitingLike(first.piece) : [];
    this.#waiting = this.#waiting.filter((ticket) => ticket.open && !batch.includes(ticket));
    return batch;
  }

  #waitingLike(piece: Piece): Ticket[] {
    return this.#waiting.filter((ticket) => ticket.open && canShareGate(piece, ticket.piece));
  }

  async #run(batch: Ticket[]): Promise<void> {
    const [first] = batch;
    if (!first) return;
    await this.#answerRepeats(batch);
    await new Batch(this.#options, this.#verifier, () => this.#waitingLike(first.piece)).run(batch);
  }

  /** Work that landed just before a crash is submitted again, and must not be merged a second time. */
  async #answerRepeats(batch: Ticket[]): Promise<void> {
    const repeats = batch.filter(({ piece }) => this.#hasLanded(piece));
    if (!repeats[0]) return;
    const siblings = await this.#landedUnheard(repeats[0].piece.group);
    const along = siblings.filter((sibling) => !batch.some(({ piece }) => piece.id === sibling.id));
    for (const ticket of repeats) ticket.settle({ kind: 'landed', along: ticket === repeats[0] ? along : [] });
  }

  async #landedUnheard(group: string): Promise<Piece[]> {
    return (await this.#options.unlanded(group)).filter((piece) => this.#hasLanded(piece));
  }

  #hasLanded(piece: Piece): boolean {
    return this.#options.repository.workingTree(this.#options.directory).hasLanded(receiptOf(piece));
  }
}
