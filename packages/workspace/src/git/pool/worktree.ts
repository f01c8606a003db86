import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { GateResult } from '@cadre/protocol';
import { commonDirOf, findGitDir, gitDirOf, operationMarkers } from '../checkout.ts';
import type { Setup } from '../gate/run-gate.ts';
import { makePrivateFolder, readRecord, remove, writeRecord } from '../plumbing/disk.ts';
import { git } from '../plumbing/git.ts';
import { porcelain } from '../plumbing/porcelain.ts';
import { type Serial, together } from '../plumbing/serial.ts';
import { type Listing, listNames } from '../working-tree/listing.ts';
import { copyIndex } from '../working-tree/private-index.ts';
import { WorkingTree } from '../working-tree/working-tree.ts';
import { Dependencies, isByproduct, reusable } from './dependencies.ts';
import { commitOfUncommitted, type Head } from './head-commit.ts';
import { copyIncluded, findIncluded } from './included.ts';
import { foldersAtHead } from './node-modules.ts';
import { emptyRecord, isWithin, providedPaths, type Site, type WorktreeRecord } from './record.ts';

/** One linked worktree of the pool. */
export class Worktree implements Site {
  readonly root: string;
  readonly directory: string;
  readonly state: string;
  readonly claimedIndex: string;
  readonly files: WorkingTree;
  /** Shared by the pool: git's registry of worktrees does not bear changes in parallel. */
  readonly #registry: Serial;
  #dependencies = new Dependencies(this);

  constructor(root: string, directory: string, state: string, registry: Serial) {
    this.root = root;
    this.directory = directory;
    this.state = state;
    this.claimedIndex = join(state, 'claimed-index');
    this.files = new WorkingTree(directory, state, () => this.#list());
    this.#registry = registry;
  }

  record(): WorktreeRecord {
    return readRecord<WorktreeRecord>(join(this.state, 'record.json')) ?? emptyRecord();
  }

  update(change: Partial<WorktreeRecord>): void {
    writeRecord(join(this.state, 'record.json'), { ...this.record(), ...change });
  }

  /** Makes it hold exactly `tree`, with `base` as its HEAD. */
  fill(key: string, tree: string, base: string): Promise<void> {
    return this.files.lock.run(async () => {
      const sameUser = this.record().filledFor === key;
      try {
        if (!findGitDir(this.directory)) await this.#create(base);
        await this.#reset(tree, base, sameUser);
      } catch (error) {
        if (sameUser) throw error;
        // An earlier user may have left it beyond repair, and has nothing in it to lose.
        await this.#create(base);
        await this.#reset(tree, base, false);
      }
      this.update({ filledFor: key });
    });
  }

  prepare(setup: Setup): Promise<GateResult | undefined> {
    return this.files.lock.run(async () => {
      gitDirOf(this.directory);
      return this.#dependencies.provide(setup);
    });
  }

  destroy(): Promise<void> {
    return this.files.lock.run(async () => {
      await this.#removeFiles();
      await remove(this.state);
    });
  }

  /** Goes by the claimed tree, so that nothing an agent does to the worktree's own index can lose a file. */
  async #list(): Promise<Listing> {
    const { tracked, untracked } = await listNames(this.directory, this.claimedIndex);
    const record = this.record();
    const provided = new Set(providedPaths(record));
    return {
      tracked,
      untracked: untracked.filter((path) => !isWithin(path, provided) && !isByproduct(this, record, path)),
    };
  }

  async #create(base: string): Promise<void> {
    const head = await commitOfUncommitted(this.root, base);
    await Promise.all([this.#removeFiles(), this.files.index.discard()]);
    this.update({ ...emptyRecord(), filledFor: undefined, setup: undefined });
    const repository = await porcelain(this.root);
    await this.#registry.run(() =>
      repository.raw(['worktree', 'add', '--detach', '--no-checkout', this.directory, head.id]),
    );
  }

