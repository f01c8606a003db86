import { type GateResult, messageOf } from '@cadre/protocol';
import { together } from '../disk/together.ts';
import type { Gate } from '../gate/run-gate.ts';
import { changedFiles } from '../git/trees.ts';
import type { Failure, Lander } from './lander.ts';
import { type Piece, type QueueOptions, receiptOf, type Verdict } from './piece.ts';
import { Ticket, whileWanted } from './ticket.ts';
import type { Baseline, Verifier } from './verifier.ts';

interface Red {
  verdict: Extract<Verdict, { kind: 'red' }>;
  /** The lander's count of landings when it was found red. */
  at: number;
}

type Candidate = Ticket | Piece;

/** Bounds the search for work that is only green together, which grows with the square of the red work. */
const MAX_JOINT_TRIES = 12;

const ONLY_IN_CHECKOUT = `The checks pass in the checkout, but fail on the same files in a worktree, so they \
cannot judge this work. \`cadre doctor --gate\` shows how they fail.`;

/** Gives a verdict to each of some tickets that share a gate, while the target is held. */
export class Batch {
  readonly #options: QueueOptions;
  readonly #verifier: Verifier;
  readonly #lander: Lander;
  readonly #reds = new Map<Ticket, Red>();
  readonly #tried = new Set<string>();
  /** The tickets that wait and could share the gate, those that have come since among them. */
  readonly #waiting: () => Ticket[];

  constructor(options: QueueOptions, verifier: Verifier, lander: Lander, waiting: () => Ticket[]) {
    this.#options = options;
    this.#verifier = verifier;
    this.#lander = lander;
    this.#waiting = waiting;
  }

