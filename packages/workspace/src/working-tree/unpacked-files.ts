import { lutimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { decodeName, onDisk } from '../disk/encoding.ts';
import { CLOCK_TICK_MS, fileAt } from '../disk/entries.ts';
import { runOnFiles } from '../disk/launcher.ts';
import { together } from '../disk/together.ts';
import type { PathList } from '../git/path-list.ts';

const STAMP = '%.9Z %.9Y %d %i %n\\0';

/** Files that have just been unpacked, all with one earlier date. */
export class UnpackedFiles {
  readonly #directory: string;
  readonly #paths: PathList;
  readonly #datedSeconds: number;
  #atMs = 0;
  #stamps: string[] = [];

  constructor(directory: string, paths: PathList, datedSeconds: number) {
    this.#directory = directory;
    this.#paths = paths;
    this.#datedSeconds = datedSeconds;
  }

  /** Each file's ctime, mtime, device, inode and name. Resolves when a later write would be dated later. */
  async stamp(): Promise<string[]> {
    this.#atMs = Date.now();
    [this.#stamps] = await together(this.#look(), sleep(CLOCK_TICK_MS));
    return this.#stamps;
  }

  /**
   * In the second of the unpacking, git would miss a `cp -p` of one of them over another of its size. True once that
   * can happen no more.
   */
  async redateCopies(): Promise<boolean> {
    const now = new Date();
    const untouched = new Set(this.#stamps);
    for (const stamp of await this.#look()) {
      if (untouched.has(stamp)) continue;
      const [, mtime, , , ...name] = stamp.split(' ');
      const path = decodeName(name.join(' '));
      if (Number(mtime) === this.#datedSeconds && fileAt(this.#directory, path))
        lutimesSync(onDisk(this.#directory, path), now, now);
    }
    return now.getTime() > this.#atMs + 1000 + CLOCK_TICK_MS;
  }

  /** Node would take twice as long, and hold up all else meanwhile. */
  async #look(): Promise<string[]> {
    const listed = await runOnFiles(['stat', `--printf=${STAMP}`], this.#directory, this.#paths.bytes());
    return listed.toString('latin1').split('\0').slice(0, -1);
  }
}