  /** Unregisters only this one: `git worktree prune` would also drop the user's worktree on an unplugged disk. */
  async #removeFiles(): Promise<void> {
    if (existsSync(this.directory)) await removeLargeFolder(this.directory);
    makePrivateFolder(dirname(this.directory));
    const dotGit = join(realpathSync(dirname(this.directory)), basename(this.directory), '.git');
    const registered = join(commonDirOf(this.root), 'worktrees');
    await this.#registry.run(async () => {
      for (const name of existsSync(registered) ? readdirSync(registered) : []) {
        const [entry, pointer] = [join(registered, name), join(registered, name, 'gitdir')];
        if (existsSync(pointer) && resolve(entry, readFileSync(pointer, 'utf8').trim()) === dotGit) await remove(entry);
      }
    });
  }

  async #reset(tree: string, base: string, sameUser: boolean): Promise<void> {
    const moved = this.#moveHead(base);
    const listed = moved.then(() => foldersAtHead(this.directory));
    const [head, folders] = await together(moved, listed, this.#checkOut(tree), this.files.forgetLandings());
    this.#dependencies = new Dependencies(this, folders);
    const indexed = this.#copyIndexes();
    const [included] = await together(
      indexed.then(() => findIncluded(this)),
      this.#sweep(sameUser),
    );
    await copyIncluded(this, included);
    if (head.tree !== tree) await git(this.directory, ['read-tree', '--reset', head.tree]);
    // Or git would take them for the writer's own edits, and `git reset --hard` would wipe the user's.
    if (head.secrets.length > 0)
      await git(this.directory, ['update-index', '--skip-worktree', '-z', '--stdin'], { input: head.secrets });
  }

  async #checkOut(tree: string): Promise<void> {
    await this.files.index.open();
    await git(this.directory, ['read-tree', '--reset', '-u', tree], { index: this.files.index.file });
  }

  async #moveHead(base: string): Promise<Head> {
    const locks = ['HEAD.lock', 'index.lock'].map((name) => join(gitDirOf(this.directory), name));
    await Promise.all([...locks, ...operationMarkers(this.directory)].map(remove));
    const head = await commitOfUncommitted(this.root, base);
    await git(this.directory, ['update-ref', '--no-deref', 'HEAD', head.id]);
    return head;
  }

  async #copyIndexes(): Promise<void> {
    const own = join(gitDirOf(this.directory), 'index');
    await Promise.all([this.claimedIndex, own].map((to) => copyIndex(this.files.index.file, to)));
  }

  /** Removes what is not in the tree, except dependencies, and for the same user its own ignored files. */
  async #sweep(sameUser: boolean): Promise<void> {
    const before = this.record();
    const kept = { ...before, ...reusable(this, sameUser), included: [] };
    const spared = [...providedPaths(kept), ...Object.keys(kept.setup?.byproducts ?? {})];
    const outdated = [...before.included, ...Object.keys(before.clones).filter((path) => !kept.clones[path])];
    const clean = (args: string[]): Promise<string> =>
      git(this.directory, ['clean', '-ffdq', ...args], { index: this.files.index.file });
    await clean([...(sameUser ? [] : ['-x']), ...spared.map(exclusion)]);
    if (sameUser && outdated.length > 0) await clean(['-x', '--', ...outdated.map((path) => `:(literal)${path}`)]);
    this.update(kept);
  }
}

function exclusion(path: string): string {
  return `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
}

/** In a process of its own, since Node's `rm` would queue every other file operation behind it. */
async function removeLargeFolder(directory: string): Promise<void> {
  // Tests and Go's module cache leave read-only folders behind. Without `.git`, a half-removed one is made anew.
  const script = 'chmod -R u+rwX "$1" && rm -rf -- "$1/.git" && rm -rf -- "$1"';
  await promisify(execFile)('sh', ['-c', script, 'sh', directory]);
}
