import { CLOCK_TICK_MS } from '../disk/entries.ts';
import { together } from '../disk/together.ts';
import { hasChanged } from '../disk/walk.ts';
import { changedFiles } from '../git/trees.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';
import { isCargoTarget, isTimedBuild } from './kinds.ts';
import type { Slot } from './record.ts';
import { RUST_SOURCE, touch } from './times.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Most of a cargo target's files. None changes unless a fingerprint does too. */
const CARGO_BULK = ['deps', 'incremental', 'doc'];

/**
 * How far a run of the gate is kept from the user's builds. Each is slower than the one before.
 * `watch`: it uses their output, and counts only if that stays as it is.
 * `outdate`: likewise, but cargo rebuilds the project's own crates at every step, whatever it finds.
 * `hide`: besides, other tools start from nothing.
 */
export const PRECAUTIONS = ['watch', 'outdate', 'hide'] as const;
export type Precaution = (typeof PRECAUTIONS)[number];

/**
 * The checkout's large build folders show through in a worktree, and the user may build there at any time. A tool that
 * goes by time would take that output for the product of the worktree's files, and test the wrong code.
 */
export class SharedBuilds {
  /** Its files that differ from the checkout's are newer than any output from before this, if it is known. */
  datedAt: number | undefined;
  readonly #slot: Slot;
  readonly #files: WorkingTree;
  #isGuarding = false;

  constructor(slot: Slot, files: WorkingTree) {
    this.#slot = slot;
    this.#files = files;
  }

  get folders(): string[] {
    const { checkout, record } = this.#slot;
    return record.isRelocated ? [] : record.layers.filter((path) => isTimedBuild(checkout.root, path));
  }

  /** Before a command. */
  async catchUp(): Promise<void> {
    if (!this.#isGuarding && (await this.#haveChanged(this.folders))) await this.redate();
  }

  /** Makes every file that differs from the checkout's newer than what has been built there. */
  async redate(): Promise<void> {
    const { checkout, directory } = this.#slot;
    const began = Date.now();
    const [base, tree] = await together(checkout.files.snapshot(), this.#files.snapshot());
    touch(directory, await changedFiles(checkout.git, { base, tree }));
    this.datedAt = began;
  }

  /** Runs the gate. Undefined if the user's build may have decided its result. */
  async guard<Result>(precaution: Precaution, run: () => Promise<Result>): Promise<Result | undefined> {
    if (this.datedAt === undefined) await this.catchUp();
    const { checkout, directory, record } = this.#slot;
    const { folders } = this;
    const watched = folders.filter((path) => precaution === 'watch' || !isCargoTarget(checkout.root, path));
    // Only for cargo: with a source from the future, make or ninja might never end.
    const postdated = watched.length < folders.length ? (await this.#files.index.paths()).matching(RUST_SOURCE) : [];
    if (precaution === 'hide') this.#slot.update({ layers: record.layers.filter((path) => !watched.includes(path)) });
    touch(directory, postdated, Date.now() + DAY_MS);
    this.#isGuarding = true;
    try {
      const result = await run();
      return precaution !== 'hide' && (await this.#haveChanged(watched)) ? undefined : result;
    } finally {
      this.#isGuarding = false;
      touch(directory, postdated);
    }
  }

  async #haveChanged(folders: string[]): Promise<boolean> {
    const { root } = this.#slot.checkout;
    const since = (this.datedAt ?? 0) - CLOCK_TICK_MS;
    for (const path of folders) {
      const skipped = isCargoTarget(root, path) ? CARGO_BULK : [];
      if (await hasChanged(root, path, since, (name) => skipped.includes(name))) return true;
    }
    return false;
  }
}
