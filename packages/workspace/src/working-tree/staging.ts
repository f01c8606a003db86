import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import { onDisk } from '../disk/encoding.ts';
import { copyEntry, fileAt, makeParents, obstacleTo, remove, stampOf } from '../disk/entries.ts';
import type { Git } from '../git/git.ts';
import { type Difference, setEntries } from '../git/trees.ts';
import { keepAppearance } from './appearance.ts';
import { keepFilteredOut } from './filtered-out.ts';
import type { Originals } from './originals.ts';
import { removeTemporary, replaceFile, sameFile } from './replace-file.ts';

/** The old and new bytes of the files being landed, kept outside the directory until the landing is whole. */
export class Staging {
  readonly #git: Git;
  readonly #directory: string;
  readonly #folder: string;
  readonly #old: string;
  readonly #next: string;

  constructor(git: Git, folder: string) {
    this.#git = git;
    this.#directory = git.directory;
    this.#folder = folder;
    this.#old = join(folder, 'old');
    this.#next = join(folder, 'new');
  }

  /** Produces the new files, through git's filters unless `originals` has them, and copies the old ones. */
  async fill(work: Work, changes: readonly Difference[], originals?: Originals): Promise<void> {
    await this.clear();
    await mkdir(this.#next, { recursive: true, mode: 0o700 });
    await this.#checkOut(work.tree, changes);
    await keepFilteredOut(this.#git, this.#next, join(this.#folder, 'known'), work);
    for (const change of changes) {
      const { path, after } = change;
      if (after && !fileAt(this.#next, path)) throw new CadreError('workspace-error', `Git could not produce ${path}.`);
      if (fileAt(this.#directory, path)) {
        await makeParents(this.#old, path);
        await copyEntry(onDisk(this.#directory, path), onDisk(this.#old, path));
      }
      await keepAppearance(this.#git, this.#next, change);
      const original = after && originals?.find(path, after);
      if (!original) continue;
      await remove(onDisk(this.#next, path));
      await copyEntry(original, onDisk(this.#next, path));
    }
  }

  /** Once the landing is whole. */
  handOver(changes: readonly Difference[], originals: Originals): void {
    for (const { path, before } of changes) {
      if (before && fileAt(this.#old, path)) originals.keep(path, before, onDisk(this.#old, path));
    }
  }

  /** Puts the new files in place, in order. Stops at the first that no longer has its stamp, and returns it. */
  async apply(stamps: Map<string, string>): Promise<string | undefined> {
    for (const [path, stamp] of stamps) {
      const replaced = await replaceFile(this.#directory, path, this.#next, stamp);
      if (replaced === 'changed') return path;
      if (replaced === 'obstructed') {
        const obstacle = obstacleTo(this.#directory, path) ?? `The folder ${path}`;
        throw new CadreError('conflict', `${obstacle} is in the way of the file ${path}. Move it, then try again.`);
      }
    }
    return undefined;
  }

  /** Puts the old bytes back wherever the new ones stand. A file that was saved since stays as it is. */
  async restore(paths: string[]): Promise<void> {
    await this.removeTemporaries(paths);
    for (const path of paths.toReversed()) {
      const stamp = stampOf(fileAt(this.#directory, path));
      if (sameFile(this.#directory, this.#next, path)) await replaceFile(this.#directory, path, this.#old, stamp);
    }
  }

  async removeTemporaries(paths: string[]): Promise<void> {
    for (const path of paths) await removeTemporary(this.#directory, path);
  }

  clear(): Promise<void> {
    return remove(this.#folder);
  }

  async #checkOut(tree: string, changes: readonly Difference[]): Promise<void> {
    const git = this.#git.withIndex(join(this.#folder, 'index'));
    const written = changes.filter(({ after }) => after);
    const options = { input: written.map(({ path }) => path) };
    if (changes.some(({ path }) => basename(path) === '.gitattributes')) {
      // Git prefers the attributes on disk to those in the index; in an empty working tree only the new ones count.
      await git.text(['read-tree', tree]);
      await git.in(this.#next).text(['checkout-index', '-z', '--stdin'], options);
    } else {
      await setEntries(git, written);
      await git.text(['checkout-index', `--prefix=${this.#next}/`, '-z', '--stdin'], options);
    }
  }
}
