import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, unlessOutOfReach } from '../../disk/system.ts';
import type { Confinement } from '../command.ts';

/** `lower` shows at `at`, and what is written there goes to `upper`. */
export interface Layer {
  at: string;
  lower: string;
  upper: string;
}

/** One command's layers. */
export interface Layering {
  /** The start of a command line that mounts them, and then runs bubblewrap. */
  wayIn: string[];
  /** Bubblewrap's arguments for each, by its path. */
  mounts: Record<string, string[]>;
  /** Once the command has ended. */
  finish?(): void;
}

/** `staging` is an empty folder on the worktree's file system, where the kernel prepares its copies. */
type Mounter = (layers: Layer[], staging: string) => Layering;

/**
 * The best first. Bubblewrap has overlays only from version 0.10 on, and Linux flushes the whole disk when one of them
 * is unmounted. But some systems, such as Ubuntu, give namespaces to no other program.
 */
export const MOUNTERS = { unshare: inOwnNamespace, bubblewrap: byBubblewrap } satisfies Record<string, Mounter>;
export type MounterName = keyof typeof MOUNTERS;

/** The kernel makes these in a volatile overlay's work folder, closed even to their owner. */
const CLOSED_FOLDERS = ['work', 'work/incompat', 'work/incompat/volatile'];

export function layersOf({ workspace, view, leavesNoTrace }: Confinement, caches: Layer[], staging: string): Layer[] {
  if (leavesNoTrace) return [{ at: workspace, lower: workspace, upper: join(staging, 'traces') }];
  if (!view) return [];
  const shown = (path: string): string => join(view.at, path);
  return [
    ...view.layers.map((path) => ({ at: shown(path), lower: shown(path), upper: join(workspace, path) })),
    ...caches,
  ];
}

function byBubblewrap(layers: Layer[], staging: string): Layering {
  const mounts = withWorkFolders(layers, staging).map(({ at, lower, upper, work }): [string, string[]] => [
    at,
    ['--overlay-src', lower, '--overlay', upper, work, at],
  ]);
  return { wayIn: [], mounts: Object.fromEntries(mounts) };
}

/** Each overlay is mounted on its own upper folder, from where bubblewrap takes it. */
function inOwnNamespace(given: Layer[], staging: string): Layering {
  const layers = withWorkFolders(given, staging);
  // Links with plain names spare `mount` the paths, in which it would take a comma or a colon for its own.
  const table = layers.map(({ lower, upper }, at) => {
    symlinkSync(lower, join(staging, `lower-${at}`));
    symlinkSync(upper, join(staging, `upper-${at}`));
    return `overlay upper-${at} overlay lowerdir=lower-${at},upperdir=upper-${at},workdir=work-${at},userxattr,volatile\n`;
  });
  writeFileSync(join(staging, 'fstab'), table.join(''));
  const find = (name: string): string => findProgram(name, '/usr/bin:/bin') ?? name;
  return {
    wayIn: [
      ...[find('unshare'), '--map-root-user', '--mount', '--propagation=slave', `--wd=${staging}`, '--'],
      ...['/bin/sh', '-c', '"$0" --no-mtab --all --fstab fstab && exec "$@"', find('mount')],
    ],
    mounts: Object.fromEntries(layers.map(({ at, upper }) => [at, ['--bind', upper, at]])),
    finish() {
      for (const { work } of layers)
        for (const name of CLOSED_FOLDERS) unlessOutOfReach(() => chmodSync(join(work, name), 0o700));
    },
  };
}

function withWorkFolders(layers: Layer[], staging: string): (Layer & { work: string })[] {
  return layers.map((layer, at) => {
    const work = join(staging, `work-${at}`);
    for (const folder of [layer.upper, work]) mkdirSync(folder, { recursive: true });
    return { ...layer, work };
  });
}
