import { join, relative } from 'node:path';
import { foldersDown, isInside, realPath } from './files/paths.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import { Trust } from './trust.ts';

const SECRET_FILE =
  /(^|\/)(\.git\/|\.env(?!.*\.(example|sample|template)$)|\.npmrc$|\.netrc$|id_\w+$)|\.(pem|key|p12)$/i;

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
  readonly #home: string;
  readonly #sources: Sources;

  constructor(folder: string, checkout: string | undefined, places: Places, sources: Sources) {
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
    if (!this.#sources.kind(path)) return undefined;
    const real = realPath(path);
    if (isInside(this.#home, real) && !isInside(this.#home, this.root)) {
      this.#sources.findings.warn(importer, `${real} is not read, because it lies in Cadre's home.`);
      return undefined;
    }
    if (!isInside(this.root, real) || SECRET_FILE.test(relative(this.root, real)))
      this.trust.addPrivateFile(importer, real);
    return this.#sources.text(path, 'warning');
  }
}
