import { hash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

interface Finding<T> {
  at: number;
  value: T;
}

/**
 * What took a request or a process to find out, kept on disk so that the next start need not ask again.
 * A file that cannot be read or written only means finding out again.
 */
export class Findings {
  readonly #folder: string;

  constructor(stateDir: string) {
    this.#folder = join(stateDir, 'providers');
  }

  /** What was found about `subject` within `maxAgeMs`, or else what `find` finds. */
  async recall<T>(subject: unknown, maxAgeMs: number, find: () => Promise<T>): Promise<T> {
    const kept = await this.read<T>(subject, maxAgeMs);
    if (kept !== undefined) return kept;
    const value = await find();
    await this.keep(subject, value);
    return value;
  }

  async read<T>(subject: unknown, maxAgeMs: number): Promise<T | undefined> {
    const kept: Finding<T> | undefined = await readFile(this.#fileOf(subject), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    return kept && Date.now() - kept.at < maxAgeMs ? kept.value : undefined;
  }

  async keep(subject: unknown, value: unknown): Promise<void> {
    const draft = join(this.#folder, randomUUID());
    await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      .then(() => writeFile(draft, JSON.stringify({ at: Date.now(), value })))
      .then(() => rename(draft, this.#fileOf(subject)))
      .catch(() => undefined);
  }

  /** A subject may hold a key, so only its hash is stored. */
  #fileOf(subject: unknown): string {
    return join(this.#folder, `${hash('sha256', JSON.stringify(subject))}.json`);
  }
}
