import { CadreError, type GateResult, type Work } from '@cadre/protocol';
import { operationUnderWay } from '../checkout.ts';
import { type Piece, type QueueOptions, receiptOf } from './piece.ts';
import { type Ticket, whileWanted } from './ticket.ts';
import type { Verifier } from './verifier.ts';

export interface Stack {
  tickets: Ticket[];
  /** Unlanded siblings that were merged in too. */
  along: Piece[];
  /** All of them, on the directory's state. */
  merged: Work;
}

export interface Failure extends Stack {
  gate: GateResult;
  files: string[];
}

const MAX_TRIES = 8;

/** Tries to land some tickets of one batch as a whole: merge, gate, write. */
export class Lander {
  /** How often the directory has been changed. */
  landings = 0;
  readonly #options: QueueOptions;
  readonly #verifier: Verifier;
  readonly #failures = new Map<string, GateResult>();

  constructor(options: QueueOptions, verifier: Verifier) {
    this.#options = options;
    this.#verifier = verifier;
  }

  /**
   * Settles the tickets that land, conflict with the directory or are blocked. Those that fail the gate stay open and
   * are returned; those that conflict only with an earlier ticket just stay open.
   */
  async attempt(tickets: Ticket[], siblings: Piece[] = []): Promise<Failure | undefined> {
    let saved: string[] = [];
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const head = await this.#options.repository.head();
      const stack = await this.#stack(tickets, siblings, head);
      if (stack.tickets.length === 0) return undefined;
      const files = await this.#options.repository.changedFiles(stack.merged);
      const gate = await this.#verify(stack, files);
      if (gate && gate.status !== 'green') return { ...stack, gate, files };
      siblings = await this.#stillUnlanded(siblings);
      const blocked = this.#obstacle(head, await this.#options.repository.head());
      if (blocked) throw new CadreError('conflict', blocked);
      if (stack.tickets.some(({ open }) => !open) || stack.along.some((piece) => !siblings.includes(piece))) continue;
      saved = await this.#land(stack, gate);
      if (saved.length === 0) return undefined;
    }
    throw new CadreError(
      'conflict',
      `${saved.join(', ')} kept changing in the checkout. Land this work once it is still.`,
    );
  }

  async #stack(tickets: Ticket[], siblings: Piece[], head: string): Promise<Stack> {
    const { repository, directory } = this.#options;
    for (const ticket of tickets) {
      const reason = this.#obstacle(ticket.piece.head, head);
      if (reason) ticket.settle({ kind: 'blocked', reason });
    }
    const open = tickets.filter((ticket) => ticket.open);
    const guests = siblings.filter((piece) => !this.#obstacle(piece.head, head));
    const works = [...open.map(({ piece }) => piece), ...guests].map(({ work }) => repository.changedFiles(work));
    // With the changed paths forced in, an ignored file of the user's is merged like any other, never overwritten.
    const base = await repository.snapshot(directory, (await Promise.all(works)).flat());
    const stack: Stack = { tickets: [], along: [], merged: { base, tree: base } };
    for (const ticket of open) {
      const merged = await repository.rebase(ticket.piece.work, stack.merged.tree);
      if (!merged.conflicts) {
        stack.tickets.push(ticket);
        stack.merged.tree = merged.tree;
      } else if (merged.base === base)
        ticket.settle({ kind: 'conflict', files: Object.keys(merged.conflicts), merged });
    }
    for (const piece of guests) {
      const merged = await repository.rebase(piece.work, stack.merged.tree);
      if (merged.conflicts) continue;
      stack.along.push(piece);
      stack.merged.tree = merged.tree;
    }
    return stack;
  }

  async #verify({ tickets, along, merged }: Stack, files: string[]): Promise<GateResult | undefined> {
    const pieces = [...tickets.map(({ piece }) => piece), ...along];
    const [first] = pieces;
    if (!first?.gate || files.length === 0) return undefined;
    return this.#verifier.verify({
      group: first.group,
      gate: first.gate,
      tree: merged.tree,
      files,
      pieceIds: pieces.map(({ id }) => id),
      signal: whileWanted(tickets),
      failures: this.#failures,
    });
  }

  /** Returns the files that were saved meanwhile, if they prevent it. */
  async #land({ tickets, along, merged }: Stack, gate: GateResult | undefined): Promise<string[]> {
    if (tickets[0]?.piece.verifyOnly) {
      tickets[0].settle({ kind: 'green', gate });
      return [];
    }
    const receipts = [...tickets.map(({ piece }) => piece), ...along].map(receiptOf);
    for (const ticket of tickets) ticket.pin();
    try {
      const saved = await this.#options.repository.workingTree(this.#options.directory).write(merged, receipts);
      if (saved.length > 0) return saved;
      this.landings++;
      for (const ticket of tickets) ticket.settle({ kind: 'landed', gate, along: ticket === tickets[0] ? along : [] });
      return [];
    } finally {
      for (const ticket of tickets) ticket.unpin();
    }
  }

  /** A sibling may be discarded while the gate runs. */
  async #stillUnlanded(siblings: Piece[]): Promise<Piece[]> {
    const now = siblings[0] ? await this.#options.unlanded(siblings[0].group) : [];
    return siblings.filter((piece) => now.some(({ id }) => id === piece.id));
  }

  #obstacle(began: string | undefined, head: string): string | undefined {
    const { repository, directory } = this.#options;
    if (repository.workingTree(directory).directory !== repository.root) return undefined;
    const busy = operationUnderWay(repository.root);
    if (busy || began === undefined || began === head) return busy;
    const [from, to] = [began, head].map((name) => name.replace('refs/heads/', ''));
    return `The checkout was switched from branch ${from} to ${to} after this work began. Land it when you are ready.`;
  }
}
