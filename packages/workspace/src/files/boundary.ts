import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parentsOf } from '../disk/encoding.ts';
import { denyMatcher } from '../disk/globs.ts';
import { isSensitiveName, PROTECTED_NAMES } from '../disk/names.ts';
import { isWithin, moved, realPath } from '../disk/paths.ts';
import { statIfReachable } from '../disk/walk.ts';
import type { Environment } from '../git/git.ts';
import { explained, refusal } from './refusal.ts';

export interface FilesOptions {
  /** The workspace. It need not be in a git repository. */
  root: string;
  /** Folders that are refused even inside the workspace. */
  hidden: string[];
  /** Folders outside the workspace that may be read. */
  readable?: string[];
  /** Those that a cut in a long line must not expose. */
  secrets?(): string[];
  /** Is told of each file that a tool is about to use, which may hold more of them. */
  onFile?(file: string): void;
  /** Left out of searches and diffs. */
  deniedGlobs?: string[];
  /** What git, and the filters that it starts, may inherit. */
  environment: Environment;
  /** For a worktree: the same folder in the checkout, and the paths in it that the worktree holds only in part. */
  original?: { root: string; shared(): string[] };
  /** For a worktree: its top and its git folder, and the checkout's top. */
  git?: { top: string; folder: string; checkout: string };
}

export interface Location {
  absolute: string;
  /** Where its content is: in the checkout, for what a worktree shares with that. */
  source: string;
  /** Of the real target; `.` for the workspace itself, and absolute outside it. */
  relative: string;
  /** A `.env` or key file, by the given or the real name. */
  sensitive: boolean;
}

/** Decides which paths belong to a workspace. */
export class Boundary {
  readonly options: FilesOptions;
  #root: string | undefined;
  #hidden: string[] | undefined;

  constructor(options: FilesOptions) {
    this.options = options;
  }

  get root(): string {
    this.#root ??= realPath(resolve(this.options.root));
    return this.#root;
  }

  locate(path: string, access: 'read' | 'write'): Location {
    const given = this.#own(resolve(this.root, path));
    if (isWithin(this.root, given)) refuseProtected(path, given.slice(this.root.length), access);
    const absolute = explained(path, () => this.#follow(given));
    const sensitive = isSensitiveName(basename(given)) || isSensitiveName(basename(absolute));
    if (access === 'read' && !isWithin(this.root, absolute) && this.#isReadable(absolute))
      return { absolute, source: absolute, relative: absolute, sensitive };
    if (!isWithin(this.root, absolute) || /^~($|\/)/.test(path)) {
      throw refusal(`${path} is outside the workspace. Use a path relative to the workspace, and inside it.`);
    }
    if (this.#isHidden(absolute)) throw refusal(`${path} is Cadre's own data, which agents cannot use. Leave it.`);
    const inside = absolute.slice(this.root.length).replace(/^\//, '') || '.';
    refuseProtected(path, inside, access);
    const source = this.#sourceOf(absolute);
    this.options.onFile?.(source);
    return { absolute, source, relative: inside, sensitive };
  }

  /** A test of whether a relative path may be listed. */
  async visibility(): Promise<(path: string) => boolean> {
    const isDenied = await denyMatcher(this.options.deniedGlobs ?? []);
    return (path) => !isDenied(path) && !this.#isHidden(join(this.root, path));
  }

  /** Whether the worktree has replaced or deleted this file of a folder that it shares. */
  covers(path: string): boolean {
    return [...parentsOf(path), path].some((each) => statIfReachable(join(this.root, each))?.isDirectory() === false);
  }

  /** From a worktree, a link may lead to the checkout, or lie in a folder that only the checkout has. */
  #follow(path: string): string {
    const real = realPath(path);
    return this.options.original ? realPath(this.#own(realPath(this.#sourceOf(this.#own(real))))) : real;
  }

  /** Commands see a worktree at the checkout's path, so that is how their output names its files. */
  #own(path: string): string {
    const { original } = this.options;
    return original && !isWithin(this.root, path) ? moved(path, original.root, this.root) : path;
  }

  #sourceOf(absolute: string): string {
    const { original } = this.options;
    const source = original && moved(absolute, this.root, original.root);
    if (!source || !original.shared().some((folder) => isWithin(folder, source))) return absolute;
    const own = statIfReachable(absolute);
    return existsSync(source) && (!own || own.isDirectory()) ? source : absolute;
  }

  #isReadable(absolute: string): boolean {
    const isInside = (folder: string): boolean => isWithin(realPath(folder), absolute);
    return !absolute.split('/').includes('.git') && (this.options.readable ?? []).some(isInside);
  }

  #isHidden(absolute: string): boolean {
    this.#hidden ??= this.options.hidden.map((folder) => realPath(resolve(folder)));
    return this.#hidden.some((folder) => isWithin(folder, absolute));
  }
}

function refuseProtected(path: string, route: string, access: 'read' | 'write'): void {
  // Some file systems take these spellings for the same name.
  const names = route.normalize('NFKC').toLowerCase().split('/');
  if (names.includes('.git')) throw refusal(`${path} is git's own data. Use git_status, git_diff or git_log.`);
  const name = access === 'write' && PROTECTED_NAMES.find((each) => names.includes(each));
  if (name) throw refusal(`${path} cannot be written: only the user changes ${name}. Tell them what to change.`);
}
