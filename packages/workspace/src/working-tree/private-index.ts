import { existsSync, rmSync, statSync } from 'node:fs';
import { copyFile, rename, utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileAt, makePrivateFolder, remove } from '../disk/entries.ts';
import type { Git } from '../git/git.ts';

/** An `ls-files -v --stage` line with no flag, no conflict and no gitlink. */
const PLAIN_ENTRY = /^H (?!160000)/;

/** Cadre's own index of a directory. It lasts between snapshots so that only changed files are read again. */
export class PrivateIndex {
  readonly file: string;
  readonly git: Git;
  readonly #seed: string | undefined;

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
    if (this.#seed && !existsSync(this.file) && existsSync(this.#seed)) await this.#startFrom(this.#seed);
  }

  discard(): Promise<void> {
    return remove(this.file);
  }

  paths(): Promise<string[]> {
    return this.git.fields(['ls-files', '-z']);
  }

  /** The entries whose files may have changed or gone. */
  touched(): Promise<string[]> {
    return this.git.fields(['diff-files', '-z', '--name-only']);
  }

  /** Records `paths` as they are on disk, forgets `dropped`, and returns the tree. */
  async update(paths: string[], dropped: string[] = []): Promise<string> {
    const present = new Set(paths.filter((path) => fileAt(this.git.directory, path)));
    await apply(this.git, ['--force-remove'], [...dropped, ...paths.filter((path) => !present.has(path))]);
    await apply(this.git, ['--add', '--remove', '--replace'], [...present]);
    return this.git.text(['write-tree']);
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
