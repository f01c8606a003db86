import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { View } from '../commands/command.ts';
import { isAmong, parentsOf } from '../disk/encoding.ts';
import { entryAt, fileAt, obstacleTo } from '../disk/entries.ts';
import { removeTree } from '../disk/removal.ts';
import { hasChanged, statIfReachable, walk } from '../disk/walk.ts';
import type { Git } from '../git/git.ts';
import { copyFolder, mirror } from './copies.ts';
import { leadToStandIns } from './environment.ts';
import { isBulky, isCacheName, isDisposable, isMadeByTools, treatmentOf } from './kinds.ts';
import type { Slot } from './record.ts';
import { repoint } from './relocation.ts';

/** More would not fit on git's command line; the rest are copied again. */
const MOST_KEPT = 1000;

export interface Provision {
  /** The worktree's index, which holds its tree. */
  git: Git;
  /** The files of that tree. */
  own: Pick<ReadonlySet<string>, 'has'>;
  /** What the checkout ignores. */
  ignored: string[];
  /** All that the worktree holds beside its tree. */
  extras: string[];
}

type Treated = Record<'copied' | 'layers' | 'lent', string[]>;

/** Removes all that earlier work left in the worktree, and gives it the checkout's ignored files as they are now. */
export async function renewIgnored(slot: Slot, { git, own, ignored, extras }: Provision): Promise<void> {
  const { record } = slot;
  const wanted = await treat(slot, ignored, own);
  const earlier = new Set(record.copied);
  const kept = wanted.copied.filter((path) => earlier.has(path)).slice(0, MOST_KEPT);
  const staying = new Set([...(record.installed?.outputs ?? []), ...kept]);
  if (extras.some((path) => !staying.has(path))) await sweep(git, ['-x'], [...staying]);

  slot.update({ ...wanted, refreshed: [], isUsed: false });
  await copyIn(slot, wanted.copied, own);
  slot.update({ copiedAt: Date.now() + 1 });
  usableLayers(slot);
}

/**
 * For work that goes on, which must see what the gate has seen: follows the checkout's ignored files, but for the
 * files and folders in which its own commands have changed something. Gives what it copied.
 */
export async function refreshIgnored(slot: Slot, own: Provision['own'], ignored: string[]): Promise<string[]> {
  const { checkout, directory, record, provided } = slot;
  const isNew = (path: string): boolean => !isAmong(path, provided) && !entryAt(directory, path);
  const added = await treat(slot, ignored.filter(isNew), own);
  const followed = new Set(added.copied);
  const copiedAt = copyTimes(slot);
  for (const path of record.copied)
    if (entryAt(directory, path) && !(await hasChanged(directory, path, copiedAt(path) + 1))) followed.add(path);
  const all = (kind: keyof Treated): string[] => [...record[kind], ...added[kind]];
  slot.update({ copied: all('copied'), layers: all('layers'), lent: all('lent') });

  const copied = await copyIn(slot, [...followed], own);
  const now = Date.now() + 1;
  slot.update({
    copied: all('copied').filter((path) => entryAt(directory, path) ?? entryAt(checkout.root, path)),
    refreshed: [...new Map([...record.refreshed, ...[...followed].map((path) => [path, now] as const)])],
  });
  return copied;
}

/** How the worktree is to get each. A large folder of which it has a copy stays one. */
async function treat({ checkout, record }: Slot, ignored: string[], own: Provision['own']): Promise<Treated> {
  const earlier = new Set(record.copied);
  const treated: Treated = { copied: [], layers: [], lent: [] };
  for (const path of ignored.filter((each) => !own.has(each) && !parentsOf(each).some((parent) => own.has(parent)))) {
    const treatment = await treatmentOf(checkout.root, path);
    if (treatment) treated[treatment === 'layers' && earlier.has(path) ? 'copied' : treatment].push(path);
  }
  return treated;
}

/** Gives the files that it had to copy. */
async function copyIn(slot: Slot, paths: string[], own: Provision['own']): Promise<string[]> {
  const { checkout, directory, record } = slot;
  const [installed, copiedAt] = [new Set(record.installed?.outputs), copyTimes(slot)];
  const copied: string[] = [];
  for (const path of paths) {
    const job = { from: checkout.root, to: directory, since: copiedAt(path), own };
    if (!isAmong(path, installed) && !obstacleTo(directory, path)) await mirror(job, path, copied);
  }
  leadToStandIns(slot, paths);
  if (record.isRelocated) await repoint(slot, copied);
  return copied;
}

