import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stampOf } from '../disk/entries.ts';
import { isMixedName, isSensitiveName } from '../disk/names.ts';
import { readIfPresent } from '../disk/system.ts';
import { isRealKey, secretsAmong } from './credentials.ts';
import { secretsInFile } from './in-files.ts';
import { masked } from './mask.ts';

const LARGEST_FILE = 1 << 20;

/** All that must not reach a model: provider keys, credentials in the environment, and those in projects' files. */
export class Secrets {
  readonly #keys: () => string[];
  readonly #inEnvironment: string[];
  readonly #files = new Map<string, { stamp: string; values: string[] }>();

  constructor(env: NodeJS.ProcessEnv, keys: () => string[]) {
    this.#keys = keys;
    this.#inEnvironment = secretsAmong(env);
  }

  /** From now on the secrets count too that any of these files holds, going by its name. */
  watch(files: string[]): void {
    for (const file of files) {
      const mayHoldSecrets = isSensitiveName(basename(file)) || isMixedName(basename(file));
      if (mayHoldSecrets && !this.#files.has(file)) this.#files.set(file, { stamp: '', values: [] });
    }
  }

  watchFolder(folder: string): void {
    if (existsSync(folder)) this.watch(readdirSync(folder).map((name) => join(folder, name)));
  }

  values(): string[] {
    for (const [file, known] of this.#files) {
      const stats = existsSync(file) ? statSync(file, { bigint: true }) : undefined;
      if (stampOf(stats) === known.stamp || !stats?.isFile() || stats.size > LARGEST_FILE) continue;
      // Worktrees may still hold the earlier values.
      this.#files.set(file, {
        stamp: stampOf(stats),
        values: [...new Set([...known.values, ...secretsInFile(basename(file), readIfPresent(file))])],
      });
    }
    const inFiles = [...this.#files.values()].flatMap(({ values }) => values);
    return [...this.#keys().filter(isRealKey), ...this.#inEnvironment, ...inFiles];
  }

  readonly mask = (text: string): string => masked(text, this.values());
}
