import { randomUUID } from 'node:crypto';
import { type CommandConfig, type GateResult, messageOf, type Work } from '@cadre/protocol';
import { isFailure } from '../commands/checks.ts';
import { together } from '../disk/together.ts';
import { withFormerDefinition } from '../gate/inspect.ts';
import { commandsFor, type Gate, type GateJob, gateCheckout, mayRunInCheckout, termsOf } from '../gate/run-gate.ts';
import { changedFiles, differences } from '../git/trees.ts';
import { type Piece, type QueueOptions, receiptOf } from './piece.ts';

export interface Verification {
  group: string;
  gate: Gate;
  /** Its changed files choose among the commands. */
  work: Work;
  pieceIds: string[];
  signal: AbortSignal;
  /** Where failures are remembered. */
  failures: Map<string, GateResult>;
}

/** How the gate does without anybody's work. */
export interface Baseline {
  inWorktree: GateResult;
  /** It fails in a worktree, and passes on the same files in the checkout. */
  passesInCheckout: boolean;
}

interface GroupResults {
  green: Map<string, GateResult>;
  baselineFailures: Map<string, GateResult>;
  /** The trees whose files the checks changed. */
  rewritten: Set<string>;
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

  /** Work that changes the gate's definition must pass under the former one too. */
  async verify(job: Verification, mayRedefine = false): Promise<GateResult> {
    const due = await this.#due(job);
    const { repository, branch } = this.#options;
    const former = withFormerDefinition(repository.checkout, job.gate, due, job.work, branch ? 'tree' : 'checkout');
    const outdating: GateJob['outdating'] = async () => {
      const changes = await differences(repository.checkout.git, job.work);
      const removed = changes.flatMap(({ path, after }) => (after ? [] : path));
      return removed.length > 0 || (await former).files.length > 0 ? { base: job.work.base, removed } : undefined;
    };
    const [result, { tree, files }] = await together(this.#onTree(job, due, job.work.tree, { outdating }), former);
    if (result.status !== 'green' || files.length === 0 || mayRedefine) return result;
    const before = await this.#onTree(job, due, tree);
    return before.status === 'green' ? { ...result, altered: files } : { ...before, status: 'red', redefined: files };
  }

  /** Gates the work's base, once per group. */
  async baseline(given: Omit<Verification, 'pieceIds' | 'failures'>): Promise<Baseline> {
    const job = { ...given, pieceIds: [], failures: this.#resultsOf(given.group).baselineFailures };
    const due = await this.#due(job);
    const { rewritten } = this.#resultsOf(given.group);
    const inWorktree = await this.#onTree(job, due, job.work.base, { onRewrite: () => rewritten.add(job.work.base) });
    if (inWorktree.status !== 'red' || this.#options.branch) return { inWorktree, passesInCheckout: false };
    const failing = due.filter((command) =>
      inWorktree.checks.some((check) => check.name === command.name && isFailure(check)),
    );
    if (!mayRunInCheckout(job.gate, failing, rewritten.has(job.work.base)))
      return { inWorktree, passesInCheckout: false };
    const { checkout } = this.#options.repository;
    const there = await this.#once(job, [checkout.root, job.work.base, failing], (gate) =>
      gateCheckout(checkout, gate, failing),
    );
    // The user may have mended the checkout meanwhile.
    const isUnchanged = async (): Promise<boolean> =>
      (await checkout.files.snapshot(await changedFiles(checkout.git, job.work))) === job.work.base;
    return { inWorktree, passesInCheckout: there.status === 'green' && (await isUnchanged()) };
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

  async #due({ gate, work }: Verification): Promise<CommandConfig[]> {
    return commandsFor(gate, await changedFiles(this.#options.repository.checkout.git, work));
  }

  async #onTree(
    job: Verification,
    due: CommandConfig[],
    tree: string,
    more?: Pick<GateJob, 'outdating' | 'onRewrite'>,
  ): Promise<GateResult> {
    const { repository, branch } = this.#options;
    if (due.length === 0) return gateCheckout(repository.checkout, job.gate, due);
    const changed = await changedFiles(repository.checkout.git, job.work);
    return this.#once(job, [tree, due], (gate) =>
      gate.venue.gate({ repository, gate, due, tree, changed, branch, ...more }),
    );
  }

  async #once(job: Verification, subject: unknown[], run: (gate: Gate) => Promise<GateResult>): Promise<GateResult> {
    const key = JSON.stringify([subject, termsOf(job.gate)]);
    const { green } = this.#resultsOf(job.group);
    const result = green.get(key) ?? job.failures.get(key) ?? (await this.#announced(job, run));
    (result.status === 'green' ? green : job.failures).set(key, result);
    return result;
  }

  async #announced(
    { gate, pieceIds, signal }: Verification,
    run: (gate: Gate) => Promise<GateResult>,
  ): Promise<GateResult> {
    const event = { id: randomUUID(), pieceIds };
    await this.#options.onGate({ ...event, result: null });
    const result = await run({ ...gate, setup: { ...gate.setup, signal } }).catch(async (error: unknown) => {
      await this.#options.onGate({ ...event, result: cutShort(error) });
      throw error;
    });
    await this.#options.onGate({ ...event, result });
    return result;
  }

  #resultsOf(group: string): GroupResults {
    const results = this.#groups.get(group) ?? {
      green: new Map(),
      baselineFailures: new Map(),
      rewritten: new Set(),
      heldTries: new Map(),
    };
    this.#groups.set(group, results);
    return results;
  }
}

function cutShort(error: unknown): GateResult {
  const output = `The gate did not finish: ${messageOf(error)}`;
  return { status: 'stopped', checks: [{ name: 'gate', status: 'skipped', output, durationMs: 0 }] };
}
