import { lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '@cadre/protocol';
import { Findings, NONE_APPLIES, type Severity } from './findings.ts';

export const MAX_FILE_BYTES = 256 * 1024;
/** File times are coarse: a second write this soon after the first may leave the same stamp. */
const SETTLING_MS = 2000;

type Content = { text?: string; names?: string[]; problem?: string };

type Excerpt = (text: string) => string;

interface Sighting {
  path: string;
  pick?: Excerpt;
  content: Content;
  /** Left out when it would not show the next change, as for a file that was just written. */
  stamp?: string;
}

/** Reads files and folders, and remembers them so as to tell cheaply whether any has changed, appeared or gone. */
export class Sources {
  readonly findings = new Findings();
  readonly #seen = new Map<string, Sighting>();

  /** A file's text with LF line ends, or nothing if it is missing or cannot be read. */
  text(path: string, severity: Severity): string | undefined {
    const { text, names, problem } = this.#content(path);
    // The sandbox puts an empty folder in the place of a missing file, to keep commands from creating it.
    const complaint = names?.length ? 'This is a folder, where a file is expected.' : problem;
    if (complaint) this.findings.add(severity, path, complaint);
    return text;
  }

  /** What `pick` makes of a file of any size. Nothing else of it is kept, and a change elsewhere in it counts as none. */
  excerpt(path: string, pick: Excerpt): string | undefined {
    const sighting = look(path, pick);
    this.#seen.set(`${path}\0excerpt`, sighting);
    if (sighting.content.problem) this.findings.warn(path, sighting.content.problem);
    return sighting.content.text;
  }

  /** A folder's entries in order, less the hidden ones that editors and file managers leave. */
  names(path: string, severity: Severity): string[] | undefined {
    const { text, names, problem } = this.#content(path);
    const complaint = text === undefined ? problem : 'This is a file, where a folder is expected.';
    if (complaint) this.findings.add(severity, path, complaint);
    return names;
  }

  kind(path: string): 'file' | 'folder' | undefined {
    const { text, names, problem } = this.#content(path);
    if (names) return 'folder';
    return text === undefined && problem === undefined ? undefined : 'file';
  }

  /** The one of `name.yaml` and `name.yml` that exists, else the former. */
  yamlPath(folder: string, name: string): string {
    const [usual, short] = [join(folder, `${name}.yaml`), join(folder, `${name}.yml`)];
    if (!this.kind(short)) return usual;
    if (!this.kind(usual)) return short;
    this.findings.mistake(short, `${name}.yaml is there too. Merge the two, and keep one.`);
    return usual;
  }

  areUnchanged(): boolean {
    for (const [key, seen] of this.#seen) {
      if (seen.stamp === stampOf(statOf(seen.path))) continue;
      const now = look(seen.path, seen.pick);
      if (!isDeepStrictEqual(now.content, seen.content)) return false;
      this.#seen.set(key, now);
    }
    return true;
  }

  #content(path: string): Content {
    const sighting = this.#seen.get(path) ?? look(path);
    this.#seen.set(path, sighting);
    return sighting.content;
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // It is closed to this user, or cannot be a path.
    return undefined;
  }
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'missing';
}

function look(path: string, pick?: Excerpt): Sighting {
  const stats = statOf(path);
  if (!stats) {
    return isLink(path)
      ? { path, pick, content: { problem: 'This link leads nowhere. Mend or remove it.' } }
      : { path, pick, content: {}, stamp: stampOf(stats) };
  }
  // Such a file is too large to read at every look while it settles.
  if (pick && stats.isFile()) return { path, pick, content: readExcerpt(path, pick), stamp: stampOf(stats) };
  const isYoung = Date.now() - stats.ctimeMs < SETTLING_MS;
  return { path, pick, content: read(path, stats), stamp: isYoung ? undefined : stampOf(stats) };
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    // What cannot be a path, such as most text after an "@", is no link either.
    return false;
  }
}

function read(path: string, stats: Stats): Content {
  try {
    if (stats.isDirectory()) return { names: visibleNames(path) };
    if (!stats.isFile()) return { problem: 'This is not a regular file.' };
    if (stats.size > MAX_FILE_BYTES)
      return { problem: `It is over the limit of ${MAX_FILE_BYTES / 1024} KB. Shorten it.` };
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, '\n') };
  } catch (error) {
    const isUndecodable = error instanceof TypeError;
    return {
      problem: isUndecodable ? 'It is not UTF-8 text. Save it as UTF-8.' : `It cannot be read: ${messageOf(error)}`,
    };
  }
}

function readExcerpt(path: string, pick: Excerpt): Content {
  try {
    return { text: pick(readFileSync(path, 'utf8')) };
  } catch {
    // A parser's message would quote the file.
    return { problem: `It cannot be read or is not valid, ${NONE_APPLIES}.` };
  }
}

function visibleNames(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !/^[.#]|~$/.test(name))
    .sort();
}
