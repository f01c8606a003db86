import { join } from 'node:path';
import type { GateResult } from '@cadre/protocol';
import { CLOCK_TICK_MS, entryAt } from '../disk/entries.ts';
import { isInstalled } from '../disk/survey.ts';
import { together } from '../disk/together.ts';
import { hasChanged } from '../disk/walk.ts';
import { changedFiles } from '../git/trees.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';
import { isCacheName, isCargoTarget, isTimedBuild } from './kinds.ts';
import type { Slot } from './record.ts';
import { RUST_SOURCE, touch } from './times.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Most of a cargo target's files. None changes unless a fingerprint does too. */
const CARGO_BULK = ['deps', 'incremental', 'doc'];
/** Running the tests writes these, and builds nothing. */
const TEST_LOGS = /^(Testing|meson-logs|test-results|surefire-reports)$|\.log$/;

/** How far a run of the gate is kept from the user's builds. What it is not kept from must stay as it is. */
export interface Precaution {
  /** Cargo rebuilds the project's own crates at every step, whatever it finds. */
  outdatesCargo: boolean;
  /** Other tools start from nothing. */
  hidesOthers: boolean;
  /** A red gate does not count if the user has installed dependencies under it. */
  doubtsInstalls: boolean;
}

/** Each is slower than the one before. */
export const PRECAUTIONS: Precaution[] = [
  { outdatesCargo: false, hidesOthers: false, doubtsInstalls: true },
  { outdatesCargo: true, hidesOthers: false, doubtsInstalls: false },
  { outdatesCargo: true, hidesOthers: true, doubtsInstalls: false },
];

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
    return this.#shown.filter((path) => isTimedBuild(this.#slot.checkout.root, path));
  }

  /** Before and after a command. True if the user has built since the last time. */
  async catchUp(): Promise<boolean> {
    const hasBuilt = !this.#isGuarding && (await this.#haveChanged(this.folders, this.datedAt));
    if (hasBuilt) await this.redate();
    return hasBuilt;
  }

  /** Makes newer than the checkout's output every file that differs from the checkout's, or has done so meanwhile. */
  async redate(): Promise<void> {
    const { checkout, directory, record } = this.#slot;
    const [since, began] = [(this.datedAt ?? record.copiedAt) - CLOCK_TICK_MS, Date.now()];
    const [base, tree] = await together(checkout.files.snapshot(), this.#files.snapshot());
    const paths = await changedFiles(checkout.git, { base, tree });
    for (const path of (await this.#files.index.paths()).all())
      if (await hasChanged(checkout.root, path, since)) paths.push(path);
    touch(directory, paths);
    this.datedAt = began;
  }

  /** Runs the gate. Undefined if the user's build, or install, may have decided its result. */
  async guard(precaution: Precaution, run: () => Promise<GateResult>): Promise<GateResult | undefined> {
    if (this.datedAt === undefined) await this.catchUp();
    const { checkout, directory, record } = this.#slot;
    const outdated = precaution.outdatesCargo ? this.folders.filter((path) => isCargoTarget(checkout.root, path)) : [];
    const others = this.folders.filter((path) => !outdated.includes(path));
    const [hidden, watched]: [string[], string[]] = precaution.hidesOthers ? [others, []] : [[], others];
    const installed = precaution.doubtsInstalls
      ? this.#shown.filter((path) => isInstalled(join(checkout.root, path)))
      : [];
    // Only for cargo: with a source from the future, make or ninja might never end.
    const postdated = outdated.length > 0 ? (await this.#files.index.paths()).matching(RUST_SOURCE) : [];
    if (hidden.length > 0) this.#slot.update({ layers: record.layers.filter((path) => !hidden.includes(path)) });
    touch(directory, postdated, Date.now() + DAY_MS);
    this.#isGuarding = true;
    const began = Date.now();
    try {
      const result = await run();
      // Dependencies that come and go can fail good work. They are too many to look through after every green run.
      const isInDoubt = result.status === 'red' && (await this.#haveChanged(installed, began));
      return isInDoubt || (await this.#haveChanged(watched, this.datedAt)) ? undefined : result;
    } finally {
      this.#isGuarding = false;
      touch(directory, postdated);
    }
  }

  /** The checkout's folders that show through. */
  get #shown(): string[] {
    const { checkout, record } = this.#slot;
    return record.isRelocated ? [] : record.layers.filter((path) => entryAt(checkout.root, path));
  }

  async #haveChanged(folders: string[], since = 0): Promise<boolean> {
    const { root } = this.#slot.checkout;
    for (const path of folders) {
      const bulk = isCargoTarget(root, path) ? CARGO_BULK : [];
      const skip = (name: string): boolean => bulk.includes(name) || isCacheName(name) || TEST_LOGS.test(name);
      if (!entryAt(root, path) || (await hasChanged(root, path, since - CLOCK_TICK_MS, skip))) return true;
    }
    return false;
  }
}
