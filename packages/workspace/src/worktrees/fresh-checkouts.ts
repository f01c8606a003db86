import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import { remove } from '../disk/entries.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';
import { Template } from './template.ts';

interface Round {
  /** Undefined if there will be none. */
  template: Promise<Template | undefined>;
  /** The worktrees that wait for it, or are being unpacked from it. */
  users: number;
}

/** Fills empty worktrees. All who want a tree at the same time unpack it from one template. */
export class FreshCheckouts {
  readonly #checkout: WorkingTree;
  readonly #folder: string;
  /** By tree. */
  readonly #rounds = new Map<string, Round>();
  /** With more at once, none would be ready before all are. */
  readonly #unpacking = new PQueue({ concurrency: availableParallelism() });

  /** `folder` holds the templates. */
  constructor(checkout: WorkingTree, folder: string) {
    this.#checkout = checkout;
    this.#folder = folder;
  }

  /** The caller holds the lock of `files`. */
  async fill(files: WorkingTree, tree: string): Promise<void> {
    // Other systems' tar programs respell names.
    if (process.platform !== 'linux') return checkOut(files, tree);
    let checkedOut: Promise<void> | undefined;
    const checkOutOnce = (): Promise<void> => (checkedOut ??= checkOut(files, tree));
    const makeTemplate = async (): Promise<Template | undefined> => {
      const copied = await Template.ofCheckout(this.#checkout, tree, this.#folder).catch(() => undefined);
      if (copied) return copied;
      await checkOutOnce();
      return round.users > 1 ? Template.ofWorktree(files, tree, this.#folder) : undefined;
    };
    const round: Round = this.#rounds.get(tree) ?? { template: makeTemplate().catch(() => undefined), users: 0 };
    this.#rounds.set(tree, round);
    round.users += 1;
    const template = await round.template;
    const isUnpacked = template !== undefined && !checkedOut && (await this.#unpack(template, files));
    if (--round.users === 0) {
      this.#rounds.delete(tree);
      await template?.discard();
    }
    if (!isUnpacked) await checkOutOnce();
  }

  /** Removes what a dead process left. */
  async clear(): Promise<void> {
    if (this.#rounds.size === 0) await remove(this.#folder);
  }

  /** False if git has to do it after all. */
  async #unpack(template: Template, files: WorkingTree): Promise<boolean> {
    try {
      await this.#unpacking.add(() => template.unpack(files.directory));
      await template.index(files);
      return true;
    } catch {
      return false;
    }
  }
}

async function checkOut(files: WorkingTree, tree: string): Promise<void> {
  await files.reset(tree);
  await files.index.markCheckedOut();
}
