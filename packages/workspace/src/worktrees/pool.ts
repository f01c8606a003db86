import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { resumeRemovals } from '../disk/removal.ts';
import { namesIn } from '../disk/walk.ts';
import { asWorkspaceError } from '../git/git.ts';
import { TreePaths } from '../git/path-list.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import type { Claim } from './filling.ts';
import { FreshCheckouts } from './fresh-checkouts.ts';
import { Slot } from './record.ts';
import { type Commons, Worktree } from './worktree.ts';

/** Eight writers and a gate. */
const MAX_WARM = 9;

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
  /** Resolves once the worktree that `stock` is making, if any, is there. */
  stocked = Promise.resolve();
  readonly #options: PoolOptions;
  readonly #commons: Commons;
  readonly #worktrees = new Map<string, Worktree>();
  readonly #leaving = new Set<string>();

  constructor(options: PoolOptions) {
    this.#options = options;
    const fresh = new FreshCheckouts(join(options.state, 'templates'));
    const { git, files } = options.checkout;
    this.#commons = { fresh, paths: new TreePaths(git, (tree) => files.index.pathsOf(tree)), onFiles: options.onFiles };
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

  /** Makes one for the gate while a writer works on this tree, unless one is idle or a gate has one. */
  async stock(tree: string): Promise<void> {
    if (this.#idle().length > 0 || this.keys.some((key) => key.startsWith(GATE_KEY))) return;
    const worktree = this.#unused();
    worktree.slot.update({ releasedAt: Date.now() });
    this.stocked = worktree.filling.makeAhead(tree);
    await this.stocked;
  }

  /** Gives the next claim a head start, while its tree is being worked out. */
  async expectClaim(): Promise<void> {
    const next = this.#idle()[0]?.filling;
    if (next?.isMade && !next.isSpare) await next.lookAhead();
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
    const worth = ({ slot: { record }, filling }: Worktree): number =>
      2 * Number(record.installed !== undefined || record.isRelocated) + Number(filling.isSpare);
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
