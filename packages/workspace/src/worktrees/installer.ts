import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { CheckResult, CommandConfig } from '@cadre/protocol';
import { isFailure, type Runner, runCheck, withRegistries } from '../commands/checks.ts';
import type { Denied, Place } from '../commands/command.ts';
import { installsFor, MANIFEST } from '../dependencies/installs.ts';
import type { Install, Manifests } from '../dependencies/manifests.ts';
import { isAmong } from '../disk/encoding.ts';
import { entryAt, fileAt, remove, stampOf } from '../disk/entries.ts';
import { readIfPresent } from '../disk/system.ts';
import { hasChanged, walk } from '../disk/walk.ts';
import { listIgnored } from '../git/ignored.ts';
import { type Difference, differences, reversed, withEntries } from '../git/trees.ts';
import type { WorkingTree } from '../working-tree/working-tree.ts';
import { isCacheName } from './kinds.ts';
import { linkNeighbours } from './neighbours.ts';
import type { Slot } from './record.ts';
import { pythonFolder } from './relocation.ts';

export interface Setup extends Runner {
  /** With none, a changed manifest is installed by the tool that its lockfile implies. */
  commands: CommandConfig[];
  /** The project's folder relative to the repository's root; empty for the root. */
  project: string;
  /** The installs that landed work calls for, and that have yet to run in the checkout. */
  owed: Install[];
  /** On a worker, whose checkout is empty: what provides the dependencies that the user's has. `owed` is then all the rest. */
  groundwork?: Install[];
  /** Workers get none of what may not be read. */
  denied?: Denied;
}

export interface Readiness {
  /** The commands that ran, if the last of them failed. */
  failure?: CheckResult[];
  /** The checks will fetch more, since their tool does so only when it needs it. */
  fetchesLate: boolean;
}

const INSTALL_TIMEOUT_MS = 600_000;

const LOCKFILE = /[.-]lock(b|file|\.json|\.ya?ml)?$|(^|\/)(go\.sum|pylock\.toml|npm-shrinkwrap\.json)$/;

export const BEARS_ON_INSTALL = new RegExp(`${MANIFEST.source}|${LOCKFILE.source}`);

export function bearsOnInstall(path: string): boolean {
  return BEARS_ON_INSTALL.test(`/${path}`);
}

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(path);
}

/** Keeps a worktree's dependencies in step with its manifests, and what that does out of the work. */
export class Installer {
  readonly #slot: Slot;
  readonly #files: WorkingTree;
  readonly #place: Place;
  /** An install that failed is not tried again until something about it has changed. */
  #failed: string | undefined;

  constructor(slot: Slot, files: WorkingTree, place: Place) {
    this.#slot = slot;
    this.#files = files;
    this.#place = place;
  }

