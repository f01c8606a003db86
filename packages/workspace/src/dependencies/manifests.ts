import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

export interface Install {
  /** Where it runs, relative to the repository's root; '' for the root. */
  folder: string;
  /** The shell line that brings a worktree's dependencies up to its manifests. Incremental, never interactive. */
  command: string;
  /** The line to offer for the user's checkout after landing. Left out where the tool fetches by itself on next use. */
  inCheckout?: string;
  /** The tool fetches more while the checks run, so the gate needs the registries too. */
  fetchesLate?: boolean;
}

export interface Manifests {
  /** The manifests and lockfiles whose text differs, relative to the root. */
  changed: string[];
  /** Text as the dependencies were installed from it, and as it is with the work. Any path may be asked for. */
  before(path: string): string | undefined;
  after(path: string): string | undefined;
  /** Whether the user's checkout has this path, ignored or not. */
  isInCheckout(path: string): boolean;
  /** For an install from nothing: the Python packages that the user has, which tell the extras and groups in use. */
  packages?: string[];
}

export interface Project extends Manifests {
  parseToml(text: string): unknown;
}

export interface Ecosystem {
  /** By the pattern of a file's path, what in its text bears on dependencies. */
  files: [RegExp, Essence][];
  installFor(path: string, project: Project): Install | undefined;
}

/** Throws if the text is malformed. */
export type Essence = (text: string, project: Project) => unknown;

export const wholeText: Essence = (text) => text;

export const withoutComments =
  (comment: RegExp): Essence =>
  (text) =>
    text.replace(comment, '').match(/\S+/g);

export const jsonFields =
  (...keys: string[]): Essence =>
  (text) =>
    fields(JSON.parse(text || '{}'), keys);

export const tomlFields =
  (...keys: string[]): Essence =>
  (text, project) =>
    fields(project.parseToml(text), keys);

export function differs(path: string, essence: Essence, project: Project): boolean {
  const [before, after] = [project.before(path), project.after(path)].map((text) =>
    attempt(() => [essence(text ?? '', project)]),
  );
  return !after || !isDeepStrictEqual(before, after);
}

export function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** `key` is dotted. */
export function field(document: unknown, key: string): unknown {
  return key.split('.').reduce((value, name) => Object(value)[name], document);
}

function fields(document: unknown, keys: string[]): unknown[] {
  return keys.map((key) => field(document, key));
}

export function tomlField(text: string | undefined, key: string, project: Project): unknown {
  return attempt(() => field(project.parseToml(text ?? ''), key));
}

export function strings(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

/** A file that git ignores counts, and one that the work deletes does not. */
export function has(project: Project, folder: string, name: string): boolean {
  const path = posix.join(folder, name);
  return project.after(path) !== undefined || (project.before(path) === undefined && project.isInCheckout(path));
}
