import { posix } from 'node:path';
import type { Versions } from '../versions.ts';

/** Stands for the repository's root, so that paths resolve as in a shell and those outside it can be told apart. */
export const ROOT = '/.repository';

type Follow = (line: string, dir: string, reach: Reach, script?: string) => Promise<void>;

/** What the gate's commands lead to, without the work. Every path is under `ROOT`. */
export class Reach {
  /** Files that are definition from first line to last, and places where a new file would be. */
  readonly files = new Set<string>();
  /** The scripts asked of each package.json. */
  readonly scripts = new Map<string, Set<string>>();
  /** The targets asked of each Makefile or justfile. */
  readonly targets = new Map<string, Set<string>>();
  readonly tools: { name: string; dir: string; looksBelow: boolean }[] = [];
  readonly changed: Map<string, { isNew: boolean; isDeleted: boolean }>;
  readonly #versions: Versions;
  readonly #follow: Follow;
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #followed = new Set<string>();

  constructor(versions: Versions, follow: Follow) {
    this.#versions = versions;
    this.#follow = follow;
    this.changed = new Map(versions.changed.map((change) => [posix.join(ROOT, change.path), change]));
  }

  async run(line: string, dir: string, script?: string): Promise<void> {
    const key = [line, dir, script].join('\0');
    if (!isAtOrBelow(dir, ROOT) || this.#followed.has(key) || this.#followed.size >= MOST_LINES) return;
    this.#followed.add(key);
    await this.#follow(line, dir, this, script);
  }

  async original(file: string): Promise<string | undefined> {
    if (!file.startsWith(`${ROOT}/`) || this.changed.get(file)?.isNew) return undefined;
    if (!this.#texts.has(file)) this.#texts.set(file, this.#versions.before(file.slice(ROOT.length + 1)));
    return this.#texts.get(file);
  }

  async read(file: string): Promise<string | undefined> {
    return plainText(await this.original(file));
  }

  /** The first that exists. A new file in an earlier place would shadow it. */
  async firstOf(candidates: string[]): Promise<string | undefined> {
    for (const file of candidates) {
      if ((await this.original(file)) !== undefined) return file;
      this.files.add(file);
    }
    return undefined;
  }
}

/** Ends a script that calls itself in ever deeper folders. */
const MOST_LINES = 5000;

export function plainText(text: string | undefined): string | undefined {
  return text?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

export function isAtOrBelow(path: string, dir: string): boolean {
  return `${path}/`.startsWith(`${dir}/`);
}

/** The folder and those above it, nearest first. */
export function foldersUp(dir: string): string[] {
  return isAtOrBelow(dir, ROOT) ? [dir, ...foldersUp(posix.dirname(dir))] : [];
}
