import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { WorkersConfig } from '@cadre/protocol';
import picomatch from 'picomatch';
import { groundworkFor } from '../dependencies/groundwork.ts';
import { isManifest } from '../dependencies/installs.ts';
import { fileAt } from '../disk/entries.ts';
import { deniedMatcher } from '../disk/globs.ts';
import { isSensitiveName } from '../disk/names.ts';
import { Recent } from '../disk/recent.ts';
import { readIfPresent } from '../disk/system.ts';
import { together } from '../disk/together.ts';
import { headOf } from '../git/checkout.ts';
import { committedTree, differences, type Entry, editTree, filesOf, setEntries } from '../git/trees.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { bearsOnInstall, installsIn, type Setup, textsIn } from '../worktrees/installer.ts';
import type { Parcel } from './messages.ts';

export interface Sender {
  config: WorkersConfig;
  /** Tells this Cadre from others on the same queue. */
  identity: string;
  env: NodeJS.ProcessEnv;
  /** That commands may reach. */
  allowHosts: string[];
}

interface Contents {
  tree: Promise<string>;
  setup: Setup;
  branch?: string;
  /** The ignored files that the tree has its own versions of. */
  written?: string[];
}

export interface Packed {
  parcel: Parcel;
  /** The tree that it was made from. */
  source: string;
  /** The user's secret files that it leaves out. */
  withheld: string[];
}

type Notable = Map<string, Entry>;

/** Which files workers must not get. */
interface Secrecy {
  /** Tells one set of deny rules from another. */
  key: string;
  isSecret(path: string): boolean;
}

async function secrecyOf({ denied }: Setup): Promise<Secrecy> {
  const globs = denied?.read ?? [];
  const isDenied = await deniedMatcher(globs);
  return { key: globs.join('\0'), isSecret: (path) => isSensitiveName(basename(path)) || isDenied(path) };
}

/** Whether rules keep more of this tree from workers than its secret files. */
export async function holdsDeniedFiles({ git }: Checkout, tree: string, { denied }: Setup): Promise<boolean> {
  if (!denied?.read.length) return false;
  const isDenied = await deniedMatcher(denied.read);
  return [...(await filesOf(git, tree)).keys()].some((path) => isDenied(path) && !isSensitiveName(basename(path)));
}

