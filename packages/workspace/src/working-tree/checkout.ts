import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { isAmong, parentsOf } from '../disk/encoding.ts';
import { makePrivateFolder } from '../disk/entries.ts';
import { isWithin, realPath } from '../disk/paths.ts';
import { removeTree } from '../disk/removal.ts';
import { together } from '../disk/together.ts';
import { commonDirOf, findGitDir } from '../git/checkout.ts';
import { Filters, LIST_SETTINGS } from '../git/filters.ts';
import { checkGitVersion, type Environment, Git } from '../git/git.ts';
import { listIgnored } from '../git/ignored.ts';
import { versionOfIndex } from '../git/index-file.ts';
import { Objects } from '../git/objects.ts';
import { IndexPaths } from '../git/path-list.ts';
import { type Commit, changedFiles, headCommit } from '../git/trees.ts';
import { UserGit } from '../git/user-git.ts';
import { findUnlisted, type Listing, listNames, type Unlisted } from './listing.ts';
import { Originals } from './originals.ts';
import { createPrivateRepository, requireModestSize } from './plain-folder.ts';
import { WorkingTree } from './working-tree.ts';

export interface CheckoutOptions {
  root: string;
  /** A folder for what Cadre keeps about it. */
  state: string;
  /** Cadre's own folders, which may lie inside it, as when a home folder is a repository. */
  ownFolders: string[];
  environment: Environment;
}

/** The user's working tree. A folder that is no git repository gets a private one, in the state folder. */
export class Checkout {
  readonly root: string;
  /** A folder for what Cadre keeps about it. */
  readonly state: string;
  /** Undefined outside git. */
  readonly gitDir: string | undefined;
  /** Where its refs and published objects are. */
  readonly commonDir: string;
  readonly objects: Objects;
  readonly git: Git;
  readonly user: UserGit;
  readonly files: WorkingTree;
  readonly originals: Originals;
  /** Cadre's own folders inside it. They are nobody's work. */
  readonly ownFolders: ReadonlySet<string>;
  /** Holds the objects of snapshots and, outside git, the refs too. */
  readonly #store: string;
  readonly #isHome: boolean;
  readonly #environment: Environment;
  /** By the user's index. */
  readonly #tracked: IndexPaths;
  #opened: Promise<void> | undefined;
  #unlisted: Promise<Unlisted> | undefined;

  constructor({ root, state, ownFolders, environment }: CheckoutOptions) {
    this.root = root;
    this.state = state;
    this.#store = join(state, 'git');
    this.#environment = environment;
    this.gitDir = findGitDir(root);
    this.commonDir = this.gitDir ? commonDirOf(this.gitDir) : this.#store;
    const gitDir = this.gitDir ?? this.#store;
    const filters = new Filters(root, [gitDir, this.commonDir], () => this.git.fields(LIST_SETTINGS));
    const published = new Git(root, environment, { GIT_DIR: gitDir, GIT_WORK_TREE: root }, filters);
    this.objects = new Objects(published, join(this.commonDir, 'objects'), join(this.#store, 'objects'));
    this.git = this.objects.git;
    this.#tracked = new IndexPaths(this.git, join(gitDir, 'index'));
    this.user = new UserGit(root, environment);
    this.originals = new Originals(join(state, 'originals'));
    const inside = ownFolders.map((folder) => realPath(resolve(folder))).filter((folder) => isWithin(root, folder));
    this.ownFolders = new Set(inside.map((folder) => relative(root, folder)));
    this.#isHome = isWithin(root, realPath(environment().HOME ?? homedir()));
    this.files = new WorkingTree({
      git: this.git,
      state: join(state, 'checkout'),
      seed: this.gitDir && join(this.gitDir, 'index'),
      originals: this.originals,
      list: () => this.#list(),
    });
    makePrivateFolder(join(this.#store, 'objects'));
  }

  /** Throws unless Cadre can work here. */
  open(): Promise<void> {
    // Someone may clear the state folder while Cadre runs.
    makePrivateFolder(join(this.#store, 'objects'));
    this.#opened ??= together(checkGitVersion(this.#environment), this.#adoptPlainFolder()).then(
      () => undefined,
      (error: unknown) => {
        this.#opened = undefined;
        throw error;
      },
    );
    return this.#opened;
  }

  /** In its submodules too. Callers who ask at the same time share one look. */
  unlisted(): Promise<Unlisted> {
    this.#unlisted ??= this.#findUnlisted().finally(() => {
      this.#unlisted = undefined;
    });
    return this.#unlisted;
  }

  /**
   * Gives a way to ask whether a pull, a stash or the like has changed files since a snapshot that is about to be taken.
   * An edit that the user has only saved does not count.
   */
  watchGit(): (snapshot: string, include: string[]) => Promise<boolean> {
    const index = join(this.gitDir ?? this.#store, 'index');
    const head = (): Promise<Commit | undefined> => headCommit(this.git).catch(() => undefined);
    const [version, before] = [versionOfIndex(index), head()];
    return async (snapshot, include) => {
      if (version === versionOfIndex(index)) return false;
      const [tree, now] = await together(this.files.snapshot(include), head());
      if (tree === snapshot || !now) return false;
      if (now.id !== (await before)?.id) return true;
      const uncommitted = new Set(await changedFiles(this.git, { base: now.tree, tree }));
      return (await changedFiles(this.git, { base: snapshot, tree })).some((path) => !uncommitted.has(path));
    };
  }

  /** Drops the objects of old snapshots. No work may be under way. */
  async prune(): Promise<void> {
    await this.files.index.discard();
    if (existsSync(join(this.#store, 'HEAD'))) await this.objects.git.with({ GIT_DIR: this.#store }).text(['prune']);
    else
      await removeTree(...readdirSync(join(this.#store, 'objects')).map((name) => join(this.#store, 'objects', name)));
  }

  async #adoptPlainFolder(): Promise<void> {
    if (this.gitDir) return;
    if (!existsSync(join(this.#store, 'HEAD'))) await createPrivateRepository(new Git(this.#store, this.#environment));
    await requireModestSize(this.objects.published);
  }

  async #list(): Promise<Listing> {
    if (findGitDir(this.root) !== this.gitDir || !existsSync(this.root)) {
      throw new CadreError(
        'workspace-error',
        `${this.root} is no longer the working tree that it was. Was it moved or deleted?`,
      );
    }
    const { tracked, untracked } = await listNames(this.git, this.#tracked.get());
    return { tracked, untracked: untracked.filter((path) => !isAmong(path, this.ownFolders)) };
  }

  async #findUnlisted(): Promise<Unlisted> {
    // What a repository of dotfiles ignores is the user's whole home.
    if (this.#isHome) return { ignored: [], empty: [] };
    const inside = this.files.nested.map(async (top) =>
      (await listIgnored(this.git.nested(top))).map((path) => `${top}/${path}`),
    );
    const [{ ignored, empty }, nested] = await together(findUnlisted(this.git, this.ownFolders), Promise.all(inside));
    const above = new Set([...this.ownFolders].flatMap(parentsOf));
    const isTheirs = (path: string): boolean => !isAmong(path, this.ownFolders) && !above.has(path);
    return { ignored: [...ignored, ...nested.flat()].filter(isTheirs), empty: [...empty, ...this.files.absent] };
  }
}
