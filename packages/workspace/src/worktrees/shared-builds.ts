import { CLOCK_TICK_MS } from '../disk/entries.ts';
import { together } from '../disk/together.ts';
import { hasChanged } from '../disk/walk.ts';
import { changedFiles } from '../git/trees.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';
import { isCargoTarget, isTimedBuild } from './kinds.ts';
import type { Slot } from './record.ts';
import { touch } from './times.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Most of a cargo target's files. None changes unless a fingerprint does too. */
const CARGO_BULK = ['deps', 'incremental', 'doc'];

/**
 * The checkout's large build folders show through in a worktree, and the user may build there at any time. A tool that
 * goes by time would take that output for the product of the worktree's files, and test the wrong code.
 */
export class SharedBuilds {
  readonly #slot: Slot;
  readonly #files: WorkingTree;
  /** Its files that the checkout's output was not made from, when it was filled. */
  #unbuilt: string[] = [];
  /** All such files are newer than any output from before this. */
  #datedAt = 0;
  #isGuarding = false;

  constructor(slot: Slot, files: WorkingTree) {
    this.#slot = slot;
    this.#files = files;
  }

  get folders(): string[] {
    const { checkout, record } = this.#slot;
    return record.layers.filter((path) => isTimedBuild(checkout.root, path));
  }

  /** The `unbuilt` files have been made newer than the output, by a fill that `beganAt` this time. */
  reset(unbuilt: string[], beganAt: number): void {
    this.#unbuilt = unbuilt;
    this.#datedAt = beganAt;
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
    this.#datedAt = began;
  }

  /** Runs the gate. Undefined if the user's build may have decided its result. */
  async guard<Result>(run: () => Promise<Result>): Promise<Result | undefined> {
    const { checkout, directory } = this.#slot;
    const { folders } = this;
    const others = folders.filter((path) => !isCargoTarget(checkout.root, path));
    // Editors run cargo at every save, so it is kept from trusting any output. With such dates make or ninja might never end.
    const postdated = others.length < folders.length ? this.#unbuilt : [];
    touch(directory, postdated, Date.now() + DAY_MS);
    this.#isGuarding = true;
    try {
      const result = await run();
      return (await this.#haveChanged(others)) ? undefined : result;
    } finally {
      this.#isGuarding = false;
      touch(directory, postdated);
    }
  }

  async #haveChanged(folders: string[]): Promise<boolean> {
    const { root } = this.#slot.checkout;
    for (const path of folders) {
      const skipped = isCargoTarget(root, path) ? CARGO_BULK : [];
      if (await hasChanged(root, path, this.#datedAt - CLOCK_TICK_MS, (name) => skipped.includes(name))) return true;
    }
    return false;
  }
}
