import { existsSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Work } from '@cadre/protocol';
import PQueue from 'p-queue';
import { COPIED_VENV } from '../dependencies/groundwork.ts';
import { Git } from '../git/git.ts';
import { CADRE, hashOf } from '../git/objects.ts';
import { differences, reversed, withEntries } from '../git/trees.ts';
import { Repository, type RepositoryOptions } from '../repository.ts';
import { GATE_KEY } from '../worktrees/pool.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import type { LineToServer, Order, Parcel } from './messages.ts';
import { keepPack, packOf } from './packs.ts';

const MOST_NAMED_TREES = 64;
const AS_CADRE = {
  GIT_AUTHOR_NAME: CADRE.name,
  GIT_AUTHOR_EMAIL: CADRE.email,
  GIT_COMMITTER_NAME: CADRE.name,
  GIT_COMMITTER_EMAIL: CADRE.email,
};

/** A writer's worktree on a worker. */
export interface Writer {
  worktree: Worktree;
  /** Left out once a command has been lost there, so that it is filled again. */
  work?: string;
  /** The tree that the two sides last agreed on. */
  agreed: string;
  /** The files that the server has sent since the worktree was filled. They count even if git ignores them. */
  received: Set<string>;
}

/**
 * What a worker keeps of one checkout: a repository with its objects and no files, and so a pool of worktrees that
 * install for themselves and stay warm.
 */
export class Mirror {
  readonly repository: Repository;
  readonly #git: Git;
  /** Those that it has whole, the latest last. */
  readonly #trees: Set<string>;
  readonly #heads = new Map<string, string>();
  readonly #writers = new Map<string, Writer>();
  /** One transfer at a time, so that the next need not bring the same again. */
  readonly #transfers = new PQueue({ concurrency: 1 });

  /** `folder` is for this checkout alone. */
  static async open(folder: string, { root: original, tree }: Parcel, options: RepositoryOptions): Promise<Mirror> {
    // Tools name things after the project's folder.
    const root = join(folder, 'checkout', basename(original) || 'project');
    mkdirSync(root, { recursive: true, mode: 0o700 });
    const git = new Git(root, options.environment);
    if (!existsSync(join(root, '.git/HEAD')))
      await git.text(['init', '--quiet', '--template=', `--object-format=${hashOf(tree)}`]);
    await git.text(['-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet', '--prune=now']);
    const repository = new Repository(root, { ...options, stateDir: folder });
    await repository.recover([]);
    utimesSync(folder, new Date(), new Date());
    return new Mirror(repository, (await git.text(['for-each-ref', '--format=%(tree)'])).split('\n').filter(Boolean));
  }

  private constructor(repository: Repository, trees: string[]) {
    this.repository = repository;
    this.#git = repository.checkout.objects.published;
    this.#trees = new Set(trees);
  }

  /** Gets what it lacks of the parcel's trees. Gives the branch that stands for the server's HEAD, which has no history here. */
  async receive({ tree, head, excludes }: Parcel, line: LineToServer): Promise<string> {
    const branch = head.branch.replaceAll('/', '-');
    await this.#transfers.add(async () => {
      if (!this.#trees.has(tree) || !this.#trees.has(head.tree)) {
        line.say({ kind: 'lacks', has: [...this.#trees].slice(-MOST_NAMED_TREES) });
        await keepPack(this.#git, (await line.hear('pack')).pack);
      }
      this.#has(head.tree, tree);
      if (this.#heads.get(branch) !== head.tree) {
        const message = 'The project as last committed (a worker has no history)';
        const commit = await this.#git.with(AS_CADRE).text(['commit-tree', '--no-gpg-sign', '-m', message, head.tree]);
        await this.#git.text(['update-ref', `refs/heads/${branch}`, commit]);
        this.#heads.set(branch, head.tree);
      }
      const info = join(this.repository.checkout.commonDir, 'info');
      mkdirSync(info, { recursive: true });
      writeFileSync(join(info, 'exclude'), `${excludes}\n/${COPIED_VENV}\n`);
    });
    return branch;
  }

  /** The writer's worktree, with the server's edits made in it. */
  async writerFor(
    { key, work, keys, parcel: { tree } }: Order<'prepare'>,
    branch: string,
    canLayer: boolean,
  ): Promise<Writer> {
    const { worktrees } = this.repository;
    for (const gone of worktrees.keys.filter((each) => !each.startsWith(GATE_KEY) && !keys.includes(each))) {
      this.#writers.delete(gone);
      await worktrees.release(gone);
    }
    const known = this.#writers.get(key);
    if (known?.work === work && (await known.worktree.files.turns.add(() => this.#follow(known, tree)))) return known;
    this.#writers.delete(key);
    const worktree = await worktrees.claim({ key, work, tree, branch, isLayered: Promise.resolve(canLayer) });
    const writer = Object.assign(known ?? {}, { worktree, work, agreed: tree, received: new Set<string>() });
    this.#writers.set(key, writer);
    return writer;
  }

  /** Gives `send` what has been done there since the two sides last agreed, and its pack. */
  handIn(writer: Writer, { maxMb, passed }: Parcel, send: (work: Work, pack?: Buffer) => void): Promise<void> {
    const { files } = writer.worktree;
    return files.turns.add(async () => {
      const work = await this.#without(passed, {
        base: writer.agreed,
        tree: await files.snapshot([...writer.received]),
      });
      if (work.tree === work.base) return send(work);
      // If it is too large it counts as agreed all the same, and so the next command finds it taken back.
      writer.agreed = work.tree;
      const pack = await packOf(this.repository.checkout.git, [work.tree], [work.base], maxMb);
      send(work, pack);
      if (!this.#trees.has(work.base)) return;
      await keepPack(this.#git, pack);
      this.#has(work.tree);
    });
  }

  /** What commands make of a passed file stays here, like all that git ignores. Else the next job would undo it. */
  async #without(passed: string[], work: Work): Promise<Work> {
    if (passed.length === 0 || work.base === work.tree) return work;
    const { git } = this.repository.checkout;
    const paths = new Set(passed);
    const staying = (await differences(git, work)).filter(({ path }) => paths.has(path));
    return { ...work, tree: await withEntries(git, work.tree, reversed(staying)) };
  }

  /** False if what a command has done meanwhile is in the way, or the worktree is damaged. */
  async #follow(writer: Writer, tree: string): Promise<boolean> {
    const work = { base: writer.agreed, tree };
    if (work.base === tree) return true;
    const { files } = writer.worktree;
    const changes = await differences(this.repository.checkout.git, work);
    const write = async (): Promise<boolean> =>
      (await files.lock.add(() => files.overwrite(changes))) || (await files.restore(work)).length === 0;
    if (!(await write().catch(() => false))) return false;
    for (const { path } of changes) writer.received.add(path);
    writer.agreed = tree;
    return true;
  }

  #has(...trees: string[]): void {
    for (const tree of trees) {
      this.#trees.delete(tree);
      this.#trees.add(tree);
    }
  }
}
