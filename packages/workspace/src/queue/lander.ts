import { CadreError, type GateResult, type Work } from '@cadre/protocol';
import { type Gate, termsOf } from '../gate/run-gate.ts';
import { obstacleBetween, positionOf } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { conflictedFiles, rebaseForWriter } from '../git/merge.ts';
import { changedFiles } from '../git/trees.ts';
import { type Landing, type Piece, type QueueOptions, receiptOf } from './piece.ts';
import type { RightOfWay } from './right-of-way.ts';
import { type Ticket, whileWanted } from './ticket.ts';
import type { Verifier } from './verifier.ts';

export interface Stack {
  tickets: Ticket[];
  /** What each of them changes, followed by the unlanded siblings that were merged in too. */
  layers: Landing[];
  /** The files that they change. */
  paths: string[];
  /** All of them, on the target's state. */
  merged: Work;
}

export interface Failure extends Stack {
  gate: Gate;
  result: GateResult;
}

const MAX_TRIES = 8;

/** Tries to land some tickets of one batch as a whole: merge, gate, write. */
export class Lander {
  /** How often the target has been changed. */
  landings = 0;
  readonly #options: QueueOptions;
  readonly #verifier: Verifier;
  readonly #rightOfWay: RightOfWay;
  readonly #git: Git;
  readonly #failures = new Map<string, GateResult>();

  constructor(options: QueueOptions, verifier: Verifier, rightOfWay: RightOfWay) {
    this.#options = options;
    this.#verifier = verifier;
    this.#rightOfWay = rightOfWay;
    this.#git = options.repository.checkout.git;
  }

  /** Whether it can be tried now. If another's conflict has come between, it waits for a later batch. */
  isDue(ticket: Ticket): boolean {
    return ticket.open && !this.#rightOfWay.blocks(ticket);
  }

  /** Work that landed just before a crash is submitted again, and must not be merged a second time. */
  async answerRepeats(tickets: Ticket[]): Promise<void> {
    const landing = (piece: Piece, isAlong: boolean): Landing[] => {
      const work = this.#options.target.landedAs(receiptOf(piece));
      return work ? [{ piece, work, isAlong }] : [];
    };
    const repeats = tickets.flatMap(({ piece }) => landing(piece, false));
    if (!repeats[0]) return;
    const siblings = await this.#options.unlanded(repeats[0].piece.group);
    await this.#options.onLanded([...repeats, ...siblings.flatMap((piece) => landing(piece, true))], undefined);
    for (const ticket of tickets)
      if (repeats.some(({ piece }) => piece === ticket.piece)) ticket.settle({ kind: 'landed' });
  }

