import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import type { Runner } from '../commands/checks.ts';
import type { Place, Placement, Terms } from '../commands/command.ts';
import { isAmong } from '../disk/encoding.ts';
import { fileAt } from '../disk/entries.ts';
import { deniedMatcher } from '../disk/globs.ts';
import { withPathsMoved } from '../disk/paths.ts';
import { removeLater, removeTree } from '../disk/removal.ts';
import { together } from '../disk/together.ts';
import { namesIn } from '../disk/walk.ts';
import { findGitDir } from '../git/checkout.ts';
import { asWorkspaceError, type Git } from '../git/git.ts';
import { ignoredAmong } from '../git/ignored.ts';
import { IndexPaths, type PathList } from '../git/path-list.ts';
import { editTree, withScratchIndex } from '../git/trees.ts';
import { type Listing, listNames } from '../working-tree/listing.ts';
import { identityOfFolder } from '../working-tree/plain-folder.ts';
import { copyIndex } from '../working-tree/private-index.ts';
import { WorkingTree } from '../working-tree/working-tree.ts';
import { environmentIn } from './environment.ts';
import { type Claim, Filling, type Supplies } from './filling.ts';
import { GitView } from './git-view.ts';
import { canBeLayered, copyLayers, viewOf } from './ignored-files.ts';
import { BEARS_ON_INSTALL, bearsOnInstall, Installer, type Readiness, type Setup } from './installer.ts';
import { leftBehind } from './left-behind.ts';
import { removeOrphans } from './orphans.ts';
import { mendAfterRestart } from './power-cut.ts';
import type { Slot } from './record.ts';
import { pythonFolder, relink, repoint } from './relocation.ts';
import { type Result, resultOf } from './result.ts';
import { findSecretFiles, type SecretFiles } from './secret-files.ts';
import { SharedBuilds } from './shared-builds.ts';
import { outdatePathBoundBuilds } from './times.ts';

/** What a checkout's worktrees have in common. */
export interface Commons extends Supplies {
  /** Is told of the checkout's files that a worktree shows, and that may hold secrets. */
  onFiles(files: string[]): void;
}

/** A copy of the project for one writer or one run of the gate: its files, what git ignores, and a git of its own. */
export class Worktree implements Place {
  readonly slot: Slot;
  readonly directory: string;
  readonly files: WorkingTree;
  readonly gitView: GitView;
  readonly filling: Filling;
  readonly builds: SharedBuilds;
  readonly #installer: Installer;
  /** Has the index of the tree that it was claimed with, so that nothing an agent does with git can lose a file. */
  readonly #claimed: Git;
  readonly #claimedIndex: string;
  readonly #claimedPaths: IndexPaths;
  readonly #commons: Commons;

  /** Of its folder. If that is deleted and a write makes it again, its files must not count as deleted. */
  #identity: string | undefined;
  #hasIgnoredWrites = false;
  #secrets: SecretFiles | undefined;
  /** The checkout's files that it lacks, until their build output has been removed. */
  #missing: string[] = [];
  /** The deny rules whose files its git has been told to pass over. */
  #passedOver: [globs: string, done: Promise<void>] | undefined;

