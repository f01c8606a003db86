import { randomUUID } from 'node:crypto';
import { type GateResult, messageOf } from '@cadre/protocol';
import { commandsFor, type Gate, runGate } from '../gate/run-gate.ts';
import { type Piece, type QueueOptions, receiptOf } from './piece.ts';

export interface Verification {
  group: string;
  gate: Gate;
  tree: string;
  /** The changed files, which choose among the commands. */
  files: string[];
  pieceIds: string[];
  signal?: AbortSignal;
  /** Where the tree already is. Left out to use a pooled worktree. */
  directory?: string;
  /** Where failures are remembered. Left out to run a failed gate again. */
  failures?: Map<string, GateResult>;
}

interface GroupResults {
  green: Map<string, GateResult>;
  /** Of trees without anybody's work. */
  baselineFailures: Map<string, GateResult>;
  /** How often each held piece has been tried with later work. */
  heldTries: Map<string, number>;
}

/** Each try is a run of the gate that later work waits for. */
const MAX_HELD_TRIES = 4;

/** Gates trees, and never twice in a group one that was green. */
export class Verifier {
  readonly #options: QueueOptions;
  readonly #groups = new Map<string, GroupResults>();

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  async verify(job: Verification): Promise<GateResult> {
    const { gate, files, failures } = job;
    const due = await commandsFor(gate, files);
    if (due.length === 0) return runGate(gate, this.#options.directory, files);
    const key = JSON.stringify([job.tree, due, gate.cwd, gate.setup.project]);
    const { green } = this.#resultsOf(job.group);
    const result = green.get(key) ?? failures?.get(key) ?? (await this.#announced(job));
    (result.status === 'green' ? green : failures)?.set(key, result);
    return result;
  }

  /** Gates a tree that holds nobody's work, once per group. */
  baseline(job: Omit<Verification, 'pieceIds'>): Promise<GateResult> {
    return this.verify({ ...job, pieceIds: [], failures: this.#resultsOf(job.group).baselineFailures });
  }

  /** Counts one more try of a held piece, and says whether it is due one. */
  mayTryAgain(piece: Piece): boolean {
    const { heldTries } = this.#resultsOf(piece.group);
    const tries = (heldTries.get(receiptOf(piece)) ?? 0) + 1;
    heldTries.set(receiptOf(piece), tries);
    return tries <= MAX_HELD_TRIES;
  }

  forget(group: string): void {
    this.#groups.delete(group);
  }

  #resultsOf(group: string): GroupResults {
    const results = this.#groups.get(group) ?? { green: new Map(), baselineFailures: new Map(), heldTries: new Map() };
    this.#groups.set(group, results);
    return results;
  }

  async #announced(job: Verification): Promise<GateResult> {
    const event = { id: randomUUID(), pieceIds: job.pieceIds };
    await this.#options.onGate({ ...event, result: null });
    const run = job.directory
      ? runGate(job.gate, job.directory, job.files, job.signal)
      : this.#inWorktree(job, event.id);
    const result = await run.catch(async (error: unknown) => {
      await this.#options.onGate({ ...event, result: cutShort(error) });
      throw error;
    });
    await this.#options.onGate({ ...event, result });
    return result;
  }

  async #inWorktree({ gate, tree, files, signal }: Verification, id: string): Promise<GateResult> {
    const { worktrees } = this.#options.repository;
    const key = `gate ${id}`;
    try {
      const directory = await worktrees.claim(key, tree);
      const failure = await worktrees.prepare(directory, { ...gate.setup, signal });
      return failure ?? (await runGate(gate, directory, files, signal));
    } finally {
      await worktrees.release(key);
    }
  }
}

function cutShort(error: unknown): GateResult {
  const output = `The gate did not finish: ${messageOf(error)}`;
  return { status: 'setup-failed', checks: [{ name: 'gate', status: 'skipped', output, durationMs: 0 }] };
}
