import { Boundary, type FilesOptions, type Location } from './boundary.ts';
import { type FileChange, holds, planEdits, planWrite } from './change.ts';
import type { Edit } from './edit.ts';
import { type GrepArgs, grep } from './grep.ts';
import { History } from './history.ts';
import { outline } from './outline.ts';
import { type Page, type Reading, readPage } from './read.ts';

import { find, glob } from './search.ts';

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

  async read({ path, ...reading }: { path: string } & Reading): Promise<Page> {
    return readPage(this.locate(path, 'read'), { ...reading, secrets: this.#boundary.options.secrets });
  }

  async planWrite({ path, content }: { path: string; content: string }): Promise<FileChange> {
    return planWrite(this.#boundary, path, content);
  }

  async planEdits(path: string, edits: Edit[]): Promise<FileChange> {
    return planEdits(this.#boundary, path, edits);
  }

  /** After a crash: whether a planned change was made. Clears away one that was half made. */
  async holds(path: string, fingerprint: string): Promise<boolean> {
    return holds(this.locate(path, 'write'), fingerprint);
  }

  /** Searches a `.env` or key file only when `path` names that very file. */
  grep(args: GrepArgs, signal: AbortSignal): Promise<string> {
    return grep(this.#boundary, args, signal);
  }

  glob({ pattern, path }: { pattern: string; path?: string }, signal: AbortSignal): Promise<string> {
    return glob(this.#boundary, pattern, path, signal);
  }

  outline(room: number): Promise<string> {
    return outline(this.#boundary, room);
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

  gitLog(args: { range?: string; path?: string; limit?: number }, signal: AbortSignal): Promise<string> {
    return new History(this.#boundary, signal).log(args);
  }
}
