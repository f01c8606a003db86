import { readlinkSync, realpathSync, statSync } from 'node:fs';
import { isWithin } from '../../disk/paths.ts';
import { readIfPresent } from '../../disk/system.ts';
import type { Layering } from './layers.ts';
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
  layers?: Layering;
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
    layer: Object.keys(layers?.mounts ?? {}),
    readOnly: policy.readOnly,
    hidden: [...policy.hidden, '/run', ...listeningSockets().filter((path) => !isWithin(policy.workspace, path))],
  };
  return KINDS.flatMap((kind) => paths[kind].map((path) => ({ kind, path }))).sort(
    (a, b) => a.path.length - b.path.length,
  );
}

function argumentsOf({ kind, path }: Mount, { sourceOf }: Policy, { temp, notice, layers }: Sources): string[] {
  if (kind === 'private') return ['--bind', temp, path];
  if (kind === 'layer') return layers?.mounts[path] ?? [];
  if (kind !== 'hidden') return [kind === 'writable' ? '--bind' : '--ro-bind', sourceOf(path), path];
  const stats = statSync(sourceOf(path), { throwIfNoEntry: false });
  if (!stats) return [];
  return stats.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', notice, path];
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
