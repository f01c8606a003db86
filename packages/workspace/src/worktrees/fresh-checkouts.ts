import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

import PQueue from 'p-queue';
import { makePrivateFolder, remove } from '../disk/entries.ts';
import { runOnFiles, runSystemProgram } from '../disk/launcher.ts';
import { together } from '../disk/together.ts';
import { restamped } from '../git/index-file.ts';
import type { PathList } from '../git/path-list.ts';
import { UnpackedFiles } from '../working-tree/unpacked-files.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';

/** Git must read a file that is as new as the index, to know that it is unchanged. */
const BACKDATED_SECONDS = 2;

/** What git has checked out for one worktree, packed for the others. */
interface Template {
  archive: string;
  index: Buffer;
  paths: PathList;
  /** The date of all its files. */
  seconds: number;
}

interface Round {
  /** Undefined if there will be none. */
  template: Promise<Template | undefined>;
  /** The worktrees that wait for it, or are being unpacked from it. */
  followers: number;
}

/**
 * Fills empty worktrees. Most of a checkout's time goes to finding and inflating objects, so git does that once for
 * all who want a tree at the same time, and the others unpack what it wrote.
 */
export class FreshCheckouts {
  readonly #folder: string;
  /** By tree. */
  readonly #rounds = new Map<string, Round>();
  /** With more at once, none would be ready before all are. */
  readonly #unpacking = new PQueue({ concurrency: availableParallelism() });

  /** `folder` holds the archives. */
  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The caller holds the lock of `files`. A spare lets those go first that someone waits for. */
  async fill(files: WorkingTree, tree: string, isSpare = false): Promise<void> {
    const round = this.#rounds.get(tree);
    if (round && (await this.#follow(round, files, tree, isSpare))) return;
    const written = files.reset(tree);
    // Other systems' tar programs respell names.
    if (!round && process.platform === 'linux' && (await this.#lead(written, files, tree))) return;
    await written;
    await files.index.markCheckedOut();
  }

  /** Removes what a dead process left. */
  async clear(): Promise<void> {
    if (this.#rounds.size === 0) await remove(this.#folder);
  }

  /** True if its files have become like its followers'. */
  async #lead(written: Promise<unknown>, files: WorkingTree, tree: string): Promise<boolean> {
    const packed = written.then(() => (round.followers > 0 ? this.#pack(files) : undefined));
    const round: Round = { template: packed.catch(() => undefined), followers: 0 };
    this.#rounds.set(tree, round);
    const template = await round.template;
    if (!template) this.#rounds.delete(tree);
    return template !== undefined && succeeds(backdate(template, files, tree));
  }

  /** False if git has to do it after all. */
  async #follow(round: Round, files: WorkingTree, tree: string, isSpare: boolean): Promise<boolean> {
    round.followers += 1;
    const template = await round.template;
    if (!template) return false;
    if (isSpare) await this.#unpacking.onIdle();
    const isFilled = await succeeds(this.#unpack(template, files, tree));
    if (--round.followers === 0) {
      this.#rounds.delete(tree);
      await remove(template.archive);
    }
    return isFilled;
  }

  async #pack({ directory, index }: WorkingTree): Promise<Template> {
    makePrivateFolder(this.#folder);
    const archive = join(this.#folder, `${randomUUID()}.tar`);
    const seconds = Math.floor(Date.now() / 1000) - BACKDATED_SECONDS;
    const packed = tar('--create', archive, directory, `--mtime=@${seconds}`, '--exclude=./.git', '.');
    const [paths] = await together(index.paths(), packed).catch(async (error: unknown) => {
      await remove(archive);
      throw error;
    });
    return { archive, index: readFileSync(index.file), paths, seconds };
  }

  async #unpack(template: Template, files: WorkingTree, tree: string): Promise<void> {
    await this.#unpacking.add(() => tar('--extract', template.archive, files.directory, '--no-same-permissions'));
    await takeIndex(template, files, tree);
  }
}

async function backdate(template: Template, files: WorkingTree, tree: string): Promise<void> {
  const touch = ['touch', '--no-dereference', `--date=@${template.seconds}`];
  await runOnFiles(touch, files.directory, template.paths.bytes());
  await takeIndex(template, files, tree);
}

async function takeIndex({ index, paths, seconds }: Template, files: WorkingTree, tree: string): Promise<void> {
  const unpacked = new UnpackedFiles(files.directory, seconds);
  files.index.adopt(restamped(index, tree.length / 2, await unpacked.stamps(paths)), unpacked);
  files.index.remember({ paths, tree });
}

function succeeds(job: Promise<void>): Promise<boolean> {
  return job.then(
    () => true,
    () => false,
  );
}

async function tar(action: string, archive: string, directory: string, ...more: string[]): Promise<void> {
  const args = [action, `--file=${archive}`, `--directory=${directory}`, '--blocking-factor=512', '--no-same-owner'];
  await runSystemProgram(['tar', ...args, '--no-unquote', ...more]);
}
