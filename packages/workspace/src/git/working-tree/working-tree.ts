import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { headOf } from '../checkout.ts';
import { fileAt, readRecord, stampOf, writeRecord } from '../plumbing/disk.ts';
import { Serial } from '../plumbing/serial.ts';
import { changedFiles, type Difference, differences } from '../plumbing/trees.ts';
import { filesAmong, type Listing } from './listing.ts';
import { PrivateIndex } from './private-index.ts';
import { Staging } from './staging.ts';

interface Ledger {
  /** A landing that has begun to write. The record that drops it is what makes the landing count. */
  writing?: { head: string; paths: string[] };
  /** Files that landings added, and that snapshots hold even though git ignores them. */
  adopted: string[];
  /** Names the latest work that landed, for a caller who died before hearing so. */
  receipts: string[];
}

const MAX_RECEIPTS = 100;
const SNAPSHOT_TRIES = 4;

/** The checkout or one of Cadre's worktrees: read as a tree, and changed all or nothing. */
export class WorkingTree {
  readonly directory: string;
  readonly index: PrivateIndex;
  /** Held while its files are read or written. */
  readonly lock = new Serial();
  readonly #ledgerFile: string;
  readonly #staging: Staging;
  readonly #list: () => Promise<Listing>;
  readonly #waitingSnapshots = new Map<string, Promise<string>>();

  constructor(directory: string, state: string, list: () => Promise<Listing>) {
    this.directory = directory;
    this.index = new PrivateIndex(directory, join(state, 'index'));
    this.#ledgerFile = join(state, 'ledger.json');
    this.#staging = new Staging(directory, join(state, 'landing'));
    this.#list = list;
  }

  /** Callers who ask before a snapshot has begun share it. */
  snapshot(include: string[] = []): Promise<string> {
    const key = include.join('\0');
    const snapshot =
      this.#waitingSnapshots.get(key) ??
      this.lock.run(async () => {
        this.#waitingSnapshots.delete(key);
        await this.rollBack();
        return this.#persistently(() => this.#read(include));
      });
    this.#waitingSnapshots.set(key, snapshot);
    return snapshot;
  }

  /**
   * Turns the files of `work.base` into those of `work.tree`. If any has been saved since that snapshot, nothing
   * changes and their names are returned.
   */
  write(work: Work, receipts: string[] = []): Promise<string[]> {
    return this.lock.run(async () => {
      await this.rollBack();
      const changes = await differences(this.directory, work);
      try {
        const saved = changes.length > 0 ? await this.#writeFiles(work, changes) : [];
        if (saved.length === 0) this.#record(changes, receipts);
        return saved;
      } finally {
        await this.rollBack();
        await this.#staging.clear();
      }
    });
  }

  hasLanded(receipt: string): boolean {
    return this.#ledger().receipts.includes(receipt);
  }

  dropReceipts(): void {
    writeRecord(this.#ledgerFile, { ...this.#ledger(), receipts: [] });
  }

  /** Takes back a landing that was cut short. The caller holds the lock. */
  async rollBack(): Promise<void> {
    const { writing, ...ledger } = this.#ledger();
    if (!writing) return;
    if (writing.head === (await headOf(this.directory))) await this.#staging.restore(writing.paths);
    else await this.#staging.removeTemporaries(writing.paths);
    writeRecord(this.#ledgerFile, ledger);
    await this.#staging.clear();
  }

  /** For a worktree whose files are all being replaced. The caller holds the lock. */
  async forgetLandings(): Promise<void> {
    writeRecord(this.#ledgerFile, { adopted: [], receipts: [] });
    await this.#staging.clear();
  }

  async #read(include: string[]): Promise<string> {
    const [listing, known, touched] = await Promise.all([this.#list(), this.index.paths(), this.index.touched()]);
    const seen = listing.tracked.concat(listing.untracked);
    const changed = new Set(touched);
    // What is left of `known` at the end is no longer wanted.
    const isUnchanged = (path: string): boolean => !changed.has(path) && known.delete(path);
    const fresh = await filesAmong(this.directory, seen.concat(this.#stillAdopted(seen), include), isUnchanged);
    for (const path of fresh) known.delete(path);
    return this.index.update(fresh, [...known]);
  }

  /** Git fails on a file that is saved while it reads, and on an index whose objects `git gc` has pruned. */
  async #persistently(read: () => Promise<string>): Promise<string> {
    for (let left = SNAPSHOT_TRIES - 1; ; left--) {
      await this.index.open();
      try {
        return await read();
      } catch (error) {
        if (left === 0) throw error;
        if (left === 1) await this.index.discard();
      }
    }
  }

  async #writeFiles(work: Work, changes: readonly Difference[]): Promise<string[]> {
    // Deletions go first, because a deleted file may stand where a folder is needed.
    const paths = changes.toSorted((a, b) => Number(!!a.after) - Number(!!b.after)).map(({ path }) => path);
    const stamps = new Map(paths.map((path) => [path, stampOf(fileAt(this.directory, path))]));
    const [saved, filled] = [this.#savedSince(work.base, paths), this.#staging.fill(work.tree, changes)];
    await Promise.allSettled([saved, filled]);
    const moved = paths.filter((path) => stamps.get(path) !== stampOf(fileAt(this.directory, path)));
    if (moved.length > 0) return moved;
    if ((await saved).length > 0) return saved;
    await filled;
    const head = await headOf(this.directory);
    writeRecord(this.#ledgerFile, { ...this.#ledger(), writing: { head, paths } });
    const late = await this.#staging.apply(stamps);
    return late ? [late] : [];
  }

  async #savedSince(snapshot: string, paths: string[]): Promise<string[]> {
    const tree = await this.#persistently(() => this.index.update(paths));
    const changed = new Set(await changedFiles(this.directory, { base: snapshot, tree }));
    return paths.filter((path) => changed.has(path));
  }

  #record(changes: readonly Difference[], receipts: string[]): void {
    const ledger = this.#ledger();
    writeRecord(this.#ledgerFile, {
      adopted: [...new Set([...ledger.adopted, ...changes.filter(({ before }) => !before).map(({ path }) => path)])],
      receipts: [...ledger.receipts, ...receipts].slice(-MAX_RECEIPTS),
    });
  }

  #stillAdopted(seen: string[]): string[] {
    const ledger = this.#ledger();
    if (ledger.adopted.length === 0) return [];
    const seenByGit = new Set(seen);
    const adopted = ledger.adopted.filter((path) => !seenByGit.has(path) && fileAt(this.directory, path));
    if (adopted.length < ledger.adopted.length) writeRecord(this.#ledgerFile, { ...ledger, adopted });
    return adopted;
  }

  #ledger(): Ledger {
    return readRecord<Ledger>(this.#ledgerFile) ?? { adopted: [], receipts: [] };
  }
}
