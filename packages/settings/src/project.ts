import { join, relative } from 'node:path';
import { foldersDown, isInside, realPath } from './files/paths.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import { Trust } from './trust.ts';

const SECRET_FILE =
  /(^|\/)(\.git\/|\.env(?!.*\.(example|sample|template)$)|\.npmrc$|\.netrc$|id_\w+$)|\.(pem|key|p12)$/i;

const CLAUDE_CREDENTIALS = /\/\.(claude|credentials)\.json(\.[^/]*)?$/;

/** Where a project's files are, and which of them need the user's trust. */
export class Project {
  readonly trust = new Trust();
  readonly folder: string;
  /** The repository's root, or the project's own folder outside a repository. */
  readonly root: string;
  /** From the root down to the project. */
  readonly folders: string[];
  /** The `.claude` of each of those, less the user's own. */
  readonly claudeFolders: string[];
  /** Left out when `.cadre` is the home itself, as in the user's home folder. */
  readonly cadreFolder: string | undefined;
  /** Is read in place of the config in that folder. */
  readonly configFile: string | undefined;
  readonly #home: string;
  readonly #sources: Sources;

  constructor(folder: string, checkout: string | undefined, places: Places, sources: Sources, configFile?: string) {
    this.configFile = configFile;
    this.folder = realPath(folder);
    const root = realPath(checkout ?? folder);
    this.root = isInside(root, this.folder) ? root : this.folder;
    this.folders = foldersDown(this.root, this.folder);
    this.#home = realPath(places.home);
    this.#sources = sources;
    const usersOwn = realPath(join(places.userHome, '.claude'));
    this.claudeFolders = this.folders.map((one) => join(one, '.claude')).filter((one) => realPath(one) !== usersOwn);
    const cadreFolder = join(this.folder, '.cadre');
    this.cadreFolder = realPath(cadreFolder) === this.#home ? undefined : cadreFolder;
  }

  /** Reads a file whose text goes to a model. An import or a link may lead to one that is not the project's to send. */
  promptText(path: string, importer: string = path): string | undefined {
    if (!this.#maySend(path, importer, this.#sources)) return undefined;
    if (this.isPrivate(path)) this.trust.addPrivateFile(importer, realPath(path));
    return this.#sources.text(path, 'warning');
  }

  /** The same for a file that needs no trust. */
  sendableText(path: string, importer: string = path, sources: Sources = this.#sources): string | undefined {
    return this.#maySend(path, importer, sources) ? sources.text(path, 'warning') : undefined;
  }

  isPrivate(path: string): boolean {
    const real = realPath(path);
    return !isInside(this.root, real) || SECRET_FILE.test(relative(this.root, real));
  }

  #maySend(path: string, importer: string, sources: Sources): boolean {
    if (!sources.kind(path)) return false;
    const real = realPath(path);
    const isInHome = isInside(this.#home, real) && !isInside(this.#home, this.root);
    if (!isInHome && !CLAUDE_CREDENTIALS.test(real)) return true;
    const why = isInHome ? "lies in Cadre's home" : "holds Claude Code's credentials";
    sources.findings.warn(importer, `${real} is not read, because it ${why}.`);
    return false;
  }
}
