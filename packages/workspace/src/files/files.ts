import { Boundary, type FilesOptions, type Location } from './boundary.ts';
import type { FileChange } from './change.ts';
import { holds, planEdit, planWrite, versionAt } from './change.ts';
import type { Edit } from './edit.ts';
import { History } from './history.ts';
import { readLines } from './read.ts';
import { explained } from './refusal.ts';
import { find, type GrepArgs, glob, grep } from './search.ts';

/** The file tools of one workspace. Results are worded for a model, and refusals are `invalid-input` errors. */
export class Files {
  readonly #boundary: Boundary;

  constructor(options: FilesOptions) {
    this.#boundary = new Boundary(options);
  }

  /** Follows links, and refuses what lies outside the workspace or is closed to agents. */
  locate(path: string, access: 'read' | 'write'): Location {
    return this.#boundary.locate(path, access);
  }

  /** `offset` is a 1-based line. */
  async read({ path, offset, limit }: { path: string; offset?: number; limit?: number }): Promise<string> {
    const first = Math.max(1, Math.floor(offset ?? 1));
    return readLines(this.locate(path, 'read'), first, limit && limit > 0 ? limit : Number.POSITIVE_INFINITY);
  }

  /** Changes whenever the file's content does. */
  version(path: string): string | undefined {
    return explained(path, () => versionAt(this.locate(path, 'read')));
  }

  async planWrite({ path, content }: { path: string; content: string }): Promise<FileChange> {
    return planWrite(this.#boundary, path, content);
  }

  async planEdit({ path, ...edit }: { path: string } & Edit): Promise<FileChange> {
    return planEdit(this.#boundary, path, edit);
  }

  /** After a crash: whether a planned change was made. Clears away one that was half made. */
  async holds(path: string, fingerprint: string): Promise<boolean> {
    return holds(this.locate(path, 'write'), fingerprint);
  }

  /** Searches a `.env` or key file only when `path` names that very file. */
  grep(args: GrepArgs, signal: AbortSignal): Promise<string> {
    return grep(this.#boundary, args, signal);
  }

  glob({ pattern }: { pattern: string }, signal: AbortSignal): Promise<string> {
    return glob(this.#boundary, pattern, signal);
  }

  /** Paths that hold the text, best first. */
  find(text: string, limit: number): Promise<string[]> {
    return find(this.#boundary, text, limit);
  }

  gitStatus(signal: AbortSignal): Promise<string> {
    return new History(this.#boundary, signal).status();
  }

  gitDiff(args: { base?: string; path?: string }, signal: AbortSignal): Promise<string> {
    return new History(this.#boundary, signal).diff(args);
  }

  gitLog(args: { range?: string; path?: string }, signal: AbortSignal): Promise<string> {
    return new History(this.#boundary, signal).log(args);
  }
}
