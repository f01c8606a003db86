import { existsSync, lstatSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { copyFile, rename, utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onDisk } from '../disk/encoding.ts';
import { CLOCK_TICK_MS, fileAt, makePrivateFolder, remove } from '../disk/entries.ts';
import { unlessOutOfReach } from '../disk/system.ts';
import type { Git } from '../git/git.ts';
import { versionOfIndex } from '../git/index-file.ts';
import { PathList } from '../git/path-list.ts';
import { compare, type Difference } from '../git/trees.ts';
import type { UnpackedFiles } from './unpacked-files.ts';

/** An `ls-files -v --stage` line with no flag, no conflict and no gitlink. */
const PLAIN_ENTRY = /^H (?!160000)/;

/** Git's garbage collection may take a tree's objects in the end. */
const REMEMBERED_MS = 60_000;

interface Content {
  paths?: PathList;
  tree?: string;
}

/** Cadre's own index of a directory. It lasts between snapshots so that only changed files are read again. */
export class PrivateIndex {
  readonly file: string;
  readonly git: Git;
  readonly #seed: string | undefined;
  #checkedOut: string | undefined;
  #unpacked: UnpackedFiles | undefined;
  /** What it holds, which spares asking git again while the file stays the same. */
  #remembered: (Content & { version: string; at: number }) | undefined;

  /** `seed` is an index of the same directory to start from. */
  constructor(git: Git, file: string, seed?: string) {
    this.file = file;
    this.git = git.withIndex(file);
    this.#seed = seed;
  }

  /** Makes it usable. One job at a time uses it, so a lock on it is a dead process's. */
  async open(): Promise<void> {
    makePrivateFolder(dirname(this.file));
    rmSync(`${this.file}.lock`, { force: true });
    if (this.#checkedOut) this.#vouchForCheckout();
    if (await this.#unpacked?.redateCopies()) this.#unpacked = undefined;
    if (this.#seed && !existsSync(this.file) && existsSync(this.#seed)) await this.#startFrom(this.#seed);
  }

  /** Git has just written all of its files. Resolves when a later write would be dated later. */
  async markCheckedOut(): Promise<void> {
    this.#checkedOut = versionOfIndex(this.file);
    await sleep(CLOCK_TICK_MS);
  }

  /** Becomes this index of files that git did not write. */
  adopt(index: Buffer, files: UnpackedFiles): void {
    makePrivateFolder(dirname(this.file));
    writeFileSync(`${this.file}.copy`, index);
    renameSync(`${this.file}.copy`, this.file);
    this.#unpacked = files;
  }

  /**
   * Git counts in seconds, so it reads every file that is as new as the index: after a checkout, most of them. Once that
   * second is over, and if none of them has been written since, the index is dated later.
   */
  #vouchForCheckout(): void {
    const known = this.#content();
    if (!known.paths || this.#checkedOut !== versionOfIndex(this.file)) return;
    const { mtimeMs } = statSync(this.file);
    const over = (Math.floor(mtimeMs / 1000) + 1) * 1000;
    if (Date.now() < over + CLOCK_TICK_MS) return;
    for (const path of known.paths.all()) {
      const stats = unlessOutOfReach(() => lstatSync(onDisk(this.git.directory, path)));
      if (stats && stats.mtimeMs < over && stats.ctimeMs > mtimeMs) return;
    }
    utimesSync(this.file, over / 1000, over / 1000);
    this.remember(known);
  }

  discard(): Promise<void> {
    this.#unpacked = undefined;
    return remove(this.file);
  }

  async paths(): Promise<PathList> {
    const known = this.#content();
    const paths = known.paths ?? (await PathList.of(this.git));
    if (!known.paths) this.remember({ ...known, paths });
    return paths;
  }

  /** The paths of `tree`, if it is known to hold that. */
  pathsOf(tree: string): PathList | undefined {
    const known = this.#content();
    return known.tree === tree ? known.paths : undefined;
  }

  remember(content: Content): void {
    this.#remembered = { ...content, version: versionOfIndex(this.file), at: Date.now() };
  }

  /** From its entries to their files, for those that may have changed or gone. */
  edits(): Promise<Difference[]> {
    return compare(this.git, ['diff-files']);
  }

  /** Records `paths` as they are on disk, forgets `dropped`, and returns the tree. */
  async update(paths: string[], dropped: string[] = []): Promise<string> {
    const present = new Set(paths.filter((path) => fileAt(this.git.directory, path)));
    const gone = [...dropped, ...paths.filter((path) => !present.has(path))];
    const known = this.#content();
    if (known.tree && paths.length + dropped.length === 0) return known.tree;
    await apply(this.git, ['--force-remove'], gone);
    await apply(this.git, ['--add', '--remove', '--replace'], [...present]);
    const tree = await this.git.text(['write-tree']);
    // A file that goes while git reads is dropped too.
    const isSame =
      gone.length === 0 && paths.every((path) => known.paths?.has(path) && fileAt(this.git.directory, path));
    this.remember({ tree, ...(isSame && { paths: known.paths }) });
    return tree;
  }

  #content(): Content {
    const known = this.#remembered;
    return known && Date.now() - known.at < REMEMBERED_MS && known.version === versionOfIndex(this.file) ? known : {};
  }

  /** Leaves out the entries that would hide what is really on disk. */
  async #startFrom(source: string): Promise<void> {
    const file = `${this.file}.seed`;
    const git = this.git.withIndex(file);
    await Promise.all([copyIndex(source, file), remove(`${file}.lock`)]);
    const lines = await git.fields(['ls-files', '-z', '-v', '--stage']);
    const unusual = lines.filter((line) => !PLAIN_ENTRY.test(line)).map((line) => line.slice(line.indexOf('\t') + 1));
    await apply(git, ['--force-remove'], unusual);
    await git.text(['update-index', '--index-version=4']);
    await rename(file, this.file);
  }
}

async function apply(git: Git, flags: string[], input: string[]): Promise<void> {
  if (input.length > 0) await git.text(['update-index', ...flags, '-z', '--stdin'], { input });
}

/** Keeps the time of the index, by which git knows which files were saved too late for it to be trusted. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const written = Math.floor(statSync(from).mtimeMs / 1000);
  await copyFile(from, `${to}.copy`);
  await utimes(`${to}.copy`, written, written);
  await rename(`${to}.copy`, to);
}
