import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLOCK_TICK_MS, makePrivateFolder, remove } from '../disk/entries.ts';
import { runOnFiles, runSystemProgram } from '../disk/launcher.ts';
import { together } from '../disk/together.ts';
import { restamped } from '../git/index-file.ts';
import type { PathList } from '../git/path-list.ts';
import { UnpackedFiles } from '../working-tree/unpacked-files.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';

/** Git must read a file that is as new as the index, to know that it is unchanged. */
const BACKDATED_SECONDS = 2;

/** A tree's files, and an index that lists just those. */
interface Contents {
  tree: string;
  paths: PathList;
  index: Buffer;
}

/** A tree's files in an archive, which unpacks in a third of the time that git takes to find and inflate them. */
export class Template {
  readonly #contents: Contents;
  readonly #archive: string;
  /** The date of all its files. */
  readonly #seconds = Math.floor(Date.now() / 1000) - BACKDATED_SECONDS;

  private constructor(contents: Contents, folder: string) {
    makePrivateFolder(folder);
    this.#contents = contents;
    this.#archive = join(folder, `${randomUUID()}.tar`);
  }

  /** Of files that git has just written, and whose lock the caller holds. `folder` takes the archive. */
  static async ofWorktree({ directory, index }: WorkingTree, tree: string, folder: string): Promise<Template> {
    const template = new Template({ tree, paths: await index.paths(), index: readFileSync(index.file) }, folder);
    await template.#pack(directory);
    return template;
  }

  /** Of the user's own files, if they are the tree's and stay so while they are read. */
  static async ofCheckout(files: WorkingTree, tree: string, folder: string): Promise<Template | undefined> {
    const contents = await files.lock.add(async () => {
      const paths = files.index.pathsOf(tree);
      return paths && { tree, paths, index: readFileSync(files.index.file) };
    });
    if (!contents) return undefined;
    const [template, begunAt] = [new Template(contents, folder), Date.now() - CLOCK_TICK_MS];
    await template.#pack(files.directory);
    // A snapshot alone would miss a file that was changed and changed back.
    const wasStill = await together(files.snapshot(), latestChangeAmong(files.directory, contents.paths)).then(
      ([now, changedAt]) => now === tree && changedAt < begunAt,
      () => false,
    );
    if (wasStill) return template;
    await template.discard();
    return undefined;
  }

  async unpack(directory: string): Promise<void> {
    await this.#tar(['--extract', `--directory=${directory}`, '--no-same-owner', '--no-same-permissions']);
  }

  /** Gives files that it has just unpacked their index. */
  async index(files: WorkingTree): Promise<void> {
    const { tree, paths, index } = this.#contents;
    const unpacked = new UnpackedFiles(files.directory, this.#seconds);
    files.index.adopt(restamped(index, tree.length / 2, await unpacked.stamps(paths)), unpacked);
    files.index.remember({ paths, tree });
  }

  discard(): Promise<void> {
    return remove(this.#archive);
  }

  async #pack(directory: string): Promise<void> {
    const asGitWrites = ['--mode=a-st,u+rw,go=u', '--hard-dereference', `--mtime=@${this.#seconds}`];
    const listed = ['--no-recursion', '--null', '--verbatim-files-from', '--files-from=-'];
    try {
      await this.#tar(
        ['--create', `--directory=${directory}`, ...asGitWrites, ...listed],
        this.#contents.paths.bytes(),
      );
    } catch (error) {
      await this.discard();
      throw error;
    }
  }

  #tar(args: string[], input?: Buffer): Promise<Buffer> {
    return runSystemProgram(
      ['tar', `--file=${this.#archive}`, '--blocking-factor=512', '--no-unquote', ...args],
      input,
    );
  }
}

/** In milliseconds. */
async function latestChangeAmong(directory: string, paths: PathList): Promise<number> {
  const listed = await runOnFiles(['stat', '--printf=%.3Z '], directory, paths.bytes());
  return listed
    .toString()
    .split(' ')
    .reduce((latest, seconds) => Math.max(latest, Number(seconds) * 1000), 0);
}
