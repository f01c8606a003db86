import { type GateResult, messageOf } from '@cadre/protocol';
import { Batch } from './batch.ts';
import { canShareGate, type Piece, type QueueOptions, receiptOf, type Verdict } from './piece.ts';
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
    const ticket = new Ticket({ ...piece, work: { base: piece.work.tree, tree: piece.work.tree } });
    const attempt = new Batch(this.#options, this.#verifier, () => []).tryWithHeld([ticket]);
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
  async failedAlready({ group, gate, work, signal }: Piece, inPlace: GateResult): Promise<boolean> {
    if (!gate) return false;
    const files = await this.#options.repository.changedFiles(work);
    const baseline = await this.#verifier.baseline({ group, gate, tree: work.base, files, signal });
    const saidNow = new Set(gistOf(inPlace));
    return baseline.status === 'red' && gistOf(baseline).every((word) => saidNow.has(word));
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
    const { repository, directory, unlanded } = this.#options;
    const landed = (piece: Piece): boolean => repository.workingTree(directory).hasLanded(receiptOf(piece));
    const repeats = batch.filter(({ piece }) => landed(piece));
    if (!repeats[0]) return;
    const siblings = await unlanded(repeats[0].piece.group);
    const along = siblings.filter((sibling) => landed(sibling) && !batch.some(({ piece }) => piece.id === sibling.id));
    for (const ticket of repeats) ticket.settle({ kind: 'landed', along: ticket === repeats[0] ? along : [] });
  }
}

/** What failed and how, less the times, counts and paths that differ from run to run. */
function gistOf({ checks }: GateResult): string[] {
  const failed = checks.filter(({ status }) => status !== 'passed');
  return failed.flatMap(({ name, output }) => [name, ...output.split(/\s+/).filter((word) => !/[\d/]/.test(word))]);
}
