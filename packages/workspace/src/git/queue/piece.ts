import type { GateResult, Work } from '@cadre/protocol';
import type { Gate } from '../gate/run-gate.ts';
import type { Repository } from '../repository.ts';

/** One writer's work, ready to land. */
export interface Piece {
  id: string;
  /** The request. It scopes batches, siblings, the green cache and "red already". */
  group: string;
  work: Work;
  /** Left out when the work is not gated. */
  gate?: Gate;
  /** `Repository.head()` when the work began. */
  head?: string;
  /** Answer `green` and write nothing. */
  verifyOnly?: boolean;
  /** Of unlanded work: no writer is mending it. */
  isHeld?: boolean;
  /** Takes the piece out of the queue, unless its files are already being written. */
  signal?: AbortSignal;
}

export type Verdict =
  /** `along`: unlanded siblings that landed with it. */
  | { kind: 'landed'; gate?: GateResult; along: Piece[] }
  | { kind: 'green'; gate?: GateResult }
  /** `merged`: the work on the directory's present state. */
  | { kind: 'conflict'; files: string[]; merged: Work }
  | { kind: 'red'; gate: GateResult; merged: Work; alreadyRed: boolean }
  /** Nothing that its writer could mend stands in the way. */
  | { kind: 'blocked'; reason: string; gate?: GateResult };

export interface GateEvent {
  id: string;
  /** Empty when the directory alone is gated. */
  pieceIds: string[];
  /** Null at the start. */
  result: GateResult | null;
}

export interface QueueOptions {
  repository: Repository;
  /** The checkout, or an isolated parent's worktree. */
  directory: string;
  /** Holds the directory against direct writers. */
  exclusively: <T>(job: () => Promise<T>) => Promise<T>;
  /** The group's re-opened and held work. */
  unlanded: (group: string) => Promise<Piece[]>;
  /** Called at the start and the end of each real run of the gate. */
  onGate: (event: GateEvent) => Promise<void>;
}

export function receiptOf({ id, work }: Piece): string {
  return `${id} ${work.base} ${work.tree}`;
}

/** Whether one run of the gate can speak for both. Work for review is verified alone, since it may land alone. */
export function canShareGate(a: Piece, b: Piece): boolean {
  const terms = ({ group, gate }: Piece): string =>
    JSON.stringify([group, gate?.commands, gate?.cwd, gate?.setup.project]);
  return a === b || (!a.verifyOnly && !b.verifyOnly && terms(a) === terms(b));
}