  async run(tickets: Ticket[]): Promise<void> {
    await this.#tryWithHeld(tickets.filter(({ open }) => open));
    await this.#sift(tickets);
    for (;;) {
      // What landed after a piece was found red may be just what it lacked.
      const outdated = [...this.#reds].flatMap(([ticket, { at }]) =>
        ticket.open && at < this.#lander.landings ? ticket : [],
      );
      if (outdated.length > 0) await this.#sift(outdated);
      else if (!(await this.#tryTogether())) break;
    }
    for (const [ticket, { verdict }] of this.#reds) ticket.settle(verdict);
  }

  /** Held work gets no verdict of its own again, and these tickets may be just what it lacked. */
  async #tryWithHeld(tickets: Ticket[]): Promise<void> {
    const first = tickets[0]?.piece;
    if (!first?.gate || first.verifyOnly) return;
    // New work on a held piece's files may be its replacement, and then both must not land.
    const taken = new Set(tickets.flatMap(({ files }) => files));
    const held: Piece[] = [];
    for (const piece of await this.#siblingsOf(first.group, tickets)) {
      const files = piece.isHeld && (await changedFiles(this.#options.repository.checkout.git, piece.work));
      if (files && !files.some((path) => taken.has(path))) held.push(piece);
    }
    for (const some of held.length > 1 ? [held, ...allButOne(held), ...held.map((piece) => [piece])] : [held]) {
      const along = some.filter((piece) => this.#verifier.mayTryAgain(piece));
      if (along.length > 0) await Promise.allSettled([this.#lander.attempt(tickets, along)]);
      if (this.#lander.landings > 0) return;
    }
  }

  /** Ends with each ticket settled, red, or waiting for another's conflict. */
  async #sift(tickets: Ticket[]): Promise<void> {
    for (const ticket of tickets) this.#reds.delete(ticket);
    const undecided = (): Ticket[] => tickets.filter((ticket) => this.#lander.isDue(ticket) && !this.#reds.has(ticket));
    // On a branch each piece becomes a commit, and each commit must have passed.
    const next = (): Ticket[] => undecided().slice(0, this.#options.branch ? 1 : undefined);
    for (let rest = next(); rest.length > 0; rest = next()) {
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

  async #diagnose({ tickets, merged, gate, result }: Failure): Promise<void> {
    const [ticket, another] = tickets;
    if (!ticket) return;
    const job = { group: ticket.piece.group, gate, work: merged, signal: whileWanted(tickets) };
    const [{ inWorktree, passesInCheckout }, halves] = await together(
      result.redefined ? Promise.resolve(NOT_ASKED) : this.#verifier.baseline(job),
      this.#halve(tickets, gate),
    );
    const baseline = inWorktree.status === 'green' ? undefined : inWorktree;
    if (another) {
      // On a red target, any half would be red too unless it held the mend and nothing else that fails.
      for (const part of baseline ? tickets.map((each) => [each]) : halves) await this.#sift(part);
      return;
    }
    const reason = passesInCheckout ? ONLY_IN_CHECKOUT : obstacleIn(result, baseline);
    if (reason) ticket.settle({ kind: 'blocked', reason, gate: result });
    else
      this.#reds.set(ticket, { verdict: { kind: 'red', gate: result, merged, baseline }, at: this.#lander.landings });
  }

  /** Where there is room both are gated at once. A green one goes first: the other is then known to fail on top of it. */
  async #halve(tickets: Ticket[], gate: Gate): Promise<Ticket[][]> {
    const middle = Math.ceil(tickets.length / 2);
    const halves = [tickets.slice(0, middle), tickets.slice(middle)];
    if (tickets.length < 2 || !(await gate.venue.hasRoomFor(2))) return halves;
    // The attempt that follows meets any failure again, and reports it.
    const [first, second] = await Promise.all(
      halves.map((half) => this.#lander.wouldPass(half, gate).catch(() => false)),
    );
    return second && !first ? halves.toReversed() : halves;
  }

  /** Tries the red work with all its unlanded siblings, then with each left out, then in pairs. True if anything landed. */
  async #tryTogether(): Promise<boolean> {
    const reds = [...this.#reds.keys()].filter((ticket) => ticket.open && !ticket.piece.verifyOnly);
    if (!reds[0]) return false;
    const tickets = [...new Set([...reds, ...this.#waiting()])];
    const all: Candidate[] = [...tickets, ...(await this.#siblingsOf(reds[0].piece.group, tickets))];
    const pairs = reds.flatMap((red, at) => all.slice(at + 1).map((other) => [red, other]));
    const before = this.#lander.landings;
    // On a target that was red already, every smaller set would most likely be red too.
    const wasRed = [...this.#reds.values()].some(({ verdict }) => verdict.baseline);
    for (const some of [all, ...(wasRed ? [] : [...allButOne(all), ...pairs])]) {
      const [own, along] = [
        some.filter((each) => each instanceof Ticket),
        some.filter((each): each is Piece => !(each instanceof Ticket)),
      ];
      const name = JSON.stringify([before, own.map(({ piece }) => piece.id), along.map(({ id }) => id)]);
      const isNew = some.length > 1 && own.some((ticket) => reds.includes(ticket)) && !this.#tried.has(name);
      if (!isNew || this.#tried.size >= MAX_JOINT_TRIES) continue;
      this.#tried.add(name);
      // A combination that cannot be merged, gated or written is no help; each piece keeps its own verdict.
      await Promise.allSettled([this.#lander.attempt(own, along)]);
      if (this.#lander.landings > before) return true;
    }
    return false;
  }

  async #siblingsOf(group: string, tickets: Ticket[]): Promise<Piece[]> {
    const { target, unlanded } = this.#options;
    const queued = new Set(tickets.map(({ piece }) => piece.id));
    return (await unlanded(group)).filter((piece) => !queued.has(piece.id) && !target.landedAs(receiptOf(piece)));
  }
}

const NOT_ASKED: Baseline = { inWorktree: { status: 'green', checks: [] }, passesInCheckout: false };

/** With more, leaving each out in turn would use up all the tries. */
function allButOne<Item>(items: Item[]): Item[][] {
  return items.length > 2 && items.length <= MAX_JOINT_TRIES / 2 ? items.map((_, at) => items.toSpliced(at, 1)) : [];
}

/** Why it is no use sending the work back to its writer. */
function obstacleIn({ status, checks, redefined }: GateResult, baseline: GateResult | undefined): string | undefined {
  if (redefined)
    return `It changes how the checks are defined, in ${redefined.join(', ')}, and fails them as they were.`;
  if (status !== 'setup-failed' || baseline?.status !== status) return undefined;
  const { name, output = '', hint } = checks.at(-1) ?? {};
  return [`The worktree's setup failed at "${name}": ${output.trim().slice(-1000)}`, hint].filter(Boolean).join('\n');
}