/** Tells when the copy at a path was last known to be true. */
export function copyTimes({ record }: Slot): (path: string) => number {
  const refreshed = new Map(record.refreshed);
  return (path) => Math.max(record.copiedAt, ...[path, ...parentsOf(path)].map((each) => refreshed.get(each) ?? 0));
}

/** Removes what is not in the worktree's tree, but for the `kept` paths. */
export async function sweep(git: Git, flags: string[], kept: string[]): Promise<void> {
  const exclusions = kept.slice(0, 2 * MOST_KEPT).map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  await git.text(['clean', '-ffdq', ...flags, ...exclusions]);
}

/** The layers that can be mounted now, each with its folder in the worktree. No link may lead that folder elsewhere. */
function usableLayers({ checkout, directory, record }: Slot): string[] {
  return record.layers.filter((path) => {
    const isFree = !obstacleTo(directory, path) && entryAt(directory, path)?.isDirectory() !== false;
    if (isFree) mkdirSync(join(directory, path), { recursive: true });
    return isFree && entryAt(checkout.root, path)?.isDirectory();
  });
}

export function viewOf(slot: Slot): View {
  const { checkout, directory, record } = slot;
  const lent = record.lent.filter((path) => fileAt(checkout.root, path)?.isFile() && !obstacleTo(directory, path));
  return { at: checkout.root, layers: usableLayers(slot), lent };
}

/** The kernel copies up no file whose owner or group is another than the sandbox's own. */
export function canBeLayered({ checkout, record }: Slot): boolean {
  const isOwn = (path: string): boolean => {
    const { uid, gid } = statIfReachable(join(checkout.root, path)) ?? {
      uid: process.getuid?.(),
      gid: process.getgid?.(),
    };
    return uid === process.getuid?.() && gid === process.getgid?.();
  };
  return checkout.ownFolders.size === 0 && record.layers.every(isOwn);
}

/**
 * For commands that run at the worktree's own path: turns its layers into copies. `flatten` copies a layer as
 * sandboxed commands have seen it, once any has run.
 */
export async function copyLayers(slot: Slot, flatten?: (path: string, to: string) => Promise<void>): Promise<void> {
  const { checkout, directory, state } = slot;
  const [incoming, outgoing] = [join(state, 'incoming'), join(state, 'outgoing')];
  for (const path of usableLayers(slot)) {
    if (await isBulky(checkout.root, path)) continue;
    await removeTree(incoming, outgoing);
    mkdirSync(incoming);
    if (flatten) await flatten(path, incoming);
    else for (const top of [checkout.root, directory]) await copyFolder(join(top, path), incoming);
    renameSync(join(directory, path), outgoing);
    renameSync(incoming, join(directory, path));
    await repoint(slot, [path]);
    const { copied, layers } = slot.record;
    slot.update({ copied: [...copied, path], layers: layers.filter((each) => each !== path) });
    if (!slot.record.isUsed) slot.update({ copiedAt: Date.now() + 1 });
  }
  await copyIncluded(slot);
}

/** What `.worktreeinclude` names is copied however large it is. */
async function copyIncluded({ checkout, directory, record }: Slot): Promise<void> {
  const leftOut = [...record.layers, ...record.lent].map((path) => `:(literal)${path}`);
  if (leftOut.length === 0) return;
  const search = [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-per-directory=.worktreeinclude',
    '--',
    ...leftOut,
  ];
  const job = { from: checkout.root, to: directory, since: 0, own: new Set<string>() };
  for (const path of await checkout.git.fields(search)) {
    if (!obstacleTo(directory, path) && !fileAt(directory, path)?.size) await mirror(job, path);
  }
}

/** Whether commands have changed or deleted a copy of an ignored file that no tool makes again, such as a database. */
export async function hasSpoiltCopies(slot: Slot): Promise<boolean> {
  const { checkout, directory, record } = slot;
  const { root } = checkout;
  const precious = record.copied.filter((path) => !isDisposable(root, path) && !isMadeByTools(root, path));
  for await (const [path, original] of walk(root, precious, isCacheName)) {
    const copy = statIfReachable(join(directory, path));
    const isAsItWas = copy && Math.abs(copy.mtimeMs - original.mtimeMs) < 1;
    if (original.isFile() && !path.endsWith('.log') && !isAsItWas) return true;
  }
  return false;
}

export function deletedCopies({ checkout, directory, record }: Slot, written: string[]): string[] {
  const isMissed = (path: string): boolean =>
    !entryAt(directory, path) && fileAt(checkout.root, path) !== undefined && !isDisposable(checkout.root, path);
  return record.isUsed ? record.copied.filter((path) => !written.includes(path) && isMissed(path)) : [];
}
