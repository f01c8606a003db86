import { decodeFields, decodeName, encodeName } from '../disk/encoding.ts';
import { Recent } from '../disk/recent.ts';
import { together } from '../disk/together.ts';
import type { Git } from './git.ts';
import { versionOfIndex } from './index-file.ts';
import { type Difference, differences } from './trees.ts';

/** Two lists are compared this many bytes at a time, for as long as they agree. */
const STRIDE = 2048;
/** Ends a line for a regular expression, and is no byte. */
const LINE_END = '\u2028';

/**
 * The paths in an index. They are kept as git sorts and prints them, a byte to a character, since an array of them
 * all would cost more in garbage collection than git takes to look at their files.
 */
export class PathList {
  readonly #text: string;
  readonly #matches = new Map<RegExp, string[]>();

  static async of(indexed: Git): Promise<PathList> {
    return new PathList(await indexed.bytes(['ls-files', '-z', '--deduplicate']));
  }

  constructor(listed: Buffer) {
    this.#text = listed.toString('latin1');
  }

  has(path: string): boolean {
    const name = encodeName(path).toString('latin1');
    return this.#nameAt(this.#placeOf(name)) === name;
  }

  /** As it is after these `changes`. */
  with(changes: readonly Difference[]): PathList {
    const [added, deleted] = [changes.filter(({ before }) => !before), changes.filter(({ after }) => !after)];
    if (added.length + deleted.length === 0) return this;
    const names = [...added, ...deleted].map(({ path }) => encodeName(path).toString('latin1')).sort();
    let [text, from] = ['', 0];
    for (const name of names) {
      const place = this.#placeOf(name);
      const isDeleted = this.#nameAt(place) === name;
      text += this.#text.slice(from, place) + (isDeleted ? '' : `${name}\0`);
      from = place + (isDeleted ? name.length + 1 : 0);
    }
    const changed = new PathList(Buffer.from(text + this.#text.slice(from), 'latin1'));
    const touched = new PathList(Buffer.from(names.map((name) => `${name}\0`).join(''), 'latin1'));
    for (const [pattern, found] of this.#matches)
      if (touched.matching(pattern).length === 0) changed.#matches.set(pattern, found);
    return changed;
  }

  /** Each is ended by NUL. */
  bytes(): Buffer {
    return Buffer.from(this.#text, 'latin1');
  }

  all(): string[] {
    return decodeFields(this.bytes());
  }

  /** Those in which `pattern` is found, each taken with a slash before it. */
  matching(pattern: RegExp): string[] {
    const found = this.#matches.get(pattern) ?? this.#search(pattern);
    this.#matches.set(pattern, found);
    return [...found];
  }

  /** Those that `other` lacks. */
  without(other: PathList): string[] {
    const found: string[] = [];
    for (let [here, there] = [0, 0]; here < this.#text.length; ) {
      const run = this.#text.slice(here, this.#text.lastIndexOf('\0', here + STRIDE) + 1);
      const [own, theirs] = [this.#nameAt(here), other.#nameAt(there)];
      if (own === theirs) {
        const shared = run && run === other.#text.slice(there, there + run.length) ? run.length : own.length + 1;
        here += shared;
        there += shared;
      } else if (theirs && theirs < own) there += theirs.length + 1;
      else {
        found.push(decodeName(own));
        here += own.length + 1;
      }
    }
    return found;
  }

  #search({ source, flags }: RegExp): string[] {
    const lines = `/${this.#text.replaceAll('\0', `${LINE_END}/`)}`;
    const found = Array.from(lines.matchAll(new RegExp(source, `${flags}gm`)), ({ index }) =>
      lines.slice(lines.lastIndexOf(LINE_END, index) + 2, lines.indexOf(LINE_END, index)),
    );
    return [...new Set(found)].map(decodeName);
  }

  /** Where this name starts, or would. */
  #placeOf(wanted: string): number {
    let [from, to] = [0, this.#text.length];
    while (from < to) {
      const start = this.#text.lastIndexOf('\0', ((from + to) >> 1) - 1) + 1;
      const name = this.#nameAt(start);
      if (name < wanted) from = start + name.length + 1;
      else to = start;
    }
    return from;
  }

  /** Empty at the end. */
  #nameAt(start: number): string {
    return this.#text.slice(start, Math.max(start, this.#text.indexOf('\0', start)));
  }
}

/** The paths in an index, for which git is asked again only when its file has changed. */
export class IndexPaths {
  readonly #indexed: Git;
  readonly #file: string;
  readonly #byVersion = new Recent<PathList>(1);

  constructor(indexed: Git, file: string) {
    this.#indexed = indexed;
    this.#file = file;
  }

  async get(): Promise<PathList> {
    return this.#byVersion.get(versionOfIndex(this.#file), () => PathList.of(this.#indexed));
  }

  /** Spares asking git, for a caller who has just written the file. */
  async remember(paths: PathList): Promise<void> {
    await this.#byVersion.get(versionOfIndex(this.#file), async () => paths);
  }
}

/** The paths in trees that are much alike. Each list is worked out from the one before. */
export class TreePaths {
  readonly #git: Git;
  readonly #known: (tree: string) => PathList | undefined;
  #latest: { tree: string; paths: Promise<PathList> } | undefined;

  /** `known` may have a tree's list at hand. */
  constructor(git: Git, known: (tree: string) => PathList | undefined = () => undefined) {
    this.#git = git;
    this.#known = known;
  }

  of(tree: string): Promise<PathList> {
    const list = async (): Promise<PathList> =>
      this.#known(tree) ?? new PathList(await this.#git.bytes(['ls-tree', '-r', '-z', '--name-only', tree]));
    const latest = this.#latest;
    const derived =
      latest &&
      together(latest.paths, differences(this.#git, { base: latest.tree, tree })).then(([paths, changes]) =>
        paths.with(changes),
      );
    // The tree before may have been pruned.
    this.#latest = { tree, paths: derived?.catch(list) ?? list() };
    return this.#latest.paths;
  }
}
