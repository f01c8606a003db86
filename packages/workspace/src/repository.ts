import { createHash } from 'node:crypto';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { GateTrial, Work } from '@cadre/protocol';
import { BranchTarget } from './branches/branch.ts';
import { Branches } from './branches/branches.ts';
import type { Install } from './dependencies/manifests.ts';
import { readRecord, writeRecord } from './disk/entries.ts';
import { realPath } from './disk/paths.ts';
import { removeTree } from './disk/removal.ts';
import { readIfPresent } from './disk/system.ts';
import { together } from './disk/together.ts';
import { installsAfter, versionsOf } from './gate/inspect.ts';
import { type Gate, gateCheckout, mayRunInCheckout } from './gate/run-gate.ts';
import { findGitDir, positionOf } from './git/checkout.ts';
import { asWorkspaceError, type Environment, Git } from './git/git.ts';
import { rebaseForWriter } from './git/merge.ts';
import { clearRefLocks, expireLanded, type PinKind, type Pinned, pin, refsOf } from './git/refs.ts';
import { type Circumstances, thrownAway } from './git/thrown-away.ts';
import { changedFiles, committedTree, unifiedDiff } from './git/trees.ts';
import { UserGit } from './git/user-git.ts';
import { Checkout } from './working-tree/checkout.ts';
import { identityOfFolder } from './working-tree/plain-folder.ts';
import { undo } from './working-tree/undo.ts';
import type { Setup } from './worktrees/installer.ts';
import { Pool } from './worktrees/pool.ts';

export interface RepositoryOptions {
  stateDir: string;
  /** Several homes can share the state folder: none sees another's worktrees as its own. */
  home: string;
  /** A folder in the state folder, to hold all that is kept for it in place of the usual ones. */
  scratch?: string;
  environment: Environment;
  /** With the tokens that the user's credential helpers may need. Only a push or a fetch gets it. */
  credentials?: Environment;
  /** Is told of the files that may hold secrets, once worktrees have a copy of them. */
  onFiles?(files: string[]): void;
}

const TIDY_INTERVAL_MS = 24 * 60 * 60 * 1000;

/** Where Cadre keeps a checkout's state, and its worktrees. */
function foldersOf(root: string, { stateDir, home, scratch }: RepositoryOptions): [state: string, worktrees: string] {
  const hash = createHash('sha1')
    .update(root + home)
    .digest('hex')
    .slice(0, 12);
  const name = `${basename(root)
    .replace(/[^\w-]/g, '_')
    .slice(0, 40)}-${hash}`;
  const top = realPath(resolve(scratch ?? stateDir));
  return [join(top, 'repositories', name), join(top, '.eyas-worktrees', name)];
}

/** A checkout and Cadre's worktrees of it. Trees are of the whole repository, and paths relative to its root. */
export class Repository {
  readonly root: string;
  readonly checkout: Checkout;
  readonly worktrees: Pool;
  readonly #git: Git;
  readonly #options: RepositoryOptions;
  /** Says when old landings were last looked for. */
  readonly #tidyFile: string;

  /** Whether Cadre has ever worked in this checkout. */
  static isKnown(root: string, options: RepositoryOptions): boolean {
    return existsSync(foldersOf(root, options)[0]);
  }

  /** Removes all that Cadre keeps for a checkout, with its worktrees. */
  static forget(root: string, options: RepositoryOptions): Promise<void> {
    return removeTree(...foldersOf(root, options));
  }

  /** Takes over what Cadre kept for a checkout that is gone, if `root` is that checkout: it has these changes' refs. */
  static async followMove(
    from: string,
    root: string,
    changeIds: string[],
    options: RepositoryOptions,
  ): Promise<boolean> {
    const [old, present] = [foldersOf(from, options), foldersOf(root, options)];
    const wasSameFolder = readIfPresent(join(old[0], 'identity')) === identityOfFolder(root);
    const isSame =
      wasSameFolder ||
      (changeIds.length > 0 &&
        findGitDir(root) &&
        (await refsOf(new Git(root, options.environment), changeIds)).length > 0);
    if (!isSame) return false;
    if (!existsSync(old[0]) || existsSync(join(present[0], 'worktrees'))) return true;
    await removeTree(...present);
    for (const at of [1, 0] as const) if (existsSync(old[at])) renameSync(old[at], present[at]);
    return true;
  }

  constructor(root: string, options: RepositoryOptions) {
    const { stateDir, home, environment, onFiles } = options;
    const [state, folder] = foldersOf(root, options);
    this.root = root;
    this.checkout = new Checkout({ root, state, ownFolders: [home, stateDir], environment });
    this.worktrees = new Pool({
      checkout: this.checkout,
      folder,
      state: join(state, 'worktrees'),
      onFiles: (files) => onFiles?.(files),
    });
    this.#git = this.checkout.git;
    this.#options = options;
    this.#tidyFile = join(state, 'expiry.json');
    if (existsSync(root) && !existsSync(join(state, 'identity')))
      writeFileSync(join(state, 'identity'), identityOfFolder(root));
  }

  /** The folder has become a git repository since, or has stopped being one. */
  get isOutdated(): boolean {
    return existsSync(this.root) && findGitDir(this.root) !== this.checkout.gitDir;
  }

