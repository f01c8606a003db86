import { relative } from 'node:path';
import type { Change, Config, GateResult, Work } from '@cadre/protocol';
import type { BranchTarget, GateEvent, Install, Landing, Piece, Repository } from '@cadre/workspace';
import { offerInstalls } from './install.ts';
import { type Landed, noteNewCommits, recordLanded, recordMerged } from './landed.ts';
import { bringsOtherBranch } from './other-branch.ts';
import type { Surroundings } from './surroundings.ts';

/** What a landing queue reads from the store and writes to it. */
export class QueueRecords {
  readonly #around: Surroundings;
  readonly #repository: Repository;
  readonly #branch: BranchTarget | undefined;

  constructor(around: Surroundings, repository: Repository, branch?: BranchTarget) {
    this.#around = around;
    this.#repository = repository;
    this.#branch = branch;
  }

  async landed(landings: Landing[], gate: GateResult | undefined): Promise<void> {
    const { store } = this.#around;
    const branch = this.#branch;
    const [first, last] = [landings[0], landings.at(-1)];
    if (!first || !last) return;
    const change = await store.read.changes.get(first.piece.id);
    const [pinned, head, installs = []] = await Promise.all([
      this.#pinned(landings),
      branch ? '' : this.#repository.position(),
      branch ? [] : this.#installsAfter(change, { base: first.work.base, tree: last.work.tree }),
    ]);
    await store.write(async (tx) => {
      for (const landed of pinned)
        await recordLanded(tx, landed, { gate: gate ?? null, head, commit: branch?.commitOf(landed.piece) ?? null });
      await offerInstalls(tx, change, installs);
      await noteNewCommits(tx, change);
    });
  }

  async merged(landings: Landing[], parentId: string): Promise<void> {
    const pinned = await this.#pinned(landings);
    await this.#around.store.write(async (tx) => {
      for (const landed of pinned) await recordMerged(tx, landed, parentId);
    });
  }

  /** The event is filed under the root conversation of the work, where its timeline is drawn. */
  async announceGate({ id, pieceIds: changeIds, result }: GateEvent): Promise<void> {
    await this.#around.store.write(async (tx) => {
      const changes = await tx.changes.all({ id: changeIds });
      const writers = await tx.conversations.all({ id: changes.map(({ conversationId }) => conversationId) });
      for (const conversationId of new Set(writers.map(({ rootId }) => rootId)))
        await tx.journal.append(
          'gate',
          { conversationId, requestId: changes[0]?.requestId },
          { id, changeIds, result },
        );
    });
  }

  /** Finished work that only the gate has kept out. Under review nothing lands along with other work, unseen. */
  async redWork(requestId: string): Promise<Piece[]> {
    const branch = this.#branch?.name ?? null;
    const changes = await this.#around.store.read.changes.all({
      requestId,
      branch,
      status: ['reopened', 'held'],
      order: null,
      merges: null,
      contestId: null,
    });
    return changes.flatMap((change) => {
      const { id, work, head, gate, status, discards, progress, title } = change;
      const isRed =
        gate?.status === 'red' &&
        !gate.redefined &&
        discards.length === 0 &&
        !bringsOtherBranch(change) &&
        !progress?.isOnlyRead;
      const { landing, reviewers } = this.#settingsOf(change);
      if (!work || work.conflicts || !isRed || landing === 'review' || reviewers.length > 0) return [];
      return {
        id,
        group: requestId,
        work,
        position: branch ? undefined : (head ?? ''),
        isHeld: status === 'held',
        message: async () => title,
      };
    });
  }

  #settingsOf({ project }: Change): Config['agent'] {
    return this.#around.settingsAt({ project, checkout: this.#repository.root }).config.agent;
  }

  #installsAfter(change: Change, work: Work): Promise<Install[] | undefined> {
    const setup = {
      commands: this.#settingsOf(change).worktrees.setupCommands,
      project: relative(this.#repository.root, change.project),
    };
    return this.#around.chore('looking for new dependencies', () => this.#repository.installsAfter(work, setup));
  }

  /** Landed work stays pinned for a time, for its diff and for undo. If git fails here, it has landed all the same. */
  async #pinned(landings: Landing[]): Promise<Landed[]> {
    const pin = async (): Promise<Pick<Landed, 'work' | 'files'>[]> => {
      const pinned = await this.#repository.pinAll(
        'landed',
        landings.map(({ piece, work }) => [piece.id, work]),
      );
      const files = await Promise.all(landings.map(({ work }) => this.#repository.changedFiles(work)));
      return pinned.map(({ work }, at) => ({ work, files: files[at] ?? [] }));
    };
    const done = await this.#around.chore('pinning landed work', pin);
    return landings.map((landing, at) => ({ ...landing, files: [], ...done?.[at] }));
  }
}
