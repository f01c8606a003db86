import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { onDisk } from '../disk/encoding.ts';
import { makePrivateFolder, obstacleTo } from '../disk/entries.ts';
import { removeTree } from '../disk/removal.ts';
import { together } from '../disk/together.ts';
import type { PathList, TreePaths } from '../git/path-list.ts';
import type { Difference } from '../git/trees.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';
import type { FreshCheckouts } from './fresh-checkouts.ts';
import type { GitView } from './git-view.ts';
import { canBeLayered, refreshIgnored, renewIgnored, sweep } from './ignored-files.ts';
import { BEARS_ON_INSTALL, type Installer } from './installer.ts';
import { mayBeBuilt } from './kinds.ts';

import { NOTHING_PROVIDED, type Slot } from './record.ts';
import { alignTimes, outdatePathBoundBuilds } from './times.ts';

/** What a worktree is to hold, and for whom. */
export interface Claim {
  /** Reserves it. Its path stays the same until it is released, across crashes too. */
  key: string;
  /** Names the work. Filled again for the same work, it keeps what commands made and git ignores. */
  work: string;
  tree: string;
  /** The branch that the work is for, if not for the checkout. */
  branch?: string;
  /** Whether its commands will run in a sandbox that can lay folders over each other. */
  isLayered: Promise<boolean>;
}

export interface Filled {
  /** The files of the claim's tree. */
  own: PathList;
  /** Their times have been set to suit the checkout's build output. */
  areDated: boolean;
  /** The checkout's files that the tree lacks, if it has build output. */
  missing: string[];
  /** What the checkout ignores. */
  ignored: string[];
}

/** What all of a checkout's worktrees are filled with. */
export interface Supplies {
  fresh: FreshCheckouts;
  paths: TreePaths;
}

interface Parts {
  slot: Slot;
  files: WorkingTree;
  gitView: GitView;
  installer: Installer;
}

/** How an idle worktree was seen to differ from its index. */
interface Look {
  at: number;
  edits: Difference[];
  /** All that it holds beside the files of its index. */
  extras: string[];
}

/** Anything outside the sandbox can write to an idle worktree, so a look at it counts only for this long. */
const LOOK_COUNTS_MS = 2000;

/** Makes one worktree hold what a claim asks for, and nothing of other work. */
export class Filling {
  readonly #parts: Parts;
  readonly #supplies: Supplies;
  #look: Look | 'under-way' | undefined;

  constructor(parts: Parts, supplies: Supplies) {
    this.#parts = parts;
    this.#supplies = supplies;
  }

  /** It has had a head start on its next claim. */
  get isSpare(): boolean {
    const look = this.#look;
    return look === 'under-way' || (look !== undefined && performance.now() - look.at < LOOK_COUNTS_MS);
  }

  get isMade(): boolean {
    const { slot, files } = this.#parts;
    return existsSync(slot.directory) && existsSync(files.index.file);
  }

  /** Does ahead of a claim the part of `fill` that looks at every file. A failure is met again there. */
  lookAhead(): Promise<void> {
    return this.#ahead(() => this.#tidy());
  }