  /** The checkout's tree as it is, with the `include` paths even if they are ignored. */
  async snapshot(include?: string[]): Promise<string> {
    const { checkout } = this;
    // Git's version is looked at meanwhile, but a plain folder has no repository until it has been opened.
    if (!checkout.gitDir) await checkout.open();
    return (await together(checkout.open(), checkout.files.snapshot(include)))[1];
  }

  /** Identifies the checked-out branch and any merge under way, to notice a switch. */
  position(): Promise<string> {
    return asWorkspaceError(positionOf(this.#git));
  }

  changedFiles(work: Work): Promise<string[]> {
    return changedFiles(this.#git, work);
  }

  diff(work: Work): Promise<string> {
    return unifiedDiff(this.#git, work);
  }

  /** Brings `work` onto `onto`, with markers in the files that conflict, or companions beside them. */
  rebase(work: Work, onto: string): Promise<Work> {
    return asWorkspaceError(rebaseForWriter(this.checkout.objects, work, onto));
  }

  /** Whether the checkout still has work that landed there, if perhaps edited since. */
  async stillHas(work: Work): Promise<boolean> {
    const undone = await this.rebase(
      { base: work.tree, tree: work.base },
      await this.snapshot(await this.changedFiles(work)),
    );
    return undone.tree !== undone.base || undone.conflicts !== undefined;
  }

  /** What the work deletes or newly skips of the project's tests, in sentences. */
  async lostTests(work: Work): Promise<string[]> {
    return (await import('./gate/lost-tests.ts')).lostTests(await versionsOf(this.checkout, work));
  }

  installsAfter(work: Work, setup: Pick<Setup, 'commands' | 'project'>): Promise<Install[]> {
    return installsAfter(this.checkout, work, setup);
  }

  /** The files whose uncommitted state the work throws away, unless that state is all the making of `earlier` work. */
  thrownAway(work: Work, circumstances: Circumstances): Promise<string[]> {
    return thrownAway(this.#git, work, circumstances);
  }

  /** The first of these commits that the repository has, and the files in which it differs from the branch, or HEAD. */
  async departure(
    branch: string | null,
    commits: string[],
  ): Promise<{ commit: string; files: Set<string> } | undefined> {
    const treeOf = (name: string): Promise<string> =>
      this.#git.text(['rev-parse', '--verify', '--quiet', `${name}^{tree}`], { mayAnswerNo: true });
    const base = branch ? await treeOf(`refs/heads/${branch}`) : await committedTree(this.#git);
    for (const commit of commits) {
      const tree = await treeOf(commit);
      if (tree) return { commit, files: new Set(await this.changedFiles({ base, tree })) };
    }
    return undefined;
  }

  /** Keeps the work under `refs/cadre/<kind>/<id>`, in place of that id's other refs. */
  async pin(kind: PinKind, id: string, work: Work): Promise<Pinned> {
    return (await this.pinAll(kind, [[id, work]]))[0] as Pinned;
  }

  pinAll(kind: PinKind, works: [id: string, Work][]): Promise<Pinned[]> {
    return asWorkspaceError(pin(this.checkout.objects, kind, works));
  }

  /** Throws outside git. */
  get branches(): Branches {
    const { credentials, environment } = this.#options;
    return new Branches(this.checkout, new UserGit(this.root, credentials ?? environment));
  }

  /** For the checkout's owner, who keeps one for each branch. */
  branchTarget(name: string): BranchTarget {
    return new BranchTarget(this.checkout, name, join(foldersOf(this.root, this.#options)[0], 'branches'));
  }

  /** Reverses one landing and keeps what came after, or changes nothing. `position` is where it landed. */
  undo(work: Work, position: string): Promise<void> {
    return asWorkspaceError(this.checkout.files.turns.add(() => undo(this.checkout, work, position)));
  }

  /** Runs the whole gate on the checkout's files in a new worktree in `scratch` and, if it fails there, in the checkout. */
  async tryGate(gate: Gate, scratch: string): Promise<GateTrial> {
    const repository = new Repository(this.root, { ...this.#options, scratch });
    const due = gate.commands;
    let rewritesFiles = false;
    const onRewrite = (): void => {
      rewritesFiles = true;
    };
    const inWorktree = await gate.venue.gate({ repository, gate, due, tree: await repository.snapshot(), onRewrite });
    if (inWorktree.status !== 'red' || !mayRunInCheckout(gate, due, rewritesFiles)) return { inWorktree };
    return { inWorktree, inCheckout: await gateCheckout(repository.checkout, gate, due) };
  }

  /** Cleans up after a process that died. `keepers` have work in their worktrees. */
  async recover(keepers: string[]): Promise<void> {
    const { files, commonDir } = this.checkout;
    await asWorkspaceError(files.lock.add(() => files.rollBack()));
    await clearRefLocks(commonDir);
    await this.worktrees.releaseAllBut(keepers);
    const tidiedAt = readRecord<{ checkedAt: number }>(this.#tidyFile)?.checkedAt;
    if (tidiedAt && Date.now() - tidiedAt < TIDY_INTERVAL_MS) return;
    if (tidiedAt) await asWorkspaceError(this.#tidy(keepers.length === 0));
    writeRecord(this.#tidyFile, { checkedAt: Date.now() });
  }

  async #tidy(isIdle: boolean): Promise<void> {
    const { checkout } = this;
    if (existsSync(join(checkout.commonDir, 'refs'))) await expireLanded(checkout.objects);
    await checkout.originals.expire();
    if (isIdle) await checkout.prune();
  }
}
