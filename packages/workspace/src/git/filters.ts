import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { stampOf } from '../disk/entries.ts';
import { quoted } from '../disk/paths.ts';
import { unlessOutOfReach } from '../disk/system.ts';

/** Gives fields in pairs: where a setting comes from, then its name and value. */
export const LIST_SETTINGS = ['config', '-z', '--list', '--show-origin'];

const FILTER = /^filter\..+\.(clean|smudge|process)$/;
const INCLUDE = /^include(if\..+)?\.path$/;
/** These look at the file on disk, so elsewhere they would store the wrong bytes. They start nothing that lies beside it. */
const STAYS_WITH_FILE = /^(\/[\w./-]+\/)?git[- ](lfs|annex) [\w %-]+$/;

/** What a git call needs so that its filters run none of an agent's files. */
interface Redirection {
  settings: string[];
  variables: Record<string, string>;
}

interface Known {
  settings: string[];
  /** Of the files that they come from. */
  stamps: Map<string, string>;
}

/**
 * Git starts a filter in the working tree, where `sh ./clean.sh` or `python -m strip` would find what an agent wrote.
 * A filter gets its content on standard input, so it can start in the checkout instead.
 */
export function filtersInCheckout(listing: string[], checkout: string): string[] {
  const filters = new Map(settingsIn(listing).flatMap(({ name, value }) => (FILTER.test(name) ? [[name, value]] : [])));
  return [...filters]
    .filter(([, command]) => command && !STAYS_WITH_FILE.test(command))
    .map(([name, command]) => {
      const folder = name.endsWith('.process') ? quoted(checkout) : quoted(checkout).replaceAll('%', '%%');
      return `${name}=cd ${folder} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; ${command}`;
    });
}

/** A relative entry would find an agent's program. */
export function pathFrom(checkout: string, { PATH }: NodeJS.ProcessEnv): Record<string, string> {
  const folders = PATH?.split(':') ?? [];
  return folders.every(isAbsolute) ? {} : { PATH: folders.map((folder) => resolve(checkout, folder)).join(':') };
}

/** A checkout's filters. Git is asked for them again only when a file of its settings has changed. */
export class Filters {
  readonly checkout: string;
  readonly #gitFolders: string[];
  readonly #list: () => Promise<string[]>;
  #known: Promise<Known> | undefined;

  constructor(checkout: string, gitFolders: string[], list: () => Promise<string[]>) {
    this.checkout = checkout;
    this.#gitFolders = gitFolders;
    this.#list = list;
  }

  async redirection(env: NodeJS.ProcessEnv): Promise<Redirection> {
    return { settings: (await this.#current(env)).settings, variables: pathFrom(this.checkout, env) };
  }

  async #current(env: NodeJS.ProcessEnv): Promise<Known> {
    const asked = this.#known;
    const known = await asked?.catch(() => undefined);
    if (known && [...known.stamps].every(([file, stamp]) => stampAt(file) === stamp)) return known;
    if (!this.#known || this.#known === asked) this.#known = this.#read(env);
    return this.#known;
  }

  async #read(env: NodeJS.ProcessEnv): Promise<Known> {
    const home = env.HOME ?? homedir();
    const stamped = (files: string[]): [string, string][] => files.map((file) => [file, stampAt(file)]);
    const usual = stamped([
      env.GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
      env.GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'),
      join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git/config'),
      // An include can depend on the branch.
      ...this.#gitFolders.flatMap((folder) => ['config', 'config.worktree', 'HEAD'].map((name) => join(folder, name))),
    ]);
    const listing = await this.#list();
    const named = settingsIn(listing).flatMap(({ origin, name, value }) => {
      const file = resolve(this.checkout, origin.replace(/^file:/, ''));
      const included = resolve(dirname(file), value.startsWith('~/') ? join(home, value.slice(2)) : value);
      return INCLUDE.test(name) ? [file, included] : file;
    });
    const stamps = new Map([...stamped([...new Set(named)]), ...usual]);
    return { settings: filtersInCheckout(listing, this.checkout), stamps };
  }
}

function settingsIn(listing: string[]): { origin: string; name: string; value: string }[] {
  return listing.flatMap((field, at) => {
    const [name = '', ...lines] = field.split('\n');
    return at % 2 === 1 ? { origin: listing[at - 1] ?? '', name, value: lines.join('\n') } : [];
  });
}

function stampAt(file: string): string {
  return stampOf(unlessOutOfReach(() => statSync(file, { bigint: true, throwIfNoEntry: false })));
}