  /**
   * `manifests` are the paths that may be ones. A writer names the files that it has `written`, and keeps the lockfile
   * that an implied install makes or changes; the tree that the gate speaks for stays as it is.
   */
  async provide(setup: Setup, manifests: string[], written?: string[]): Promise<Readiness> {
    if (this.#slot.record.isRelocated)
      linkNeighbours(
        this.#slot,
        manifests.filter((path) => !isLockfile(path)),
      );
    const { groundwork, owed } = setup;
    const installs =
      setup.commands.length > 0 ? [] : [...owed, ...(groundwork ? [] : await this.#installsFor(manifests))];
    const all = [...(groundwork ?? []), ...installs];
    const steps = [
      ...setup.commands.map((config) => ({ config, folder: setup.project })),
      ...all.map(({ command, folder }) => ({ config: lineToRun(command), folder })),
    ];
    const fetchesLate = all.some((install) => install.fetchesLate);
    if (steps.length === 0) return { fetchesLate };
    const commands = JSON.stringify(steps);
    const { installed, isUsed } = this.#slot.record;
    const inputs = this.#digestOf(manifests);
    const isDone = installed?.commands === commands && installed.manifests === inputs;
    if (isDone || this.#failed === commands + inputs) return { fetchesLate };

    const began = Date.now();
    this.#slot.update({
      installed: { outputs: installed?.outputs ?? [], before: await this.#files.snapshot(written) },
    });
    const checks: CheckResult[] = [];
    // One in a new folder, such as a `node_modules` that git does not ignore, is not the project's.
    const isProjectsLockfile = ({ path, before }: Difference): boolean =>
      isLockfile(path) && installs.some(({ folder }) => before !== undefined || join(folder, basename(path)) === path);
    let setAside: Difference[];
    try {
      for (const { config, folder } of steps) {
        if (!checks.some(isFailure)) checks.push(await runCheck(config, withRegistries(setup), this.#place, folder));
      }
    } finally {
      setAside = await this.takeBack(written, written && !checks.some(isFailure) ? isProjectsLockfile : undefined);
    }
    if (checks.some(isFailure)) {
      this.#failed = commands + inputs;
      return { failure: checks, fetchesLate };
    }
    const outputs = [
      ...new Set([...(this.#slot.record.installed?.outputs ?? []), ...(await this.#changedSince(began))]),
    ];
    // A writer who inherited a lockfile as an output could never land it.
    const isPure =
      !isUsed && !setAside.some(isProjectsLockfile) && !written?.some((path) => isAmong(path, new Set(outputs)));
    const fingerprint = isPure ? await this.#fingerprintOf(outputs) : undefined;
    this.#slot.update({ installed: { commands, manifests: this.#digestOf(manifests), outputs, fingerprint } });
    return { fetchesLate };
  }

  /** Puts back the files that an install changed, and sets aside those that it made, which it gives. Also after a crash during one. */
  async takeBack(written?: string[], isKept?: (change: Difference) => boolean): Promise<Difference[]> {
    const { before, outputs = [] } = this.#slot.record.installed ?? {};
    if (!before) return [];
    const { git } = this.#slot.checkout;
    const now = await this.#files.snapshot(written);
    const changes = (await differences(git, { base: before, tree: now })).filter((change) => !isKept?.(change));
    const [edits, made] = [changes.filter((change) => change.before), changes.filter((change) => !change.before)];
    await this.#files.restore({ base: now, tree: await withEntries(git, now, reversed(edits)) });
    this.#slot.update({ installed: { outputs: [...outputs, ...made.map(({ path }) => path)] } });
    return made;
  }

  /** Before other work gets the worktree: what was installed stays only if that work would install the very same. */
  async handOver(manifests: string[]): Promise<void> {
    const { installed } = this.#slot.record;
    this.#failed = undefined;
    const isSame = installed?.fingerprint && installed.manifests === this.#digestOf(manifests);
    if (isSame && installed.fingerprint === (await this.#fingerprintOf(installed.outputs))) return;
    if (installed) this.#slot.update({ installed: undefined });
    await remove(pythonFolder(this.#slot.state));
  }

  #installsFor(manifests: string[]): Promise<Install[]> {
    const { checkout, directory } = this.#slot;
    const [before, after] = [textsIn(checkout.root), textsIn(directory)];
    const changed = manifests.filter((path) => before(path) !== after(path));
    return installsIn(checkout.root, { changed, before, after });
  }

  #digestOf(manifests: string[]): string {
    const read = textsIn(this.#slot.directory);
    const outputs = new Set(this.#slot.record.installed?.outputs);
    const texts = manifests.toSorted().flatMap((path) => (outputs.has(path) || !read(path) ? [] : [path, read(path)]));
    return createHash('sha1').update(texts.join('\0')).digest('hex');
  }

  /** The ignored files and folders in which something has changed. */
  async #changedSince(time: number): Promise<string[]> {
    const changed: string[] = [];
    for (const path of await listIgnored(this.#files.index.git))
      if (await hasChanged(this.#slot.directory, path, time)) changed.push(path);
    return changed;
  }

  /** Tests write caches into `node_modules` and the like, which is no change of what is installed. */
  async #fingerprintOf(outputs: string[]): Promise<string> {
    const { checkout, directory, state } = this.#slot;
    const hash = createHash('sha1');
    for (const path of outputs) hash.update(stampOf(entryAt(checkout.root, path)));
    for (const entries of [walk(directory, outputs, isCacheName), walk(pythonFolder(state), ['.'], isCacheName)]) {
      for await (const [path, stats] of entries)
        if (!stats.isDirectory()) hash.update(`${path} ${stats.ctimeMs} ${stats.size}\0`);
    }
    return hash.digest('hex');
  }
}

function lineToRun(command: string): CommandConfig {
  return { name: command, command, timeoutMs: INSTALL_TIMEOUT_MS, retries: 0, sandbox: true };
}

/** Reads a folder's files, but nothing through a link that an agent may have made. */
export function textsIn(directory: string): (path: string) => string | undefined {
  return (path) => (fileAt(directory, path)?.isFile() ? readIfPresent(join(directory, path)) : undefined);
}

export function installsIn(root: string, manifests: Omit<Manifests, 'isInCheckout'>): Promise<Install[]> {
  return installsFor({ ...manifests, isInCheckout: (path) => existsSync(join(root, path)) });
}
