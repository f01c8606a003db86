import { setTimeout as sleep } from 'node:timers/promises';
import { CLOCK_TICK_MS } from '../disk/entries.ts';
import { runOnFiles, runSystemProgram } from '../disk/launcher.ts';
import { together } from '../disk/together.ts';
import type { Stamps } from '../git/index-file.ts';
import type { PathList } from '../git/path-list.ts';

/** An exit code of `find`. */
const SOME_OUT_OF_REACH = 1;

/** Files that have just been unpacked, all with one earlier date. Node would take far longer over them than these programs. */
export class UnpackedFiles {
  readonly #directory: string;
  readonly #datedSeconds: number;
  readonly #unpackedAt = Date.now() + 1;

  constructor(directory: string, datedSeconds: number) {
    this.#directory = directory;
    this.#datedSeconds = datedSeconds;
  }

  /** Resolves when a later write would be dated later. */
  async stamps(paths: PathList): Promise<Stamps> {
    const [listed] = await together(
      runOnFiles(['stat', '--printf=%.9Z.%i.'], this.#directory, paths.bytes()),
      sleep(CLOCK_TICK_MS),
    );
    return { mtime: this.#datedSeconds, numbers: listed.toString().split('.').slice(0, -1) };
  }

  /**
   * In the second of the unpacking, git would miss a `cp -p` of one of them over another of its size. True once that
   * can happen no more.
   */
  async redateCopies(): Promise<boolean> {
    const isOver = Date.now() > this.#unpackedAt + 1000 + CLOCK_TICK_MS;
    const dated = this.#datedSeconds;
    const isChanged = ['!', '-type', 'd', '-newerct', `@${this.#unpackedAt / 1000}`];
    const hasOldDate = ['-newermt', `@${dated - 1}.999999999`, '!', '-newermt', `@${dated}`];
    const redate = ['-execdir', 'touch', '--no-create', '--no-dereference', '{}', '+'];
    await runSystemProgram(['find', this.#directory, ...isChanged, ...hasOldDate, ...redate], '', [
      0,
      SOME_OUT_OF_REACH,
    ]);
    return isOver;
  }
}