/** Makes what workers get of a checkout's trees: the files less the user's secrets, and how to install for them. */
export class Parcels {
  readonly #checkout: Checkout;
  /** The manifests and secret files of a tree. */
  readonly #notable = new Recent<Notable>();
  readonly #cleaned = new Recent<string>();
  readonly #texts = new Recent<string>(2000);
  #latest: { key: string; tree: string; files: Notable } | undefined;
  #excludesFile: Promise<string> | undefined;

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  async pack({ tree: coming, setup, branch, written = [] }: Contents, sender: Sender): Promise<Packed> {
    const { root } = this.#checkout;
    const { passFiles, maxMb } = sender.config;
    const [tree, head, excludes] = await together(coming, this.#head(branch), this.#excludes(sender));
    const secrecy = await secrecyOf(setup);
    const notable = await this.#notableIn(tree, secrecy);
    const committed = await this.#notableIn(head.tree, secrecy);
    const isPassed = picomatch(passFiles, { dot: true });
    // One that the work itself has made, a key for a test say, is no secret of the user's.
    const secretsIn = (files: Notable): Notable =>
      new Map(
        [...files].filter(
          ([path]) => secrecy.isSecret(path) && !isPassed(path) && (committed.has(path) || fileAt(root, path)),
        ),
      );
    const passed = (await this.#ignoredBeside(tree, passFiles)).filter((path) => !written.includes(path));
    const [cleaned, cleanedHead, dependencies] = await together(
      this.#without(secretsIn(notable), tree).then((own) => this.#with(passed, own)),
      this.#without(secretsIn(committed), head.tree),
      this.#dependencies(notable, setup, sender),
    );
    const parcel = {
      origin: hash('sha1', `${sender.identity}\0${root}`),
      root,
      tree: cleaned,
      head: { ...head, tree: cleanedHead },
      passed,
      excludes,
      project: setup.project,
      setupCommands: setup.commands,
      ...dependencies,
      hosts: sender.allowHosts,
      maxMb,
    };
    const topIgnored = ['.env', join(setup.project, '.env')].filter((path) => fileAt(root, path) && !isPassed(path));
    return {
      parcel,
      source: tree,
      withheld: [...new Set([...secretsIn(notable).keys(), ...secretsIn(committed).keys(), ...topIgnored])],
    };
  }

  async #head(branch: string | undefined): Promise<Parcel['head']> {
    const { git } = this.#checkout;
    if (branch) return { branch, tree: await git.text(['rev-parse', `refs/heads/${branch}^{tree}`]) };
    const [head, tree] = await together(headOf(git), committedTree(git));
    return { branch: /^refs\/heads\/(.+)/.exec(head)?.[1] ?? 'main', tree };
  }

  /** From the last tree's, since a listing of all files costs more than most commands. */
  #notableIn(tree: string, { key, isSecret }: Secrecy): Promise<Notable> {
    const { git } = this.#checkout;
    return this.#notable.get(tree + key, async () => {
      const { tree: base, files: known } =
        this.#latest?.key === key ? this.#latest : { tree, files: await filesOf(git, tree) };
      const files = new Map(known);
      for (const { path, after } of await differences(git, { base, tree }))
        if (after) files.set(path, after);
        else files.delete(path);
      const notable = new Map([...files].filter(([path]) => isSecret(path) || bearsOnInstall(path)));
      this.#latest = { key, tree, files: notable };
      return notable;
    });
  }

  async #without(files: Notable, tree: string): Promise<string> {
    if (files.size === 0) return tree;
    const removals = Array.from(files, ([path, before]) => ({ path, before }));
    return this.#cleaned.get([tree, ...files.keys()].join('\0'), () =>
      editTree(this.#checkout.git, tree, (indexed) => setEntries(indexed, removals)),
    );
  }

  /** Less those that the tree has its own versions of, which are what a gate must judge. */
  async #ignoredBeside(tree: string, globs: string[]): Promise<string[]> {
    if (globs.length === 0) return [];
    const { git } = this.#checkout;
    const search = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--'];
    const found = await git.fields([...search, ...globs.map((glob) => `:(glob)${glob}`)]);
    const own = found.length > 0 ? await filesOf(git, tree) : undefined;
    return found.filter((path) => !own?.has(path));
  }

  async #with(input: string[], tree: string): Promise<string> {
    if (input.length === 0) return tree;
    const { git } = this.#checkout;
    return editTree(git, tree, (indexed) => indexed.text(['update-index', '--add', '-z', '--stdin'], { input }));
  }

  async #dependencies(
    notable: Notable,
    setup: Setup,
    { env }: Sender,
  ): Promise<Pick<Parcel, 'groundwork' | 'owed' | 'venv'>> {
    const { root, git } = this.#checkout;
    const texts = new Map<string, string>();
    for (const [path, { id }] of notable) {
      if (bearsOnInstall(path))
        texts.set(path, await this.#texts.get(id, () => git.bytes(['cat-file', 'blob', id]).then(String)));
    }
    const before = textsIn(root);
    const after = (path: string): string | undefined => (bearsOnInstall(path) ? texts.get(path) : before(path));
    const manifests = [...texts.keys()].filter(isManifest);
    const isInCheckout = (path: string): boolean => existsSync(join(root, path));
    const { installs, venv } = await groundworkFor({ root, manifests, after, isInCheckout, env });
    if (setup.commands.length > 0) return { groundwork: [], owed: [], venv };
    const changed = manifests.filter((path) => before(path) !== after(path));
    const owed = [...setup.owed, ...(await installsIn(root, { changed, before, after }))];
    const groundwork = installs.filter(
      (one) => !owed.some(({ folder, command }) => folder === one.folder && command === one.command),
    );
    return { groundwork, owed, venv };
  }

  async #excludes({ env }: Sender): Promise<string> {
    const { git, commonDir } = this.#checkout;
    this.#excludesFile ??= git.text(['config', '--type=path', 'core.excludesFile'], { mayAnswerNo: true });
    const usual = join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), '.config'), 'git/ignore');
    return [(await this.#excludesFile) || usual, join(commonDir, 'info/exclude')].map(readIfPresent).join('\n');
  }
}