  /**
   * Settles the tickets that land, conflict with the target or are blocked. Those that fail the gate stay open and
   * are returned; those that conflict only with an earlier ticket just stay open.
   */
  async attempt(tickets: Ticket[], siblings: Piece[] = []): Promise<Failure | undefined> {
    const { checkout } = this.#options.repository;
    let saved: string[] = [];
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const position = await positionOf(this.#git);
      const hasGitChanged = tickets[0]?.piece.position === undefined ? undefined : checkout.watchGit();
      const stack = await this.#stack(tickets, siblings, position);
      const first = stack.tickets[0]?.piece;
      if (!first) return undefined;
      const gate = await first.gate?.();
      const result = gate && (await this.#verify(stack, gate, first));
      // A pull or a stash can take away what the work builds on, or mend what failed.
      const isStale = result && (await hasGitChanged?.(stack.merged.base, stack.paths));
      if (gate && result && result.status !== 'green' && !isStale) return { ...stack, gate, result };

      siblings = await this.#stillUnlanded(siblings);
      const blocked = first.position !== undefined && obstacleBetween(position, await positionOf(this.#git));
      if (blocked) throw new CadreError('conflict', blocked);
      const isOutdated =
        stack.tickets.some(({ open }) => !open) ||
        stack.layers.some(({ piece, isAlong }) => isAlong && !siblings.includes(piece)) ||
        termsOf(gate) !== termsOf(await first.gate?.());
      if (isStale || isOutdated) continue;
      saved = await this.#land(stack, result);
      if (saved.length === 0) return undefined;
    }
    throw new CadreError(
      'conflict',
      `${saved.join(', ') || 'The checkout'} kept changing. Land this work once it is still.`,
    );
  }

  /** Whether they would pass as the target is now. Nothing lands, and an attempt on the same tree takes over the verdict. */
  async wouldPass(tickets: Ticket[], gate: Gate): Promise<boolean> {
    const stack = await this.#stack(tickets, [], await positionOf(this.#git));
    const first = stack.tickets[0]?.piece;
    return first !== undefined && (await this.#verify(stack, gate, first))?.status === 'green';
  }

  /** Hands a conflict to its writer. */
  sendBack(ticket: Ticket, merged: Work): void {
    if (!ticket.piece.isUsers) this.#rightOfWay.grant(ticket.piece.id, conflictedFiles(merged));
    ticket.settle({ kind: 'conflict', files: Object.keys(merged.conflicts ?? {}), merged });
  }

  async #stack(tickets: Ticket[], siblings: Piece[], position: string): Promise<Stack> {
    const obstacle = (piece: Piece): string | undefined =>
      piece.position === undefined ? undefined : obstacleBetween(piece.position, position);
    for (const ticket of tickets) {
      const reason = obstacle(ticket.piece);
      if (reason) ticket.settle({ kind: 'blocked', reason });
    }
    const guests = siblings.filter((piece) => !obstacle(piece));
    const paths = [
      ...tickets.map(({ files }) => files),
      ...(await Promise.all(guests.map(({ work }) => changedFiles(this.#git, work)))),
    ].flat();
    // With the changed paths forced in, an ignored file of the user's is merged like any other, never overwritten.
    const base = await this.#options.target.snapshot(paths);
    const stack: Stack = { tickets: [], layers: [], paths, merged: { base, tree: base } };
    const add = async (piece: Piece, isAlong: boolean): Promise<Work> => {
      const work = await rebaseForWriter(this.#options.repository.checkout.objects, piece.work, stack.merged.tree);
      if (work.conflicts) return work;
      stack.layers.push({ piece, work, isAlong });
      stack.merged = { base, tree: work.tree };
      return work;
    };
    for (const ticket of tickets) {
      const work = this.isDue(ticket) && (await add(ticket.piece, false));
      if (work && !work.conflicts) stack.tickets.push(ticket);
      else if (work && work.base === base) this.sendBack(ticket, work);
    }
    for (const piece of guests) await add(piece, true);
    return stack;
  }

  async #verify(
    { tickets, layers, merged }: Stack,
    gate: Gate,
    { group, mayRedefine }: Piece,
  ): Promise<GateResult | undefined> {
    if (merged.base === merged.tree) return undefined;
    const pieceIds = layers.map(({ piece }) => piece.id);
    const signal = whileWanted(tickets);
    return this.#verifier.verify(
      { group, gate, work: merged, pieceIds, signal, failures: this.#failures },
      mayRedefine,
    );
  }

  /** Returns the files that were saved meanwhile, if they prevent it. */
  async #land({ tickets, layers, merged }: Stack, gate: GateResult | undefined): Promise<string[]> {
    if (tickets[0]?.piece.verifyOnly) {
      tickets[0].settle({ kind: 'green', gate, merged });
      return [];
    }
    for (const ticket of tickets) ticket.pin();
    try {
      const saved = await this.#options.target.land(
        merged,
        layers.map(({ piece, work }) => [receiptOf(piece), work]),
        layers.map(({ piece }) => piece),
      );
      if (saved.length > 0) return saved;
      this.landings++;
      await this.#options.onLanded(layers, gate);
      for (const ticket of tickets) ticket.settle({ kind: 'landed' });
      for (const { piece } of layers) this.#rightOfWay.end(piece.id);
      return [];
    } finally {
      for (const ticket of tickets) ticket.unpin();
    }
  }

  /** A sibling may be discarded while the gate runs. */
  async #stillUnlanded(siblings: Piece[]): Promise<Piece[]> {
    const now = siblings[0] ? await this.#options.unlanded(siblings[0].group) : [];
    return siblings.filter((piece) => now.some((each) => receiptOf(each) === receiptOf(piece)));
  }
}
