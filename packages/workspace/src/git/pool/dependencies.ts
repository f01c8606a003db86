import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type GateResult, messageOf } from '@cadre/protocol';
import { runSetup, type Setup } from '../gate/run-gate.ts';
import { entryAt, fileAt, stampOf } from '../plumbing/disk.ts';
import { git, gitFields } from '../plumbing/git.ts';
import { onDisk } from '../plumbing/names.ts';
import { cloneNodeModules, findNodeModules, foldersAtHead, installState } from './node-modules.ts';
import { isWithin, providedPaths, type SetupRecord, type Site, type WorktreeRecord } from './record.ts';

const LOCKFILES = [
  '*.lock',
  '*.lockb',
  '*.lockfile',
  '*-lock.json',
  '*-lock.yaml',
  'npm-shrinkwrap.json',
  'packages.lock.json',
  'go.sum',
  'requirements*.txt',
];

/** Provides a worktree's dependencies for the length of one claim. */
export class Dependencies {
  readonly #site: Site;
  readonly #folders: string[] | undefined;
  #cloned = false;
  #lockfiles: string[] | undefined;

  /** The worktree's folders are listed here, unless they were while it was filled. */
  constructor(site: Site, folders?: string[]) {
    this.#site = site;
    this.#folders = folders;
  }

  async provide(setup: Setup): Promise<GateResult | undefined> {
    if (setup.commands.length > 0) return this.#setUp(setup);
    try {
      if (!this.#cloned) await this.#clone();
      this.#cloned = true;
      return undefined;
    } catch (error) {
      const output = `node_modules could not be copied into the worktree: ${messageOf(error)}`;
      return { status: 'setup-failed', checks: [{ name: 'node_modules', status: 'failed', output, durationMs: 0 }] };
    }
  }

  async #clone(): Promise<void> {
    const { root, directory, state } = this.#site;
    for (const path of await findNodeModules(root, this.#folders ?? (await foldersAtHead(directory)))) {
      const { clones } = this.#site.record();
      if (clones[path]?.clone) continue;
      const source = installState(join(root, path));
      this.#site.update({ clones: { ...clones, [path]: { source, clone: '' } } });
      await cloneNodeModules(root, directory, path, join(state, 'incoming'));
      this.#site.update({ clones: { ...clones, [path]: { source, clone: installState(join(directory, path)) } } });
    }
  }

  async #setUp(setup: Setup): Promise<GateResult | undefined> {
    const record = this.#site.record();
    if (record.setup?.inputs === (await this.#inputsOf(setup))) return undefined;
    const before = await this.#strays();
    const provided = new Set(providedPaths(record));
    const mixed = !!record.setup?.mixed || before.ignored.some((path) => !isWithin(path, provided));
    this.#site.update({ setup: { outputs: [], byproducts: {}, ...record.setup, inputs: undefined, mixed } });
    const failure = await runSetup(setup, this.#site.directory);
    const after = await this.#strays();
    await this.#restore(after.edited.filter((path) => !before.edited.includes(path)));
    const writers = new Set(before.untracked.filter((path) => !isByproduct(this.#site, record, path)));
    const made = after.untracked.filter((path) => !writers.has(path));
    const done: SetupRecord = {
      inputs: failure ? undefined : await this.#inputsOf(setup),
      outputs: after.ignored.filter((path) => !record.included.includes(path)),
      byproducts: Object.fromEntries(made.map((path) => [path, stampAt(this.#site, path)])),
      mixed,
    };
    this.#site.update({ setup: done });
    return failure;
  }

  /** An installer may rewrite its lockfile. That is not the writer's work, nor the tree that the gate speaks for. */
  async #restore(input: string[]): Promise<void> {
    const { directory, claimedIndex: index } = this.#site;
    if (input.length > 0) await git(directory, ['checkout-index', '--force', '-z', '--stdin'], { index, input });
  }

  async #inputsOf(setup: Setup): Promise<string> {
    const { directory, claimedIndex } = this.#site;
    const args = ['ls-files', '-z', '--', ...LOCKFILES.map((name) => `:(glob)**/${name}`)];
    this.#lockfiles ??= await gitFields(directory, args, { index: claimedIndex });
    const hash = createHash('sha1').update(JSON.stringify([setup.commands, setup.project]));
    for (const path of this.#lockfiles) {
      if (fileAt(directory, path)?.isFile()) hash.update(path).update(readFileSync(onDisk(directory, path)));
    }
    return hash.digest('hex');
  }

  /** What the worktree holds besides the tree that it was claimed with. */
  async #strays(): Promise<Record<'ignored' | 'untracked' | 'edited', string[]>> {
    const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
    const lines = await gitFields(this.#site.directory, args, { index: this.#site.claimedIndex });
    const marked = (mark: RegExp): string[] =>
      lines.filter((line) => mark.test(line)).map((line) => line.slice(3).replace(/\/$/, ''));
    return { ignored: marked(/^!!/), untracked: marked(/^\?\?/), edited: marked(/^.[MDT]/) };
  }
}

/** The dependencies that may stay for the next claim. Another user gets none that the last one changed. */
export function reusable(site: Site, sameUser: boolean): Pick<WorktreeRecord, 'clones' | 'setup'> {
  const record = site.record();
  const clones = Object.entries(record.clones).filter(
    ([path, { source, clone }]) =>
      source === installState(join(site.root, path)) &&
      (sameUser || clone === installState(join(site.directory, path))),
  );
  const { setup } = record;
  const intact =
    setup?.inputs !== undefined &&
    !setup.mixed &&
    setup.outputs.every((path) => entryAt(site.directory, path)) &&
    Object.keys(setup.byproducts).every((path) => isByproduct(site, record, path));
  return { clones: Object.fromEntries(clones), setup: sameUser || intact ? setup : undefined };
}

/** Whether `path` is still just as the setup commands made it. */
export function isByproduct(site: Site, record: WorktreeRecord, path: string): boolean {
  const stamp = record.setup?.byproducts[path];
  return stamp !== undefined && stamp === stampAt(site, path);
}

function stampAt(site: Site, path: string): string {
  return stampOf(entryAt(site.directory, path));
}
