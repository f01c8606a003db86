import { existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import type { Runner } from '../commands/checks.ts';
import type { Place, Placement, Terms } from '../commands/command.ts';
import { MANIFEST } from '../dependencies/installs.ts';
import { isAmong, onDisk } from '../disk/encoding.ts';
import { fileAt, makePrivateFolder, obstacleTo } from '../disk/entries.ts';
import { deniedMatcher } from '../disk/globs.ts';
import { isSensitiveName, MAY_BE_SENSITIVE } from '../disk/names.ts';
import { withPathsMoved } from '../disk/paths.ts';
import { Recent } from '../disk/recent.ts';
import { removeLarge, removeLater } from '../disk/removal.ts';
import { together } from '../disk/together.ts';
import { namesIn } from '../disk/walk.ts';
import { findGitDir } from '../git/checkout.ts';
import { asWorkspaceError, type Git } from '../git/git.ts';
import { ignoredAmong } from '../git/ignored.ts';
import { versionOfIndex } from '../git/index-file.ts';
import { PathList } from '../git/path-list.ts';
import { differences, editTree, withScratchIndex } from '../git/trees.ts';
import { type Listing, listNames } from '../working-tree/listing.ts';
import { identityOfFolder } from '../working-tree/plain-folder.ts';
import { copyIndex } from '../working-tree/private-index.ts';
import { WorkingTree } from '../working-tree/working-tree.ts';
import { environmentIn } from './environment.ts';
import type { FreshCheckouts } from './fresh-checkouts.ts';
import { GitView } from './git-view.ts';
import { canBeLayered, copyLayers, leftBehind, refreshIgnored, renewIgnored, sweep, viewOf } from './ignored-files.ts';
import { Installer, LOCKFILE, type Readiness, type Setup } from './installer.ts';
import { mayBeBuilt } from './kinds.ts';
import { NOTHING_PROVIDED, type Slot } from './record.ts';
import { pythonFolder, relink, repoint } from './relocation.ts';
import { MOST_NAMED, type Result, resultOf } from './result.ts';
import { alignTimes, outdatePathBoundBuilds, touch } from './times.ts';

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

/** What an idle worktree was seen to hold. */
interface Spare {
  seenAt: number;
  tree: string;
  paths: PathList;
  /** Beside that tree. */
  extras: string[];
}

/** How a claim finds it. */
interface Start {
  isNew: boolean;
  isSameWork: boolean;
  spare?: Spare;
}

/** What a checkout's worktrees have in common. */
export interface Commons {
  fresh: FreshCheckouts;
  pathsByTree: Recent<PathList>;
  /** Is told of the checkout's files of which a worktree has a copy. */
  onFiles(paths: string[]): void;
}

/** Anything outside the sandbox can write to an idle worktree, so a look at it counts only for this long. */
const SPARE_FOR_MS = 2000;
const BEARS_ON_INSTALL = new RegExp(`${MANIFEST.source}|${LOCKFILE.source}`);

/** A copy of the project for one writer or one run of the gate: its files, what git ignores, and a git of its own. */
export class Worktree implements Place {
  readonly slot: Slot;
  readonly directory: string;
  readonly files: WorkingTree;
  readonly gitView: GitView;
  readonly #installer: Installer;
  /** Has the index of the tree that it was claimed with, so that nothing an agent does with git can lose a file. */
  readonly #claimed: Git;
  readonly #claimedIndex: string;
  readonly #commons: Commons;
  /** By the version of that index. */
  readonly #claimedPaths = new Recent<PathList>(1);
  /** Of its folder. If that is deleted and a write makes it again, its files must not count as deleted. */
  #identity: string | undefined;
  /** Its files that the checkout's build output is not made from. */
  #unbuilt: string[] = [];
  #hasIgnoredWrites = false;
  #spare: Spare | 'under-way' | undefined;
  /** The deny rules whose files its git has been told to pass over. */
  #passedOver: [globs: string, done: Promise<void>] | undefined;

  constructor(slot: Slot, commons: Commons) {
    const git = slot.checkout.git.in(slot.directory);
    this.slot = slot;
    this.directory = slot.directory;
    this.files = new WorkingTree({ git, state: slot.state, list: () => this.#list() });
    this.gitView = new GitView(slot);
    this.#installer = new Installer(slot, this.files, this);
    this.#claimedIndex = join(slot.state, 'claimed-index');
    this.#claimed = git.withIndex(this.#claimedIndex);
    this.#commons = commons;
  }

  /** Makes it hold exactly the claim's tree. */
  fill(claim: Claim): Promise<void> {
    return this.files.lock.add(async () => {
      const spare = this.isSpare && this.#spare !== 'under-way' ? this.#spare : undefined;
      this.#spare = undefined;
      const isSameWork = this.slot.record.filledFor === claim.work;
      const isInOtherForm =
        this.slot.record.isRelocated && !isSameWork && (await claim.isLayered) && canBeLayered(this.slot);
      const isNew = isSameWork ? !existsSync(this.directory) : this.#isUnmade || isInOtherForm;
      try {
        await this.#fill(claim, { isNew, isSameWork, spare: isNew ? undefined : spare });
      } catch (error) {
        if (isSameWork || isNew) throw error;
        // Earlier work may have left it beyond repair, and has nothing in it to lose.
        await this.#fill(claim, { isNew: true, isSameWork: false });
      }
      this.slot.update({ filledFor: claim.work });
    });
  }

  get isSpare(): boolean {
    const spare = this.#spare;
    return spare === 'under-way' || (spare !== undefined && performance.now() - spare.seenAt < SPARE_FOR_MS);
  }

  /** Does ahead of a claim the part of `fill` that looks at every file. A failure is met again there. */
  async makeSpare(tree: string): Promise<void> {
    const tidy = async (): Promise<Spare> => {
      const isNew = this.#isUnmade;
      if (isNew) await this.#empty();
      const paths = await this.#hold(tree, isNew);
      const { copied, installed } = this.slot.record;
      const extras = [...(installed?.outputs ?? []), ...copied];
      if (!isNew) await sweep(this.files.index.git, ['-x'], extras);
      return { seenAt: performance.now(), tree, paths, extras };
    };
    this.#spare = 'under-way';
    await this.files.lock.add(async () => {
      this.#spare = await tidy().catch(() => undefined);
    });
  }

  /** For work that a dead process left in it. */
  async resume(written: string[], branch?: string): Promise<void> {
    this.#identity ??= identityOfFolder(this.directory);
    this.#commons.onFiles([...secretFilesIn(await this.#ownPaths()), ...this.slot.record.copied]);
    await this.#installer.takeBack(written);
    if (findGitDir(this.directory) !== this.gitView.folder && this.slot.checkout.gitDir)
      await this.gitView.renew(branch);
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
    // The user may have built in the checkout meanwhile, and that output shows through.
    if (!isRelocated && terms?.purpose === 'check') touch(workspace, this.#unbuilt);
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
      const looking = mayHaveIgnored ? leftBehind(slot, this.#claimed, written, MOST_NAMED) : Promise.resolve([]);
      const [tree, behind] = await together(files.snapshot(written), looking);
      const result = await resultOf(slot, { work: { ...begun, tree }, written, behind, nested: files.nested, merges });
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
      await removeLarge(this.slot.state);
    });
  }

  async #list(): Promise<Listing> {
    if (this.#identity && this.#identity !== identityOfFolder(this.directory))
      throw new CadreError('workspace-error', `${this.directory} was deleted from outside.`);
    const { tracked, untracked } = await listNames(this.#claimed, this.#ownPaths());
    const { provided } = this.slot;
    return { tracked, untracked: untracked.filter((path) => !isAmong(path, provided)) };
  }

  #passOverDenied(globs: string[]): Promise<void> {
    const passOver = async (): Promise<void> => {
      const isDenied = await deniedMatcher(globs);
      await this.gitView.passOver((await this.#ownPaths()).all().filter(isDenied));
    };
    if (this.#passedOver?.[0] !== globs.join('\0')) this.#passedOver = [globs.join('\0'), passOver()];
    return this.#passedOver[1];
  }

  #ownPaths(): Promise<PathList> {
    return this.#claimedPaths.get(versionOfIndex(this.#claimedIndex), () => PathList.of(this.#claimed));
  }

  async #ownManifests(): Promise<string[]> {
    return (await this.#ownPaths()).matching(BEARS_ON_INSTALL);
  }

  get #isUnmade(): boolean {
    return !existsSync(this.directory) || !existsSync(this.files.index.file);
  }

  /** Gives it the tree's files, and names them. */
  async #hold(tree: string, isNew: boolean, spare?: Spare): Promise<PathList> {
    const { files, slot } = this;
    const { fresh, pathsByTree } = this.#commons;
    if (spare) {
      const changes = await differences(slot.checkout.git, { base: spare.tree, tree });
      await files.reset(tree, changes);
      return spare.paths.with(changes);
    }
    await (isNew ? fresh.fill(files, tree) : files.reset(tree));
    return pathsByTree.get(tree, () => files.index.paths());
  }

  async #fill({ tree, branch }: Claim, { isNew, isSameWork, spare }: Start): Promise<void> {
    const { slot, files, gitView } = this;
    const { checkout } = slot;
    if (isNew) await this.#empty();
    this.#identity = identityOfFolder(this.directory);
    const { git } = files.index;
    this.#passedOver = undefined;
    const [own, { ignored, empty }] = await together(
      this.#hold(tree, isNew, spare),
      checkout.unlisted(),
      gitView.renew(branch),
    );
    files.index.remember({ paths: own, tree });
    let copied = ignored;
    if (isSameWork && !isNew) {
      await sweep(git, [], [...slot.provided]);
      copied = await refreshIgnored(slot, own, ignored);
    } else {
      await this.#installer.handOver(own.matching(BEARS_ON_INSTALL));
      await renewIgnored(slot, { git, own, ignored, extras: isNew ? [] : spare?.extras });
    }
    for (const path of empty)
      if (!obstacleTo(this.directory, `${path}/.`)) mkdirSync(onDisk(this.directory, path), { recursive: true });
    const isBuilt = copied.some((path) => mayBeBuilt(checkout.root, path));
    this.#unbuilt = isBuilt ? await alignTimes(slot, git, tree, own.all()) : [];
    if (slot.record.isRelocated && !isSameWork) outdatePathBoundBuilds(this.directory, own);
    const secretFiles = secretFilesIn(own);
    this.#commons.onFiles([...secretFiles, ...ignored]);
    await together(copyIndex(files.index.file, this.#claimedIndex), gitView.passOver(secretFiles));
    await this.#claimedPaths.get(versionOfIndex(this.#claimedIndex), async () => own);
  }

  async #empty(): Promise<void> {
    await together(this.gitView.remove(), this.files.index.discard());
    if (existsSync(this.directory)) await removeLarge(this.directory);
    makePrivateFolder(dirname(this.directory));
    mkdirSync(this.directory);
    this.slot.update({ ...NOTHING_PROVIDED, filledFor: undefined });
  }

  /** From now on its commands run at its own path. There is no way back while it holds this work. */
  async #relocate(runner: Runner): Promise<void> {
    const { slot } = this;
    const { isRelocated, isUsed, copied, installed } = slot.record;
    if (isRelocated && isUsed) return;
    await relink(slot, this.#claimed);
    const hasWhiteouts = !isRelocated && (isUsed || installed !== undefined) && runner.sandbox?.canLayer;
    await copyLayers(slot, hasWhiteouts ? (path, to) => this.#flatten(runner, path, to) : undefined);
    if (isRelocated) return;
    await repoint(slot, [...copied, ...(installed?.outputs ?? [])]);
    outdatePathBoundBuilds(this.directory, await this.#ownPaths());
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

function secretFilesIn(paths: PathList): string[] {
  return paths.matching(MAY_BE_SENSITIVE).filter((path) => isSensitiveName(basename(path)));
}

export function bearsOnInstall(path: string): boolean {
  return BEARS_ON_INSTALL.test(`/${path}`);
}
