import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isAmong } from '../disk/encoding.ts';
import { entryAt, readRecord, writeRecord } from '../disk/entries.ts';
import { removeTree } from '../disk/removal.ts';
import { namesIn, statIfReachable, walk } from '../disk/walk.ts';
import { isBuildRecord, isRebuiltWhole } from './kinds.ts';
import { leaveOut, wholeFolders } from './orphans.ts';
import type { Slot } from './record.ts';

const MOST_FILES = 5000;
const MOST_REMOVALS = 10;

/** What a gate with these `terms` no longer built, once the `removed` files were gone. */
interface Removal {
  terms: string;
  removed: string[];
  leftovers: [path: string, mtimeMs: number][];
}

/**
 * The checkout's build output in a gate's worktree. Most builds only add to what is there, so the product of a file or
 * a setting that has gone can make checks pass that fail on a fresh clone.
 */
export class OldOutput {
  /** Its folders, and the records that compilers keep of them. */
  readonly paths: string[];
  readonly #slot: Slot;
  readonly #terms: string;
  readonly #file: string;
  readonly #folderOf: (path: string) => string | undefined;

  constructor(slot: Slot, terms: string) {
    const { checkout, record } = slot;
    const installed = new Set(record.installed?.outputs);
    this.#slot = slot;
    this.#terms = terms;
    this.#file = join(checkout.state, 'leftovers.json');
    this.#folderOf = wholeFolders(slot, (path) => isRebuiltWhole(checkout.root, path));
    this.paths = [...record.copied, ...record.layers].filter(
      (path) => (isBuildRecord(path) || this.#folderOf(path)) && !isAmong(path, installed),
    );
  }

  async remove(): Promise<void> {
    const { directory, record } = this.#slot;
    const others = (paths: string[]): string[] => paths.filter((path) => !this.paths.includes(path));
    await removeTree(...this.paths.map((path) => join(directory, path)));
    this.#slot.update({ copied: others(record.copied), layers: others(record.layers) });
  }

  /** Once the whole gate has passed without it: notes the files that it did not make again, in the folders that it made. */
  async noteLeftovers(removed: string[]): Promise<void> {
    const { checkout, directory } = this.#slot;
    const leftovers: Removal['leftovers'] = [];
    const isMadeAgain = (path: string): boolean =>
      namesIn(join(directory, this.#folderOf(path) ?? path)).some((name) => !name.startsWith('.'));
    const searched = this.paths.filter((path) => isBuildRecord(path) || isMadeAgain(path));
    for await (const [path, stats] of walk(checkout.root, searched)) {
      const isLeftover = leftovers.length < MOST_FILES && !stats.isDirectory() && !existsSync(join(directory, path));
      if (isLeftover || isBuildRecord(path)) leftovers.push([path, stats.mtimeMs]);
    }
    const removal = { terms: this.#terms, removed: removed.slice(0, MOST_FILES), leftovers };
    writeRecord(this.#file, [...this.#removals, removal].slice(-MOST_REMOVALS));
  }

  /** Those stay in the checkout, where later work could come to lean on them, until the user builds them again or cleans. Names them. */
  async removeLeftovers(): Promise<string[]> {
    const { checkout, directory } = this.#slot;
    const provided = new Set(this.paths);
    // The work that removed the files may not have landed, or have been undone.
    const applies = ({ terms, removed }: Removal): boolean =>
      terms === this.#terms && !removed.some((path) => entryAt(directory, path));
    const isAsNoted = (path: string, mtimeMs: number): boolean =>
      isBuildRecord(path) || statIfReachable(join(checkout.root, path))?.mtimeMs === mtimeMs;
    const paths = (provided.size > 0 ? this.#removals : [])
      .filter(applies)
      .flatMap(({ leftovers }) => leftovers)
      .flatMap(([path, mtimeMs]) => (isAmong(path, provided) && isAsNoted(path, mtimeMs) ? path : []));
    const products = new Set(paths.filter((path) => !isBuildRecord(path)));
    if (products.size > 0) await leaveOut(this.#slot, [...new Set(paths)]);
    return [...products];
  }

  get #removals(): Removal[] {
    return readRecord<Removal[]>(this.#file) ?? [];
  }
}