  constructor(slot: Slot, commons: Commons) {
    const git = slot.checkout.git.in(slot.directory);
    this.slot = slot;
    this.directory = slot.directory;
    this.files = new WorkingTree({ git, state: slot.state, list: () => this.#list() });
    this.gitView = new GitView(slot);
    this.builds = new SharedBuilds(slot, this.files);
    this.#installer = new Installer(slot, this.files, this);
    this.#claimedIndex = join(slot.state, 'claimed-index');
    this.#claimed = git.withIndex(this.#claimedIndex);
    this.#claimedPaths = new IndexPaths(this.#claimed, this.#claimedIndex);
    this.#commons = commons;
    this.filling = new Filling({ slot, files: this.files, gitView: this.gitView, installer: this.#installer }, commons);
  }

  /** Makes it hold exactly the claim's tree. */
  fill(claim: Claim): Promise<void> {
    return this.files.lock.add(async () => {
      const beganAt = Date.now();
      const { own, ignored, areDated, missing } = await this.filling.fill(claim);
      this.#missing = missing;
      this.#identity = identityOfFolder(this.directory);
      this.builds.datedAt = areDated ? beganAt : undefined;
      this.#passedOver = undefined;
      const { hidden } = await this.#findSecrets(own, ignored);
      await together(copyIndex(this.files.index.file, this.#claimedIndex), this.gitView.passOver(hidden));
      await this.#claimedPaths.remember(own);
      this.slot.update({ filledFor: claim.work });
    });
  }

  /** For work that a dead process left in it. Names those of its writer's files that a power cut may have emptied. */
  async resume(written: string[], branch?: string): Promise<string[]> {
    const emptied = this.#identity ? [] : await mendAfterRestart(this.#claimed, this.#claimedIndex, written);
    this.#identity ??= identityOfFolder(this.directory);
    const { copied, layers } = this.slot.record;
    await this.#findSecrets(await this.#claimedPaths.get(), [...copied, ...layers]);
    await this.#installer.takeBack(written);
    if (findGitDir(this.directory) !== this.gitView.folder && this.slot.checkout.gitDir)
      await this.gitView.renew(branch);
    return emptied;
  }

  /**
   * Provides its dependencies before a command runs. With `isConfined` false, some of the commands will run outside
   * the sandbox. A writer names the files that it has `written`.
   */
  prepare(setup: Setup, isConfined: boolean, written?: string[]): Promise<Readiness> {
    const prepare = async (): Promise<Readiness> => {
      const canLayer =
        setup.sandbox?.canLayer && setup.commands.every(({ sandbox }) => sandbox) && canBeLayered(this.slot);
      if (!canLayer || !isConfined || this.slot.record.isRelocated) await this.#relocate(setup);
      if (this.#missing.length > 0) await removeOrphans(this.slot, await this.#claimedPaths.get(), this.#missing);
      this.#missing = [];
      const top = namesIn(join(this.directory, setup.project)).map((name) => join(setup.project, name));
      const manifests = new Set([
        ...(await this.#ownManifests()),
        ...[...top, ...(written ?? [])].filter(bearsOnInstall),
      ]);
      const readiness = await this.#installer.provide(setup, [...manifests], written);
      if (!this.slot.record.isUsed) this.slot.update({ isUsed: true });
      return readiness;
    };
    return asWorkspaceError(this.files.turns.add(prepare));
  }

  /** The checkout's folders and files that it holds only in part, or not at all. */
  get shared(): string[] {
    const { checkout, record } = this.slot;
    return [...record.layers, ...record.lent].map((path) => join(checkout.root, path));
  }

  /** Where commands see its top. */
  get shownAt(): string {
    return this.slot.record.isRelocated ? this.directory : this.slot.checkout.root;
  }

  async placement(folder: string, terms: Terms | undefined): Promise<Placement> {
    const { slot, gitView, directory: workspace } = this;
    const { isRelocated } = slot.record;
    if (!terms && !isRelocated) throw new Error('The worktree was not prepared for a command outside the sandbox.');
    await this.builds.catchUp();
    if (terms?.purpose === 'agent' && terms.denied?.read.length) await this.#passOverDenied(terms.denied.read);
    const manifests = await this.#ownManifests();
    const git =
      slot.checkout.gitDir && existsSync(gitView.folder)
        ? { folder: gitView.folder, objects: gitView.objects }
        : undefined;
    const view = isRelocated ? undefined : viewOf(slot);
    return {
      cwd: join(this.shownAt, folder),
      confinement: terms && {
        ...terms,
        workspace,
        checkout: slot.checkout.root,
        git,
        view,
        isOpenKey: this.#secrets?.isOpenKey,
        own: [pythonFolder(slot.state)],
      },
      adapt: (inherited) => environmentIn(slot, manifests, inherited),
    };
  }

  reword(command: string): string {
    return command.replace(/^(cd +)?\S+/, (start) => withPathsMoved(start, this.slot.checkout.root, this.shownAt));
  }

  asInCheckout(output: string): string {
    return withPathsMoved(output, this.directory, this.slot.checkout.root);
  }

  /** What has been done since `base`. The `written` files count even if git ignores them. A merge of the commit `merges` may bring its settings along. */
  result(begun: Omit<Work, 'tree'>, written: string[], merges?: string): Promise<Result> {
    const { slot, files } = this;
    return files.turns.add(async () => {
      const mayHaveIgnored = slot.record.isUsed || this.#hasIgnoredWrites;
      const looking = mayHaveIgnored ? leftBehind(slot, this.#claimed, written) : Promise.resolve([]);
      const [tree, behind, stashed] = await together(files.snapshot(written), looking, this.gitView.keepStashes());
      const found = { work: { ...begun, tree }, written, behind, nested: files.nested, stashed, merges };
      const result = await resultOf(slot, found);
      return { ...result, notes: [...result.notes, ...this.gitView.notes] };
    });
  }

  /** Its tree, read without its lock or its index, which may be another process's. */
  peek(written: string[]): Promise<string> {
    return withScratchIndex(this.#claimed, async (git, file) => {
      await copyIndex(this.#claimedIndex, file);
      return new WorkingTree({ git, state: dirname(file), list: () => this.#list() }).snapshot(written);
    });
  }

  /** Whether git ignores this path. If so, a file that is written there is named as left behind. */
  async leavesBehind(path: string): Promise<boolean> {
    const isIgnored = (await ignoredAmong(this.#claimed, [path])).size > 0;
    if (isIgnored) this.#hasIgnoredWrites = true;
    return isIgnored;
  }

  /** No tree holds an ignored file until a file tool is about to change it. Then the base needs it as it was. */
  async withOriginal(base: string, path: string): Promise<string> {
    const { checkout, provided } = this.slot;
    if (!isAmong(path, provided) || !fileAt(checkout.root, path)) return base;
    // Its own copy is what the writer has read, unless a command has changed that.
    const isAsGiven = (fileAt(this.directory, path)?.mtimeMs ?? Number.POSITIVE_INFINITY) <= this.slot.record.copiedAt;
    const source = checkout.git.in(isAsGiven ? this.directory : checkout.root);
    return editTree(source, base, (git) => git.text(['update-index', '--add', '-z', '--stdin'], { input: [path] }));
  }

  destroy(): Promise<void> {
    return this.files.lock.add(async () => {
      await this.gitView.remove();
      // Without its index, a half-removed one is made anew.
      await this.files.index.discard();
      removeLater(this.directory);
      await removeTree(this.slot.state);
    });
  }

  async #list(): Promise<Listing> {
    if (this.#identity && this.#identity !== identityOfFolder(this.directory))
      throw new CadreError('workspace-error', `${this.directory} was deleted from outside.`);
    const { tracked, untracked } = await listNames(this.#claimed, this.#claimedPaths.get());
    const { provided } = this.slot;
    return { tracked, untracked: untracked.filter((path) => !isAmong(path, provided)) };
  }

  async #findSecrets(own: PathList, ignored: string[]): Promise<SecretFiles> {
    this.#secrets = await findSecretFiles(this.slot, own, ignored);
    this.#commons.onFiles(this.#secrets.suspects);
    return this.#secrets;
  }

  #passOverDenied(globs: string[]): Promise<void> {
    const passOver = async (): Promise<void> => {
      const isDenied = await deniedMatcher(globs);
      await this.gitView.passOver((await this.#claimedPaths.get()).all().filter(isDenied));
    };
    if (this.#passedOver?.[0] !== globs.join('\0')) this.#passedOver = [globs.join('\0'), passOver()];
    return this.#passedOver[1];
  }

  async #ownManifests(): Promise<string[]> {
    return (await this.#claimedPaths.get()).matching(BEARS_ON_INSTALL);
  }

  /** From now on its commands run at its own path. There is no way back while it holds this work. */
  async #relocate(runner: Runner): Promise<void> {
    const { slot } = this;
    const { isRelocated, isUsed, copied, installed } = slot.record;
    if (isRelocated && isUsed) return;
    await relink(slot, this.#claimed);
    const hasWhiteouts = !isRelocated && (isUsed || installed !== undefined) && runner.sandbox?.canLayer;
    const hasBuilds = this.builds.folders.length > 0;
    await copyLayers(slot, hasWhiteouts ? (path, to) => this.#flatten(runner, path, to) : undefined);
    // The copies hold whatever has been built in the checkout by now.
    if (hasBuilds) await this.builds.redate();
    if (isRelocated) return;
    await repoint(slot, [...copied, ...(installed?.outputs ?? [])]);
    outdatePathBoundBuilds(this.directory, await this.#claimedPaths.get());
    slot.update({ isRelocated: true, ...(!isUsed && { copiedAt: Date.now() + 1 }) });
  }

  async #flatten({ run, sandbox, signal }: Runner, path: string, to: string): Promise<void> {
    const placement = await this.placement('', sandbox && { ...sandbox, purpose: 'check' });
    const confinement = placement.confinement && { ...placement.confinement, own: [to] };
    const args = ['-a', '--reflink=auto', `./${path}/.`, to];
    const { exitCode, output } = await run({
      ...placement,
      confinement,
      command: 'cp',
      args,
      timeoutMs: Number.POSITIVE_INFINITY,
      signal,
    });
    if (exitCode !== 0) throw new CadreError('workspace-error', `${path} could not be copied: ${output}`);
  }
}
