import { existsSync, statSync } from 'node:fs';
import { copyFile, rename, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gitDirOf } from '../checkout.ts';
import { fileAt, makePrivateFolder, remove } from '../plumbing/disk.ts';
import { git, gitFields } from '../plumbing/git.ts';

/** An `ls-files -v --stage` line with no flag, no conflict and no gitlink. */
const PLAIN_ENTRY = /^H (?!160000)/;

/** Cadre's own index of a directory. It lasts between snapshots so that only changed files are read again. */
export class PrivateIndex {
  readonly #directory: string;
  readonly file: string;

  constructor(directory: string, file: string) {
    this.#directory = directory;
    this.file = file;
  }

  /** Makes it usable. One job at a time uses it, so a lock on it is a dead process's. */
  async open(): Promise<void> {
    const gitDir = gitDirOf(this.#directory);
    makePrivateFolder(dirname(this.file));
    await remove(`${this.file}.lock`);
    if (!existsSync(this.file) && existsSync(join(gitDir, 'index'))) await this.#seed(join(gitDir, 'index'));
  }

  discard(): Promise<void> {
    return remove(this.file);
  }

  async paths(): Promise<Set<string>> {
    return new Set(await gitFields(this.#directory, ['ls-files', '-z'], { index: this.file }));
  }

  /** The entries whose files may have changed or gone. */
  touched(): Promise<string[]> {
    return gitFields(this.#directory, ['diff-files', '-z', '--name-only'], { index: this.file });
  }

  /** Records `paths` as they are on disk, forgets `dropped`, and returns the tree. */
  async update(paths: string[], dropped: string[] = []): Promise<string> {
    const present = new Set(paths.filter((path) => fileAt(this.#directory, path)));
    await this.#apply(this.file, ['--force-remove'], [...dropped, ...paths.filter((path) => !present.has(path))]);
    await this.#apply(this.file, ['--add', '--remove', '--replace'], [...present]);
    return git(this.#directory, ['write-tree'], { index: this.file });
  }

  /** Starts from the directory's own index, less the entries that would hide what is really on disk. */
  async #seed(source: string): Promise<void> {
    const index = `${this.file}.seed`;
    await Promise.all([copyIndex(source, index), remove(`${index}.lock`)]);
    const lines = await gitFields(this.#directory, ['ls-files', '-z', '-v', '--stage'], { index });
    const unusual = lines.filter((line) => !PLAIN_ENTRY.test(line)).map((line) => line.slice(line.indexOf('\t') + 1));
    await this.#apply(index, ['--force-remove'], unusual);
    await git(this.#directory, ['update-index', '--index-version=4'], { index });
    await rename(index, this.file);
  }

  async #apply(index: string, flags: string[], input: string[]): Promise<void> {
    if (input.length > 0) await git(this.#directory, ['update-index', ...flags, '-z', '--stdin'], { index, input });
  }
}

/** Keeps the time of the index, by which git knows which files were saved too late for it to be trusted. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const written = Math.floor(statSync(from).mtimeMs / 1000);
  await copyFile(from, `${to}.copy`);
  await utimes(`${to}.copy`, written, written);
  await rename(`${to}.copy`, to);
}
