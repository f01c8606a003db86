import type { GateResult, Work } from '@cadre/protocol';
import type PQueue from 'p-queue';
import type { Gate } from '../gate/run-gate.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import type { Pool } from '../worktrees/pool.ts';

/** One writer's work, ready to land. */
export interface Piece {
  id: string;
  /** The request. It scopes batches, siblings, the green cache and "red already". */
  group: string;
  work: Work;
  /** The gate by the settings in force. Left out, or undefined, when the work is not gated. */
  gate?(): Promise<Gate | undefined>;
  /** Where the checkout stood when the work began. Left out for another target. */
  position?: string;
  /** For a branch: that of its commit. It must not fail. */
  message?(): Promise<string>;
  /** For a branch: the commit that it brings in, which becomes a parent of its own. */
  merges?: string;
  /** Answer `green` and write nothing. */
  verifyOnly?: boolean;
  /** The user lands it by hand, so it waits for no writer. */
  isUsers?: boolean;
  /** The user has been told that it changes the gate's definition, and lands it all the same. */
  mayRedefine?: boolean;
  /** Of unlanded work: no writer is mending it. */
  isHeld?: boolean;
  /** Takes the piece out of the queue, unless its files are already being written. */
  signal?: AbortSignal;
}

export type Verdict =
  | { kind: 'landed' }
  | { kind: 'green'; gate?: GateResult; merged: Work }
  /** `merged`: the work on the target's present state. */
  | { kind: 'conflict'; files: string[]; merged: Work }
  /** `baseline`: how the gate fails without the work, if it does. */
  | { kind: 'red'; gate: GateResult; merged: Work; baseline?: GateResult }
  /** Nothing that its writer could mend stands in the way. */
  | { kind: 'blocked'; reason: string; gate?: GateResult };

export interface GateEvent {
  id: string;
  /** Empty when the target alone is gated. */
  pieceIds: string[];
  /** Null at the start. */
  result: GateResult | null;
}

/** A piece that has landed. */
export interface Landing {
  piece: Piece;
  /** Exactly what it changed in the target. */
  work: Work;
  /** It was unlanded work that came along with a submitted piece. */
  isAlong: boolean;
}

/** The checkout's files, those of a parent's worktree, or a branch. */
export interface QueueTarget {
  /** Held through a job of several steps that no landing may come between. */
  turns: PQueue;
  snapshot(include?: string[]): Promise<string>;
  /** Changes nothing, and names what is in the way, if it is no longer at `work.base`. */
  land(work: Work, receipts: [string, Work][], pieces: Piece[]): Promise<string[]>;
  landedAs(receipt: string): Work | undefined;
}

export interface QueueOptions {
  repository: { checkout: Checkout; worktrees: Pool };
  target: QueueTarget;
  /** The target's name, if it is a branch. Then the checkout says nothing about it. */
  branch?: string;
  /** The group's re-opened and held work. */
  unlanded(group: string): Promise<Piece[]>;
  /** Called at the start and the end of each real run of the gate. */
  onGate(event: GateEvent): Promise<void>;
  /** Records landings, before any other work is looked at. */
  onLanded(landings: Landing[], gate: GateResult | undefined): Promise<void>;
  /** Is given the queue's work for as long as it can go on without a writer. */
  whileBusy(work: Promise<void>): void;
}

export function receiptOf({ id, work }: Piece): string {
  return `${id} ${work.base} ${work.tree}`;
}

/** Whether one run of the gate can speak for both. Work for review is verified alone, since it may land alone. */
export function canShareGate(a: Piece, b: Piece): boolean {
  const isShared = (piece: Piece): boolean => !piece.verifyOnly && !piece.isUsers;
  return a === b || (isShared(a) && isShared(b) && a.group === b.group && !a.gate === !b.gate);
}
