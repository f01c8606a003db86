import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import { createBranch } from './branch.ts';
import { headOf, operationUnderWay } from './checkout.ts';
import { withoutRevealed } from './ignored.ts';
import { conflictedFiles, rebase } from './merge.ts';
import { readRecord, writeRecord } from './plumbing/disk.ts';
import { asWorkspaceError } from './plumbing/git.ts';
import { changedFiles, overlay, unifiedDiff } from './plumbing/trees.ts';
import { withOriginals } from './pool/included.ts';
import { Pool, type WorktreePool } from './pool/pool.ts';
import { clearRefLocks, expireLanded, forget, type KeptKind, keep } from './refs.ts';
import { listNamesBeside } from './working-tree/listing.ts';
import { WorkingTree } from './working-tree/working-tree.ts';

const EXPIRY_INTERVAL_MS = 24 * 60 * 60 * 1000;

/** A checkout and Cadre's worktrees of it. Trees are of the whole repository, and paths relative to its root. */
export class Repository {
  readonly root: string;
  readonly worktrees: WorktreePool;
  readonly #pool: Pool;
  readonly #checkout: WorkingTree;
  readonly #state: string;
  /** Exists once work has been kept, and says when old landings were last looked for. */
  readonly #expiryFile: string;

  /** Several homes can share the state folder: none sees another's worktrees as its own. */
  constructor(root: string, stateDir: string, home = '') {
    this.root = resolve(root);
    const hash = createHash('sha1')
      .update(this.root + home)
      .digest('hex')
      .slice(0, 12);
    const name = `${basename(this.root)
      .replace(/[^\w-]/g, '_')
      .slice(0, 40)}-${hash}`;
    this.#state = resolve(stateDir, 'repositories', name);
    this.#expiryFile = join(this.#state, 'expiry.json');
    this.#pool = new Pool(this.root, resolve(stateDir, '.eyas-worktrees', name), join(this.#state, 'worktrees'));
    this.worktrees = this.#pool;
    this.#checkout = new WorkingTree(this.root, join(this.#state, 'checkout'), () =>
      listNamesBeside(this.root, [home || stateDir, stateDir]),
    );
  }

  /** The checkout, or one of Cadre's worktrees. */
  workingTree(directory: string): WorkingTree {
    return resolve(directory) === this.root ? this.#checkout : this.#pool.at(directory).files;
  }

  /** The tree of `directory` as it is, with the `include` paths even if they are ignored. */
  async snapshot(directory: string, include?: string[]): Promise<string> {
    return asWorkspaceError(this.workingTree(directory).snapshot(include));
  }

  /** What has been done in a worktree since `base`. Unlike a bare snapshot, it knows how included files began. */
  async workIn(directory: string, base: string, include?: string[]): Promise<Work> {
    const tree = await this.snapshot(directory, include);
    return asWorkspaceError(withOriginals(this.#pool.at(directory), { base, tree }));
  }

  /** `onto`, with `paths` as they are in `from`. */
  overlay(onto: string, from: string, paths: string[]): Promise<string> {
    return asWorkspaceError(overlay(this.root, onto, from, paths));
  }

  changedFiles(work: Work): Promise<string[]> {
    return changedFiles(this.root, work);
  }

  diff(work: Work): Promise<string> {
    return unifiedDiff(this.root, work);
  }

  /** Identifies the checked-out branch, to notice a switch. */
  head(): Promise<string> {
    return asWorkspaceError(headOf(this.root));
  }

  /** Pins the work under `refs/cadre/<kind>/<id>`, then drops that id's other refs. Returns the ref. */
  async keep(kind: KeptKind, id: string, work: Work): Promise<string> {
    const ref = await keep(this.root, kind, id, work);
    if (!existsSync(this.#expiryFile)) await asWorkspaceError(this.#noteExpiry());
    return ref;
  }

  forget(id: string): Promise<void> {
    return forget(this.root, id);
  }

  /** Makes a branch on HEAD that holds only this work. */
  async branch(name: string, work: Work, message: string): Promise<void> {
    const own = await asWorkspaceError(withoutRevealed(this.root, work));
    await asWorkspaceError(createBranch(this.root, name, own, message));
  }

  /** Brings `work` onto `onto`, with markers in the files that conflict. */
  rebase(work: Work, onto: string): Promise<Work> {
    return rebase(this.root, work, onto);
  }

  /** Reverses one landing and keeps what came after, or changes nothing. The caller holds the checkout. */
  undo(work: Work): Promise<void> {
    return asWorkspaceError(this.#reverse(work));
  }

  /** Cleans up after a process that died, and expires old landings. */
  async recover(): Promise<void> {
    if (existsSync(this.#state)) await asWorkspaceError(this.#cleanUp());
  }

  async #reverse(work: Work): Promise<void> {
    const busy = operationUnderWay(this.root);
    if (busy) throw new CadreError('conflict', busy);
    const own = await withoutRevealed(this.root, work);
    const now = await this.#checkout.snapshot(await this.changedFiles(own));
    const reversed = await this.rebase({ base: own.tree, tree: own.base }, now);
    if (!reversed.conflicts) this.#checkout.dropReceipts();
    const changed = reversed.conflicts ? conflictedFiles(reversed) : await this.#checkout.write(reversed);
    if (changed.length === 0) return;
    throw new CadreError(
      'conflict',
      `This change cannot be undone because of later edits to: ${changed.join(', ')}. Undo or revert those first.`,
    );
  }

  async #cleanUp(): Promise<void> {
    await this.#checkout.lock.run(() => this.#checkout.rollBack());
    await clearRefLocks(this.root);
    const expiry = readRecord<{ checkedAt: number }>(this.#expiryFile);
    if (!expiry || Date.now() - expiry.checkedAt < EXPIRY_INTERVAL_MS) return;
    await expireLanded(this.root);
    await this.#noteExpiry();
  }

  async #noteExpiry(): Promise<void> {
    writeRecord(this.#expiryFile, { checkedAt: Date.now() });
  }
}
