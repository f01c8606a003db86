import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CadreError, type GateResult } from '@cadre/protocol';
import type { Setup } from '../gate/run-gate.ts';
import { asWorkspaceError } from '../plumbing/git.ts';
import { Serial } from '../plumbing/serial.ts';
import { Worktree } from './worktree.ts';

export interface WorktreePool {
  /**
   * The worktree reserved for `key`, made to hold exactly `tree`. Its path stays the same until it is released, across
   * crashes too. `git status` inside it shows what differs from `base`, which is `tree` unless given.
   */
  claim(key: string, tree: string, base?: string): Promise<string>;
  /** Provides its dependencies before a command runs in it. Returns the failure, if there is one. */
  prepare(directory: string, setup: Setup): Promise<GateResult | undefined>;
  /** For a caller who has proved that the work in it is landed or held. */
  release(key: string): Promise<void>;
  releaseAllBut(keys: string[]): Promise<void>;
}

/** Eight writers and a gate. */
const MAX_WARM = 9;

export class Pool implements WorktreePool {
  readonly #root: string;
  readonly #folder: string;
  readonly #state: string;
  readonly #opened = new Map<string, Worktree>();
  readonly #leaving = new Set<Worktree>();
  readonly #registry = new Serial();

  constructor(root: string, folder: string, state: string) {
    this.#root = root;
    this.#folder = folder;
    this.#state = state;
  }

  claim(key: string, tree: string, base: string = tree): Promise<string> {
    const claim = async (): Promise<string> => {
      const worktree = this.#reserve(key);
      await worktree.fill(key, tree, base);
      return worktree.directory;
    };
    return asWorkspaceError(claim());
  }

  async prepare(directory: string, setup: Setup): Promise<GateResult | undefined> {
    return this.at(directory).prepare(setup);
  }

  release(key: string): Promise<void> {
    return asWorkspaceError(this.#releaseWhere((held) => held === key));
  }

  releaseAllBut(keys: string[]): Promise<void> {
    return asWorkspaceError(this.#releaseWhere((held) => !keys.includes(held)));
  }

  at(directory: string): Worktree {
    const name = basename(directory);
    if (directory === join(this.#folder, name) && existsSync(join(this.#state, name))) return this.#open(name);
    throw new CadreError('workspace-error', `${directory} is not one of Cadre's worktrees. Was it moved or deleted?`);
  }

  /** Synchronous, so that two claims cannot pick the same one. */
  #reserve(key: string): Worktree {
    const all = this.#all();
    const worktree = all.find((each) => each.record().key === key) ?? this.#idle(all)[0] ?? this.#unused();
    worktree.update({ key });
    return worktree;
  }

  async #releaseWhere(matches: (key: string) => boolean): Promise<void> {
    const all = this.#all();
    for (const worktree of all) {
      const { key } = worktree.record();
      if (key !== undefined && matches(key)) {
        worktree.update({ key: undefined, filledFor: undefined, releasedAt: Date.now() });
      }
    }
    const surplus = this.#idle(all).slice(MAX_WARM);
    for (const worktree of surplus) this.#leaving.add(worktree);
    await Promise.all(surplus.map((worktree) => worktree.destroy().finally(() => this.#leaving.delete(worktree))));
  }

  /** The most useful first: those with dependencies, then the latest used. */
  #idle(all: Worktree[]): Worktree[] {
    return all
      .map((worktree) => ({ worktree, ...worktree.record() }))
      .filter(({ key }) => key === undefined)
      .map((each) => ({ ...each, ready: Number(!!each.setup || Object.keys(each.clones).length > 0) }))
      .sort((a, b) => b.ready - a.ready || b.releasedAt - a.releasedAt)
      .map(({ worktree }) => worktree);
  }

  #all(): Worktree[] {
    const names = existsSync(this.#state) ? readdirSync(this.#state).filter((name) => /^cadre-\d+$/.test(name)) : [];
    return names.map((name) => this.#open(name)).filter((worktree) => !this.#leaving.has(worktree));
  }

  #unused(): Worktree {
    for (let number = 1; ; number++) {
      const worktree = this.#open(`cadre-${number}`);
      if (!existsSync(worktree.state) && !this.#leaving.has(worktree)) return worktree;
    }
  }

  #open(name: string): Worktree {
    const worktree =
      this.#opened.get(name) ??
      new Worktree(this.#root, join(this.#folder, name), join(this.#state, name), this.#registry);
    this.#opened.set(name, worktree);
    return worktree;
  }
}
