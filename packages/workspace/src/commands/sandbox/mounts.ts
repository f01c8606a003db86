import { mkdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../disk/paths.ts';
import { readIfPresent } from '../../disk/system.ts';
import type { Confinement } from '../command.ts';
import type { Policy } from './policy.ts';

/** When two name one path, the later wins. */
const KINDS = ['private', 'visible', 'writable', 'layer', 'readOnly', 'hidden'] as const;
type Kind = (typeof KINDS)[number];
interface Mount {
  kind: Kind;
  path: string;
}

/** What each kind of mount changes. Over anything else it would do nothing, or open what should stay closed. */
const MOUNTED_OVER: Record<Kind, Kind[]> = {
  private: ['visible', 'writable'],
  visible: ['private', 'hidden'],
  writable: ['private', 'hidden', 'visible', 'readOnly'],
  layer: ['writable'],
  readOnly: ['writable', 'layer'],
  hidden: ['visible', 'writable', 'layer', 'readOnly'],
};

export interface Sources {
  /** Takes the place of /tmp. */
  temp: string;
  /** Takes the place of each hidden file. */
  notice: string;
  /** Bubblewrap's arguments for each copy-on-write folder, by its path. */
  layers: Record<string, string[]>;
}

/** `lower` shows at `at`, and what is written there goes to `upper`. */
export interface Layer {
  at: string;
  lower: string;
  upper: string;
}

/** Bubblewrap's arguments for a read-only view of the machine with the policy laid over it. */
export function mountArguments(policy: Policy, sources: Sources): string[] {
  const mounts: Mount[] = [{ kind: 'visible', path: '/' }];
  for (const mount of wantedMounts(policy, sources)) {
    const beneath = mounts.findLast(({ path }) => isWithin(path, mount.path));
    if (beneath && MOUNTED_OVER[mount.kind].includes(beneath.kind)) mounts.push(mount);
  }
  const args = mounts.map((mount) => argumentsOf(mount, policy, sources));
  // A hidden folder is sealed last, once what shows through it has been mounted.
  const seals = args.flatMap(([option, path = '']) => (option === '--tmpfs' ? ['--remount-ro', path] : []));
  const links = policy.links.flatMap((path) => ['--symlink', readlinkSync(path), path]);
  return [...args.flat(), ...links, '--dev', '/dev', '--proc', '/proc', ...seals];
}

function wantedMounts(policy: Policy, { temp, layers }: Sources): Mount[] {
  const writable = policy.writable.filter((path) => path !== temp);
  // A workspace under /tmp keeps its surroundings, read-only as they would be anywhere else.
  const surroundings = [...policy.visible, ...writable].flatMap((path) => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? []);
  const paths: Record<Kind, string[]> = {
    private: ['/tmp'],
    visible: [...surroundings, ...policy.visible.filter((path) => path !== '/tmp')],
    writable,
    layer: Object.keys(layers),
    readOnly: policy.readOnly,
    hidden: [...policy.hidden, '/run', ...listeningSockets().filter((path) => !isWithin(policy.workspace, path))],
  };
  return KINDS.flatMap((kind) => paths[kind].map((path) => ({ kind, path }))).sort(
    (a, b) => a.path.length - b.path.length,
  );
}

function argumentsOf({ kind, path }: Mount, { sourceOf }: Policy, { temp, notice, layers }: Sources): string[] {
  if (kind === 'private') return ['--bind', temp, path];
  if (kind === 'layer') return layers[path] ?? [];
  if (kind !== 'hidden') return [kind === 'writable' ? '--bind' : '--ro-bind', sourceOf(path), path];
  const stats = statSync(sourceOf(path), { throwIfNoEntry: false });
  if (!stats) return [];
  return stats.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', notice, path];
}

/** `spare` is an empty folder on the worktree's file system, where the kernel prepares its copies. */
export function layersOf(
  { workspace, view, leavesNoTrace }: Confinement,
  caches: Layer[],
  spare: string,
): Sources['layers'] {
  if (leavesNoTrace) return { [workspace]: ['--overlay-src', workspace, '--tmp-overlay', workspace] };
  if (!view) return {};
  const ignored = view.layers.map((path) => ({
    at: join(view.at, path),
    lower: join(view.at, path),
    upper: join(workspace, path),
  }));
  const layers = [...ignored, ...caches].map(({ at, lower, upper }, index): [string, string[]] => {
    const work = join(spare, `layer-${index}`);
    for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
    return [at, ['--overlay-src', lower, '--overlay', upper, work, at]];
  });
  return Object.fromEntries(layers);
}

/** A read-only mount does not stop a connection to a socket, and behind one may be Docker or a key agent. */
function listeningSockets(): string[] {
  const rows = readIfPresent('/proc/net/unix').matchAll(/^(?:\S+ +){7}(\/.+)$/gm);
  const paths = new Set(Array.from(rows, ([, path = '']) => path));
  return [...paths].flatMap((path) => {
    try {
      return realpathSync.native(path);
    } catch {
      // It has been removed, or is closed to this user.
      return [];
    }
  });
}
