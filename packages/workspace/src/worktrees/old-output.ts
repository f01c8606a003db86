import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isAmong, parentsOf } from '../disk/encoding.ts';
import { readRecord, writeRecord } from '../disk/entries.ts';
import { removeTree } from '../disk/removal.ts';
import { namesIn, statIfReachable, walk } from '../disk/walk.ts';
import { isBuildRecord, isRebuiltWhole } from './kinds.ts';
import { leaveOut } from './orphans.ts';
import type { Slot } from './record.ts';

const MOST_REMEMBERED = 5000;

type Leftover = [path: string, mtimeMs: number];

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

  /** What one gate makes again says nothing of a gate with other `terms`. */
  constructor(slot: Slot, terms: string) {
    const { copied, layers, installed } = slot.record;
    const made = new Set(installed?.outputs);
    this.#slot = slot;
    this.#terms = terms;
    this.#file = join(slot.checkout.state, 'leftovers.json');
    this.paths = [...copied, ...layers].filter(
      (path) => (isBuildRecord(path) || this.#folderOf(path)) && !isAmong(path, made),
    );
  }

  async remove(): Promise<void> {
    const { directory, record } = this.#slot;
    const others = (paths: string[]): string[] => paths.filter((path) => !this.paths.includes(path));
    await removeTree(...this.paths.map((path) => join(directory, path)));
    this.#slot.update({ copied: others(record.copied), layers: others(record.layers) });
  }

  /** Once the whole gate has passed without it: notes the files that it did not make again, in the folders that it made. */
  async noteLeftovers(): Promise<void> {
    const { checkout, directory } = this.#slot;
    const leftovers: Leftover[] = [];
    const isMadeAgain = (path: string): boolean =>
      isBuildRecord(path) ||
      namesIn(join(directory, this.#folderOf(path) ?? path)).some((name) => !name.startsWith('.'));
    for await (const [path, stats] of walk(checkout.root, this.paths.filter(isMadeAgain))) {
      const isLeftover = isBuildRecord(path) || !existsSync(join(directory, path));
      if (!stats.isDirectory() && isLeftover && leftovers.push([path, stats.mtimeMs]) === MOST_REMEMBERED) break;
    }
    writeRecord(this.#file, { terms: this.#terms, leftovers });
  }

  /** Those stay in the checkout, where later work could come to lean on them, until the user builds them again or cleans. */
  async removeLeftovers(): Promise<void> {
    const { root } = this.#slot.checkout;
    const provided = new Set(this.paths);
    const noted = provided.size > 0 ? readRecord<{ terms: string; leftovers: Leftover[] }>(this.#file) : undefined;
    if (noted?.terms !== this.#terms) return;
    const isAsNoted = ([path, mtimeMs]: Leftover): boolean => statIfReachable(join(root, path))?.mtimeMs === mtimeMs;
    const paths = noted.leftovers
      .filter((leftover) => isAmong(leftover[0], provided) && (isBuildRecord(leftover[0]) || isAsNoted(leftover)))
      .map(([path]) => path);
    if (!paths.every(isBuildRecord)) await leaveOut(this.#slot, paths);
  }

  /** Where a build folder has a tracked file, what it ignores is named entry by entry. */
  #folderOf(path: string): string | undefined {
    return [...parentsOf(path), path].find((each) => isRebuiltWhole(this.#slot.checkout.root, each));
  }
}
