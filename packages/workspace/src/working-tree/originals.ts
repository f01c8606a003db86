import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { constants, copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { encodeName, onDisk } from '../disk/encoding.ts';
import { makeParents, makePrivateFolder, remove, statOf } from '../disk/entries.ts';
import { isExpired } from '../git/refs.ts';
import type { Entry } from '../git/trees.ts';

const FOLDER: Entry = { mode: '040000', id: '' };

/**
 * The files that landings replaced or deleted, byte for byte and with their modes. Git knows neither line ends that
 * it normalises nor more of a mode than one bit, so undo takes them from here.
 */
export class Originals {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Takes over the file that held this path as this blob. */
  keep(path: string, entry: Entry, file: Buffer): void {
    makePrivateFolder(this.#folder);
    renameSync(file, this.#fileOf(path, entry));
  }

  /** For a part of some `work` that never reached the checkout. It expires like the files. */
  keepPatch(work: string, name: string, patch: Buffer): void {
    makePrivateFolder(this.#stashOf(work));
    writeFileSync(join(this.#stashOf(work), `${name}.patch`), patch);
  }

  patchesOf(work: string): string[] {
    const folder = this.#stashOf(work);
    return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  }

  /** For files of some `work` that no tree holds. They expire too. One that cannot be copied is not counted. */
  async keepCopies(work: string, directory: string, paths: string[]): Promise<{ folder: string; count: number }> {
    const folder = join(this.#folder, `ignored-${work}`);
    const copy = async (path: string): Promise<void> => {
      makePrivateFolder(folder);
      await makeParents(folder, path);
      await remove(onDisk(folder, path));
      await copyFile(onDisk(directory, path), onDisk(folder, path), constants.COPYFILE_FICLONE);
    };
    const copies = await Promise.allSettled(paths.map(copy));
    return { folder, count: copies.filter(({ status }) => status === 'fulfilled').length };
  }

  find(path: string, entry: Entry): Buffer | undefined {
    const file = this.#fileOf(path, entry);
    return statOf(file) && file;
  }

  /** Of a folder that a landing has removed. */
  keepMode(folder: string, mode: number): void {
    makePrivateFolder(this.#folder);
    writeFileSync(this.#fileOf(folder, FOLDER), String(mode));
  }

  modeOf(folder: string): number | undefined {
    const file = this.find(folder, FOLDER);
    return file && Number(readFileSync(file, 'utf8'));
  }

  async expire(): Promise<void> {
    const files = existsSync(this.#folder) ? readdirSync(this.#folder).map((name) => join(this.#folder, name)) : [];
    await Promise.all(files.filter((file) => isExpired(lstatSync(file).ctimeMs / 1000)).map(remove));
  }

  #stashOf(work: string): string {
    return join(this.#folder, `stash-${work}`);
  }

  #fileOf(path: string, { mode, id }: Entry): Buffer {
    return onDisk(this.#folder, createHash('sha1').update(`${mode} ${id}`).update(encodeName(path)).digest('hex'));
  }
}
