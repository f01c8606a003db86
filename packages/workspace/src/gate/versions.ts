export interface Versions {
  /** The paths that the work changes, relative to the repository's root. */
  changed: readonly { path: string; isNew: boolean; isDeleted: boolean }[];
  /** A file's text without the work, and with it. Undefined where there is no such file. Any path may be asked for; each call may cost a process, so ask for few. */
  before(path: string): Promise<string | undefined>;
  after(path: string): Promise<string | undefined>;
}
