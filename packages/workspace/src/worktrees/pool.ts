import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Recent } from '../disk/recent.ts';
import { resumeRemovals } from '../disk/removal.ts';
import { namesIn } from '../disk/walk.ts';
import { asWorkspaceError } from '../git/git.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { FreshCheckouts } from './fresh-checkouts.ts';
import { Slot } from './record.ts';
import { type Claim, type Commons, Worktree } from './worktree.ts';

/** Eight writers and a gate. */
const MAX_WARM = 9;
/** The writers' tree and the gate's. */
const TREES_KNOWN = 2;

/** Begins the key of a worktree in which the gate runs. */
export const GATE_KEY = 'gate ';

export interface PoolOptions extends Pick<Commons, 'onFiles'> {
  checkout: Checkout;
  /** Holds the worktrees. */
  folder: string;
  /** Holds what Cadre keeps about each. */
  state: string;
}

/** A checkout's worktrees. One that is released stays warm for the next claim. */
export class Pool {
  readonly #options: PoolOptions;
  readonly #commons: Commons;
  readonly #worktrees = new Map<string, Worktree>();
  readonly #leaving = new Set<string>();

  constructor(options: PoolOptions) {
    this.#options = options;
    const fresh = new FreshCheckouts(join(options.state, 'templates'));
    this.#commons = { fresh, pathsByTree: new Recent(TREES_KNOWN), onFiles: options.onFiles };
  }

  async claim(claim: Claim): Promise<Worktree> {
    // Nothing is awaited before it is reserved, so that two claims cannot pick the same one.
    const worktree = this.find(claim.key) ?? this.#idle()[0] ?? this.#unused();
    const fill = async (): Promise<void> => {
      worktree.slot.update({ key: claim.key });
      await worktree.fill(claim);
    };
    await asWorkspaceError(fill());
    return worktree;
  }

  /** Makes one for the gate while a writer works on this tree, if none is idle. */
  async stock(tree: string): Promise<void> {
    if (this.#idle().length === 0) await this.prepareSpare(tree);
  }

  /** Gets one ready for a gate that is about to run on nearly this tree, unless one is, or a gate has one already. */
  async prepareSpare(tree: string): Promise<void> {
    if (this.#all().some(({ slot, isSpare }) => slot.record.key?.startsWith(GATE_KEY) ?? isSpare)) return;
    const worktree = this.#idle()[0] ?? this.#unused();
    worktree.slot.update({ releasedAt: Date.now() });
    await worktree.makeSpare(tree);
  }

  find(key: string): Worktree | undefined {
    return this.#all().find(({ slot }) => slot.record.key === key);
  }

  /** For a caller who has proved that the work in it is landed or held. */
  release(key: string): Promise<void> {
    return asWorkspaceError(this.#releaseWhere((held) => held === key));
  }

  /** Those that are reserved. */
  get keys(): string[] {
    return this.#all().flatMap(({ slot }) => slot.record.key ?? []);
  }

  async releaseAllBut(keys: string[]): Promise<void> {
    resumeRemovals(this.#options.folder);
    await asWorkspaceError(this.#commons.fresh.clear());
    await asWorkspaceError(this.#releaseWhere((held) => !keys.includes(held)));
  }

  async #releaseWhere(matches: (key: string) => boolean): Promise<void> {
    for (const { slot } of this.#all()) {
      const { key } = slot.record;
      if (key !== undefined && matches(key))
        slot.update({ key: undefined, filledFor: undefined, worker: undefined, releasedAt: Date.now() });
    }
    await Promise.all(
      this.#idle()
        .slice(MAX_WARM)
        .map((worktree) => this.#destroy(worktree)),
    );
  }

  async #destroy(worktree: Worktree): Promise<void> {
    const name = basename(worktree.directory);
    this.#leaving.add(name);
    await worktree.destroy().finally(() => {
      this.#worktrees.delete(name);
      this.#leaving.delete(name);
    });
  }

  /** The most useful first: those with something installed or copied, then a spare, then the latest used. */
  #idle(): Worktree[] {
    const worth = ({ slot: { record }, isSpare }: Worktree): number =>
      2 * Number(record.installed !== undefined || record.isRelocated) + Number(isSpare);
    return this.#all()
      .filter(({ slot }) => slot.record.key === undefined)
      .sort((a, b) => worth(b) - worth(a) || b.slot.record.releasedAt - a.slot.record.releasedAt);
  }

  #all(): Worktree[] {
    const names = namesIn(this.#options.state).filter((name) => /^cadre-\d+$/.test(name) && !this.#leaving.has(name));
    return names.map((name) => this.#open(name));
  }

  #unused(): Worktree {
    for (let number = 1; ; number++) {
      const name = `cadre-${number}`;
      if (!existsSync(join(this.#options.state, name)) && !this.#leaving.has(name)) return this.#open(name);
    }
  }

  #open(name: string): Worktree {
    const { checkout, folder, state } = this.#options;
    const worktree =
      this.#worktrees.get(name) ??
      new Worktree(new Slot(checkout, join(folder, name), join(state, name)), this.#commons);
    this.#worktrees.set(name, worktree);
    return worktree;
  }
}
