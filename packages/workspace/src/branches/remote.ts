import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { UserGit } from '../git/user-git.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { commitAt, commitsSince, contains, type LoggedCommit } from './history.ts';

/** Fetching into the user's own remote-tracking branches would disarm their `--force-with-lease`. */
const FETCHED = 'refs/cadre/remote';
const PUSHED = 'refs/cadre/pushed';

function refIn(folder: string, branch: string): string {
  return `${folder}/${hash('sha1', branch)}`;
}

export function fetchedRef(branch: string): string {
  return refIn(FETCHED, branch);
}

/** The repository that branches are pushed to. */
export class Remote {
  readonly name: string;
  readonly url: string;
  readonly #checkout: Checkout;
  readonly #user: UserGit;

  /** `remote.pushDefault`, else `origin`, else the only one. */
  static async of(checkout: Checkout, user: UserGit): Promise<Remote | undefined> {
    const names = (await user.ask(['remote']))?.split('\n').filter(Boolean) ?? [];
    const preferred = names.length > 1 ? [await user.ask(['config', 'remote.pushDefault']), 'origin'] : names;
    const name = preferred.find((each) => each && names.includes(each));
    const url = name && (await user.ask(['remote', 'get-url', '--', name]));
    return name && url ? new Remote(checkout, user, name, url) : undefined;
  }

  private constructor(checkout: Checkout, user: UserGit, name: string, url: string) {
    this.name = name;
    this.url = url;
    this.#checkout = checkout;
    this.#user = user;
  }

  /** The commit that it has on a branch, which is then in the repository. */
  async fetch(branch: string, signal?: AbortSignal): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const failure = `${this.name} could not be reached.`;
    const listed = await this.#user.run(failure, ['ls-remote', '--', this.name, ref], { signal });
    const commit = listed
      .split('\n')
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split('\t')[0];
    const known = async (): Promise<string | undefined> => (await commitAt(this.#checkout.git, fetchedRef(branch)))?.id;
    if (!commit || commit === (await known())) return commit;
    const quietly = [
      '--quiet',
      '--no-tags',
      '--no-write-fetch-head',
      '--no-auto-gc',
      '--no-recurse-submodules',
      '--refmap=',
    ];
    await this.#user
      .run(failure, ['fetch', ...quietly, '--', this.name, `+${ref}:${fetchedRef(branch)}`], { signal })
      // Another process may have fetched the same at the same time.
      .catch(async (error: unknown) => (await known()) === commit || Promise.reject(error));
    return known();
  }

  get #knownRefs(): string[] {
    return [`--remotes=${this.name}`, `--glob=${FETCHED}`];
  }

  /** The commits up to this one that it is not known to have. */
  lacks(commit: string): Promise<LoggedCommit[]> {
    return commitsSince(this.#checkout.git, [commit], this.#knownRefs);
  }

  /** The files that the commits which it lacks would change. Of a merge, those that are in neither parent. */
  async filesNewIn(commit: string): Promise<string[]> {
    const unknown = [commit, '--not', ...this.#knownRefs, '--'];
    const names = await this.#checkout.git.fields([
      'log',
      '-z',
      '--format=',
      '--name-only',
      '--no-renames',
      '-c',
      ...unknown,
    ]);
    return [...new Set(names.filter(Boolean))];
  }

  /** Only ever forward. */
  async push(branch: string, commit: string, signal: AbortSignal): Promise<void> {
    const failure = `${branch} could not be pushed to ${this.name}. Its commits are safe in your repository.`;
    // LFS would upload from a hook, and none runs.
    if (existsSync(join(this.#checkout.commonDir, 'lfs/objects')))
      await this.#user.run(failure, ['lfs', 'push', this.name, commit], { signal });
    const only = ['--quiet', '--no-follow-tags', '--no-recurse-submodules'];
    try {
      await this.#user.run(failure, ['push', ...only, '--', this.name, `${commit}:refs/heads/${branch}`], { signal });
    } catch (error) {
      // Another request, or a push that outlived a crash, may have got it there first.
      const theirs = await this.fetch(branch, signal).catch(() => undefined);
      if (!theirs || !(await contains(this.#checkout.git, theirs, commit))) throw error;
    }
    await this.#user.ask(['update-ref', refIn(PUSHED, branch), commit]);
  }

  /** What Cadre last pushed to a branch. */
  async lastPushed(branch: string): Promise<string | undefined> {
    return (await commitAt(this.#checkout.git, refIn(PUSHED, branch)))?.id;
  }
}
