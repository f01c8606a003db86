import { type GateResult, messageOf, type Work } from '@cadre/protocol';
import { type Failure, Lander } from './lander.ts';
import { type Piece, type QueueOptions, receiptOf, type Verdict } from './piece.ts';
import { type Ticket, whileWanted } from './ticket.ts';
import type { Verifier } from './verifier.ts';

interface Red {
  verdict: Verdict;
  /** The lander's count of landings when it was found red. */
  at: number;
}

/** Bounds the search for work that is only green together, which grows with the square of the red work. */
const MAX_JOINT_TRIES = 6;

/** Gives a verdict to each of some tickets that share a gate, while the directory is held. */
export class Batch {
  readonly #options: QueueOptions;
  readonly #verifier: Verifier;
  readonly #lander: Lander;
  readonly #reds = new Map<Ticket, Red>();
  readonly #tried = new Set<string>();
  /** The tickets that have come since, and could share the gate. */
  readonly #latecomers: () => Ticket[];

  constructor(options: QueueOptions, verifier: Verifier, latecomers: () => Ticket[]) {
    this.#options = options;
    this.#verifier = verifier;
    this.#lander = new Lander(options, verifier);
    this.#latecomers = latecomers;
  }

  async run(tickets: Ticket[]): Promise<void> {
    await this.tryWithHeld(tickets);
    await this.#sift(tickets);
    for (;;) {
      // What landed after a piece was found red may be just what it lacked.
      const outdated = [...this.#reds].find(([ticket, { at }]) => ticket.open && at < this.#lander.landings);
      if (outdated) await this.#sift([outdated[0]]);
      else if (!(await this.#tryTogether())) break;
    }
    for (const [ticket, { verdict }] of this.#reds) ticket.settle(verdict);
  }

  /** Held work gets no verdict of its own again, and these tickets may be just what it lacked. */
  async tryWithHeld(tickets: Ticket[], works = tickets.map(({ piece }) => piece.work)): Promise<void> {
    const first = tickets[0]?.piece;
    if (!first?.gate || first.verifyOnly) return;
    const held = await this.#heldBeside(works, await this.#siblingsOf(first.group, tickets));
    for (const some of held.length > 1 ? [held, ...held.map((piece) => [piece])] : [held]) {
      const along = some.filter((piece) => this.#verifier.mayTryAgain(piece));
      if (along.length > 0) await Promise.allSettled([this.#lander.attempt(tickets, along)]);
      if (this.#lander.landings > 0) return;
    }
  }

  /** New work on a held piece's files may be its replacement, and then both must not land. */
  async #heldBeside(works: Work[], siblings: Piece[]): Promise<Piece[]> {
    const { repository } = this.#options;
    const beside: Piece[] = [];
    for (const piece of siblings.filter(({ isHeld }) => isHeld)) {
      const [own = [], ...others] = await Promise.all(
        [piece.work, ...works].map((work) => repository.changedFiles(work)),
      );
      const taken = new Set(others.flat());
      if (!own.some((path) => taken.has(path))) beside.push(piece);
    }
    return beside;
  }

  /** Ends with each ticket settled or red. */
  async #sift(tickets: Ticket[]): Promise<void> {
    for (const ticket of tickets) this.#reds.delete(ticket);
    const undecided = (): Ticket[] => tickets.filter((ticket) => ticket.open && !this.#reds.has(ticket));
    for (let rest = undecided(); rest.length > 0; rest = undecided()) {
      try {
        const failure = await this.#lander.attempt(rest);
        if (failure) await this.#diagnose(failure);
      } catch (error) {
        // One piece's trouble must not hold the others.
        if (rest.length > 1) for (const ticket of undecided()) await this.#sift([ticket]);
        else rest[0]?.settle({ kind: 'blocked', reason: messageOf(error) });
      }
    }
  }

  async #diagnose(failure: Failure): Promise<void> {
    const { tickets, merged, gate } = failure;
    const denied = gate.status !== 'red';
    const baseline = denied && tickets.length === 1 ? undefined : await this.#baseline(failure);
    const failedAlready = baseline?.status === gate.status;
    if (tickets.length > 1 && !failedAlready) {
      const half = Math.ceil(tickets.length / 2);
      await this.#sift(tickets.slice(0, half));
      await this.#sift(tickets.slice(half));
      return;
    }
    for (const ticket of tickets) {
      if (denied) ticket.settle({ kind: 'blocked', reason: reasonOf(gate), gate });
      else {
        const own = await this.#options.repository.rebase(ticket.piece.work, merged.base);
        const verdict: Verdict = own.conflicts
          ? { kind: 'conflict', files: Object.keys(own.conflicts), merged: own }
          : { kind: 'red', gate, merged: own, alreadyRed: failedAlready };
        this.#reds.set(ticket, { verdict, at: this.#lander.landings });
      }
    }
  }

  async #baseline({ tickets, merged, files }: Failure): Promise<GateResult | undefined> {
    const piece = tickets[0]?.piece;
    if (!piece?.gate) return undefined;
    const job = { group: piece.group, gate: piece.gate, tree: merged.base, files, signal: whileWanted(tickets) };
    return this.#verifier.baseline(job);
  }

  /** Tries the red work with all its unlanded siblings, then in pairs. Returns whether anything landed. */
  async #tryTogether(): Promise<boolean> {
    const reds = [...this.#reds.keys()].filter((ticket) => ticket.open && !ticket.piece.verifyOnly);
    if (!reds[0]) return false;
    const tickets = [...reds, ...this.#latecomers()];
    const siblings = await this.#siblingsOf(reds[0].piece.group, tickets);
    const pairs = reds.flatMap((red, at): [Ticket[], Piece[]][] => [
      ...tickets.slice(at + 1).map((other): [Ticket[], Piece[]] => [[red, other], []]),
      ...siblings.map((sibling): [Ticket[], Piece[]] => [[red], [sibling]]),
    ]);
    const before = this.#lander.landings;
    // On a checkout that was red already, every pair would most likely be red too.
    const wasRed = [...this.#reds.values()].some(({ verdict }) => verdict.kind === 'red' && verdict.alreadyRed);
    for (const [some, along] of [[tickets, siblings] as const, ...(wasRed ? [] : pairs)]) {
      const name = JSON.stringify([before, some.map(({ piece }) => piece.id), along.map(({ id }) => id)]);
      if (some.length + along.length < 2 || this.#tried.has(name) || this.#tried.size >= MAX_JOINT_TRIES) continue;
      this.#tried.add(name);
      // A combination that cannot be merged, gated or written is no help; each piece keeps its own verdict.
      await Promise.allSettled([this.#lander.attempt(some, along)]);
      if (this.#lander.landings > before) return true;
    }
    return false;
  }

  async #siblingsOf(group: string, tickets: Ticket[]): Promise<Piece[]> {
    const { repository, directory, unlanded } = this.#options;
    const queued = new Set(tickets.map(({ piece }) => piece.id));
    return (await unlanded(group)).filter(
      (piece) =>
        !queued.has(piece.id) && !piece.verifyOnly && !repository.workingTree(directory).hasLanded(receiptOf(piece)),
    );
  }
}

function reasonOf(gate: GateResult): string {
  const denied = gate.status === 'denied';
  const check = gate.checks.findLast(({ status }) => (denied ? status === 'denied' : status !== 'passed'));
  const what = denied ? `The sandbox stopped "${check?.name}"` : `The worktree's setup failed at "${check?.name}"`;
  return `${what}: ${check?.output.trim().slice(-1000)}`;
}
