import { chmodSync, existsSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import PQueue from 'p-queue';
import { onDisk, parentsOf } from '../disk/encoding.ts';
import { entryAt, fileAt, readRecord, stampOf, writeRecord } from '../disk/entries.ts';
import { together } from '../disk/together.ts';
import { headOf } from '../git/checkout.ts';
import { asWorkspaceError, type Git } from '../git/git.ts';
import { changedFiles, compare, type Difference, differences, reversed, setEntries } from '../git/trees.ts';
import { filesAmong, type Listing } from './listing.ts';
import type { Originals } from './originals.ts';
import { PrivateIndex } from './private-index.ts';
import { Staging } from './staging.ts';

interface Journal {
  /** A landing that has begun to write. The record that drops it is what makes the landing count. */
  writing?: { head: string; paths: string[] };
  /** What the latest landings changed, by receipt, for a caller who died before hearing so. */
  landed?: [receipt: string, work: Work][];
}

export interface WorkingTreeOptions {
  git: Git;
  /** A folder for its index and journal. */
  state: string;
  /** The names of the files that belong to it. */
  list(): Promise<Listing>;
  /** An index to start from. */
  seed?: string;
  /** Where the files that a landing replaces are kept. */
  originals?: Originals;
}

const MAX_RECEIPTS = 100;
const MOST_PATCHED = 200;
const SNAPSHOT_TRIES = 4;

let resetsUnderWay = 0;

/** The checkout or one of Cadre's worktrees: read as a tree, and changed all or nothing. */
export class WorkingTree {
  readonly directory: string;
  readonly index: PrivateIndex;
  /** Held while its files are read or written. */
  readonly lock = new PQueue({ concurrency: 1 });
  /** Held through a job of several steps that no landing may come between. */
  readonly turns = new PQueue({ concurrency: 1 });
  /** The submodules and nested repositories that the last snapshot found. */
  nested: string[] = [];
  /** The folders of the submodules that are not checked out. */
  absent: string[] = [];
  readonly #options: WorkingTreeOptions;
  readonly #journalFile: string;
  readonly #staging: Staging;
  readonly #waitingSnapshots = new Map<string, Promise<string>>();

  constructor(options: WorkingTreeOptions) {
    const { git, state, seed } = options;
    this.#options = options;
    this.directory = git.directory;
    this.index = new PrivateIndex(git, join(state, 'index'), seed);
    this.#journalFile = join(state, 'ledger.json');
    this.#staging = new Staging(git, join(state, 'landing'));
  }

  /** Its tree, with the `include` paths even if they are ignored. Callers who ask before it has begun share it. */
  snapshot(include: string[] = []): Promise<string> {
    const key = include.join('\0');
    const snapshot =
      this.#waitingSnapshots.get(key) ??
      this.lock.add(async () => {
        await this.rollBack().finally(() => this.#waitingSnapshots.delete(key));
        return this.read(include);
      });
    this.#waitingSnapshots.set(key, snapshot);
    return asWorkspaceError(snapshot);
  }

  /** As `snapshot`, for a caller who holds the lock. */
  read(include: string[] = []): Promise<string> {
    return this.#persistently(async () => {
      const { git, list } = this.#options;
      const [{ tracked, untracked }, indexed, edits] = await together(list(), this.index.paths(), this.index.edits());
      const touched = edits.map(({ path }) => path);
      const [unwanted, changed] = [new Set(indexed.without(tracked)), new Set(touched)];
      const edited = touched.filter((path) => !unwanted.has(path));
      for (const path of edited) unwanted.add(path);
      // Each that is met on the way is wanted after all.
      const isUnchanged = (path: string): boolean => !changed.has(path) && (unwanted.delete(path) || indexed.has(path));
      const names = [...tracked.without(indexed), ...edited, ...untracked, ...include];
      const { files, nested, absent } = await filesAmong(git, names, isUnchanged);
      this.absent = absent;
      this.nested = [...new Set(nested)];
      for (const path of files) unwanted.delete(path);
      return this.index.update(files, [...unwanted]);
    });
  }

  /**
   * Turns the files of `work.base` into those of `work.tree`. If any has been saved since that snapshot, nothing
   * changes and their names are returned.
   */
  land(work: Work, receipts: [string, Work][]): Promise<string[]> {
    return this.#write(work, (earlier) => [...earlier, ...receipts].slice(-MAX_RECEIPTS));
  }

  /** As `land`, but a file that goes back to what it was gets its very bytes and mode. */
  restore(work: Work): Promise<string[]> {
    return this.#write(work, () => [], this.#options.originals);
  }

  /** What landed under this receipt. */
  landedAs(receipt: string): Work | undefined {
    return this.#journal().landed?.find(([each]) => each === receipt)?.[1];
  }

  /** Takes back a landing that was cut short. The caller holds the lock. */
  async rollBack(): Promise<void> {
    const { writing, landed } = this.#journal();
    if (!writing) return;
    if (writing.head === (await headOf(this.#options.git))) await this.#staging.restore(writing.paths);
    else await this.#staging.removeTemporaries(writing.paths);
    writeRecord(this.#journalFile, { landed });
    await this.#staging.clear();
  }

  /** Makes it hold the tree, whatever its files were. The caller holds the lock, and may have opened its index and found its `edits`. */
  async reset(tree: string, edits?: Difference[]): Promise<'patched' | 'rewritten'> {
    rmSync(this.#journalFile, { force: true });
    if (!edits) await this.index.open();
    // `read-tree` takes long however little has changed, so a few files are put right one by one.
    if (existsSync(this.index.file) && (await this.overwrite(await this.#changesTo(tree, edits)))) return 'patched';
    // Git's own workers help only while there are cores to spare.
    const workers = Math.ceil(availableParallelism() / ++resetsUnderWay);
    await this.index.git
      .text(['-c', `checkout.workers=${workers}`, 'read-tree', '--reset', '-u', tree])
      .finally(() => resetsUnderWay--);
    return 'rewritten';
  }

  async #changesTo(tree: string, edits: Difference[] | undefined): Promise<Difference[]> {
    const [indexed, edited] = await together(
      compare(this.index.git, ['diff-index', '--cached'], [tree]),
      edits ? Promise.resolve(edits) : this.index.edits(),
    );
    return reversed([...edited, ...indexed]);
  }

  /** Gives a few files their `after` state, whatever they hold. False, with nothing done, for more than that. The caller holds the lock. */
  async overwrite(changes: readonly Difference[]): Promise<boolean> {
    const { git } = this.index;
    if (changes.length > MOST_PATCHED || changes.some(({ path, after }) => !after || path.endsWith('.gitattributes')))
      return false;
    if (changes.length === 0) return true;
    await setEntries(git, changes);
    await git.text(['checkout-index', '--force', '--index', '-z', '--stdin'], {
      input: changes.map(({ path }) => path),
    });
    return true;
  }

  #write(work: Work, receipts: (earlier: [string, Work][]) => [string, Work][], source?: Originals): Promise<string[]> {
    const { git, originals } = this.#options;
    return this.lock.add(async () => {
      await this.rollBack();
      const changes = await differences(git, work);
      const folders = new Set(changes.flatMap(({ path }) => parentsOf(path)));
      const modes = new Map([...folders].map((folder) => [folder, entryAt(this.directory, folder)]));
      try {
        const saved = changes.length > 0 ? await this.#writeFiles(work, changes, source) : [];
        if (saved.length > 0) return saved;
        writeRecord(this.#journalFile, { landed: receipts(this.#journal().landed ?? []) });
        if (originals) this.#staging.handOver(changes, originals);
        for (const [folder, before] of modes) {
          const isThere = entryAt(this.directory, folder)?.isDirectory();
          const mode = !before && isThere ? source?.modeOf(folder) : undefined;
          if (mode !== undefined) chmodSync(onDisk(this.directory, folder), mode);
          if (before?.isDirectory() && !isThere) originals?.keepMode(folder, Number(before.mode) & 0o7777);
        }
        return [];
      } finally {
        await this.rollBack();
        await this.#staging.clear();
      }
    });
  }

  /** Git fails on a file that is saved while it reads, and on an index whose objects have been pruned. */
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

  async #writeFiles(work: Work, changes: readonly Difference[], source?: Originals): Promise<string[]> {
    // Deletions go first, because a deleted file may stand where a folder is needed.
    const paths = changes.toSorted((a, b) => Number(!!a.after) - Number(!!b.after)).map(({ path }) => path);
    const stamps = new Map(paths.map((path) => [path, stampOf(fileAt(this.directory, path))]));
    const [saved, filled] = [this.#savedSince(work.base, changes), this.#staging.fill(work, changes, source)];
    await Promise.allSettled([saved, filled]);
    const moved = paths.filter((path) => stamps.get(path) !== stampOf(fileAt(this.directory, path)));
    if (moved.length > 0) return moved;
    if ((await saved).length > 0) return saved;
    await filled;
    writeRecord(this.#journalFile, { ...this.#journal(), writing: { head: await headOf(this.#options.git), paths } });
    const late = await this.#staging.apply(stamps);
    return late ? [late] : [];
  }

  async #savedSince(snapshot: string, changes: readonly Difference[]): Promise<string[]> {
    if (changes.every(({ path, before }) => !before && !entryAt(this.directory, path))) return [];
    const paths = changes.map(({ path }) => path);
    const tree = await this.#persistently(() => this.index.update(paths));
    const changed = new Set(await changedFiles(this.#options.git, { base: snapshot, tree }));
    return paths.filter((path) => changed.has(path));
  }

  #journal(): Journal {
    return readRecord<Journal>(this.#journalFile) ?? {};
  }
}
