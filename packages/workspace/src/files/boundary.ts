import { basename, join, relative, resolve } from 'node:path';
import { denyMatcher } from './globs.ts';
import { isSensitiveName, PROTECTED_NAMES } from './names.ts';
import { isWithin, realPath } from './paths.ts';
import { explained, refusal } from './refusal.ts';

export interface FilesOptions {
  /** The workspace. It need not be in a git repository. */
  root: string;
  /** Folders that are refused even inside the workspace. */
  hidden: string[];
  /** Left out of searches and diffs. */
  deniedGlobs?: string[];
}

export interface Location {
  absolute: string;
  /** Of the real target; `.` for the workspace itself. */
  relative: string;
  /** A `.env` or key file, by the given or the real name. */
  sensitive: boolean;
}

/** Decides which paths belong to a workspace. */
export class Boundary {
  readonly #options: FilesOptions;
  #root: string | undefined;
  #hidden: string[] | undefined;

  constructor(options: FilesOptions) {
    this.#options = options;
  }

  get root(): string {
    this.#root ??= realPath(resolve(this.#options.root));
    return this.#root;
  }

  locate(path: string, access: 'read' | 'write'): Location {
    const given = resolve(this.root, path);
    const absolute = explained(path, () => realPath(given));
    if (!isWithin(this.root, absolute) || /^~($|\/)/.test(path)) {
      throw refusal(`${path} is outside the workspace. Use a path relative to the workspace, and inside it.`);
    }
    if (this.#isHidden(absolute)) throw refusal(`${path} is Cadre's own data, which agents cannot use. Leave it.`);
    const inside = relative(this.root, absolute) || '.';
    refuseProtected(path, isWithin(this.root, given) ? `${inside}/${given.slice(this.root.length)}` : inside, access);
    const sensitive = isSensitiveName(basename(given)) || isSensitiveName(basename(absolute));
    return { absolute, relative: inside, sensitive };
  }

  /** A test of whether a relative path may be listed. */
  async visibility(): Promise<(path: string) => boolean> {
    const isDenied = await denyMatcher(this.#options.deniedGlobs ?? []);
    return (path) => !isDenied(path) && !this.#isHidden(join(this.root, path));
  }

  #isHidden(absolute: string): boolean {
    this.#hidden ??= this.#options.hidden.map((folder) => realPath(resolve(folder)));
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