  /** Makes it ahead of a claim, for nearly this tree. */
  makeAhead(tree: string): Promise<void> {
    const { files } = this.#parts;
    return this.#ahead(async () => {
      await this.#empty();
      const [paths] = await together(this.#supplies.paths.of(tree), this.#supplies.fresh.fill(files, tree, true));
      files.index.remember({ paths, tree });
      return { at: performance.now(), edits: [], extras: [] };
    });
  }

  /** The caller holds the lock of its files. */
  async fill(claim: Claim): Promise<Filled> {
    const { slot } = this.#parts;
    const look = this.isSpare && this.#look !== 'under-way' ? this.#look : undefined;
    this.#look = undefined;
    if (slot.record.filledFor === claim.work)
      return existsSync(slot.directory) ? this.#goOn(claim) : this.#makeAnew(claim);
    const isInOtherForm = slot.record.isRelocated && (await claim.isLayered) && canBeLayered(slot);
    if (!this.isMade || isInOtherForm || slot.record.mustBeRemade) return this.#makeAnew(claim);
    // Earlier work may have left it beyond repair, and has nothing in it to lose.
    return this.#takeOver(claim, look).catch(() => this.#makeAnew(claim));
  }

  async #ahead(look: () => Promise<Look>): Promise<void> {
    this.#look = 'under-way';
    await this.#parts.files.lock.add(async () => {
      this.#look = await look().catch(() => undefined);
    });
  }

  async #goOn(claim: Claim): Promise<Filled> {
    const { slot, files } = this.#parts;
    return this.#furnish(claim, files.reset(claim.tree), async (own, ignored) => {
      await sweep(files.index.git, [], [...slot.provided]);
      return refreshIgnored(slot, own, ignored);
    });
  }

  async #takeOver(claim: Claim, earlier: Look | undefined): Promise<Filled> {
    const { files } = this.#parts;
    const { edits, extras } = earlier ?? (await this.#tidy());
    const reset = async (): Promise<void> => {
      // A path that leaves the index can uncover what the first sweep had to spare.
      if ((await files.reset(claim.tree, edits)) === 'rewritten') await sweep(files.index.git, ['-x'], extras);
    };
    return this.#furnishForOtherWork(claim, reset(), extras);
  }

  async #makeAnew(claim: Claim): Promise<Filled> {
    await this.#empty();
    return this.#furnishForOtherWork(claim, this.#supplies.fresh.fill(this.#parts.files, claim.tree), []);
  }

  async #furnishForOtherWork(claim: Claim, checkingOut: Promise<void>, extras: string[]): Promise<Filled> {
    const { slot, files, installer } = this.#parts;
    const filled = await this.#furnish(claim, checkingOut, async (own, ignored) => {
      await installer.handOver(own.matching(BEARS_ON_INSTALL));
      await renewIgnored(slot, { git: files.index.git, own, ignored, extras });
      return ignored;
    });
    if (slot.record.isRelocated) outdatePathBoundBuilds(slot.directory, filled.own);
    return filled;
  }

  /** Adds its git folder and all else that no tree holds. `provide` gives the ignored files that it brings. */
  async #furnish(
    { tree, branch }: Claim,
    checkingOut: Promise<unknown>,
    provide: (own: PathList, ignored: string[]) => Promise<string[]>,
  ): Promise<Filled> {
    const { slot, files, gitView } = this.#parts;
    const { checkout, directory } = slot;
    const [own, { ignored, empty }] = await together(
      this.#supplies.paths.of(tree),
      checkout.unlisted(),
      gitView.renew(branch),
      checkingOut,
    );
    files.index.remember({ paths: own, tree });
    const provided = await provide(own, ignored);
    for (const path of empty)
      if (!obstacleTo(directory, `${path}/.`)) mkdirSync(onDisk(directory, path), { recursive: true });
    const areDated = provided.some((path) => mayBeBuilt(checkout.root, path));
    const missing = areDated ? await alignTimes(slot, files.index.git, tree, own.all()) : [];
    return { own, ignored, areDated, missing };
  }

  /** Removes the files that earlier work added, and finds those that it changed. */
  async #tidy(): Promise<Look> {
    const { slot, files, gitView } = this.#parts;
    const { copied, installed } = slot.record;
    const extras = [...(installed?.outputs ?? []), ...copied];
    await files.index.open();
    const [edits] = await together(files.index.edits(), sweep(files.index.git, ['-x'], extras), gitView.remove());
    return { at: performance.now(), edits, extras };
  }

  async #empty(): Promise<void> {
    const { slot, files, gitView } = this.#parts;
    const { directory } = slot;
    await together(gitView.remove(), files.index.discard());
    if (existsSync(directory)) await removeTree(directory);
    makePrivateFolder(dirname(directory));
    mkdirSync(directory);
    slot.update({ ...NOTHING_PROVIDED, filledFor: undefined });
  }
}
