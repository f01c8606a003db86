import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { stampOf } from '../disk/entries.ts';
import { isSensitiveName } from '../disk/names.ts';
import { readIfPresent } from '../disk/system.ts';
import { isRealKey, privateKeyLines, secretsAmong } from './credentials.ts';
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

  /** From now on the values in those of these files that are `.env` or key files count too. */
  watch(files: string[]): void {
    for (const file of files) {
      if (isSensitiveName(basename(file)) && !this.#files.has(file)) this.#files.set(file, { stamp: '', values: [] });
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
      this.#files.set(file, { stamp: stampOf(stats), values: [...new Set([...known.values, ...secretsIn(file)])] });
    }
    const inFiles = [...this.#files.values()].flatMap(({ values }) => values);
    return [...this.#keys().filter(isRealKey), ...this.#inEnvironment, ...inFiles];
  }

  readonly mask = (text: string): string => masked(text, this.values());
}

function secretsIn(file: string): string[] {
  const text = readIfPresent(file).trimStart().replaceAll('\r\n', '\n');
  // Node's parser is thrown by a line with no assignment, of which `.envrc` has many.
  const assignments = text.split('\n').filter((line) => /^\s*(export\s+)?[\w.-]+\s*=/.test(line));
  return [
    ...privateKeyLines(text),
    ...assignments.flatMap((line) => secretsAmong(parseEnv(line.trim()) as NodeJS.Dict<string>)),
  ];
}
