import type { Work } from '@cadre/protocol';
import type { Git } from './git.ts';
import { changedFiles, type Entry, filesOf } from './trees.ts';

/** The state in which a merge handed a conflict to its writer. */
export interface Fingerprint {
  /** Each path that takes part in the conflict, with its state. */
  states: Record<string, string>;
  /** How many of the file's own lines only look like markers. */
  quoted: number;
  /** It has no markers. */
  isBare?: boolean;
  /** The files that were put beside those paths. */
  companions?: string[];
}

type Side = 'checkout' | 'work';
const LABEL = '(checkout|work)-0-g[0-9a-f]{40,}';
const OWN_MARKER = `^[<>]{7,} ${LABEL}`;
const ANY_MARKER = /^(?:[<>]{7,}(?: .*)?|={7})\r?$/gm;
/** The state of a path that the work does not change. Its base's version may change, as when the work is pinned. */
const AS_IN_BASE = 'unchanged';
const OPENING_MARKER = '^<{7} ';
const CLOSING_MARKER = '^>{7} ';

/** A name for a commit that git resolves as it would `git describe` output, and prints on its markers. */
export function labelled(side: Side, commit: string): string {
  return `${side}-0-g${commit}`;
}

/** Git moves a file that clashes with a folder to `name~label`. */
export function withoutLabel(path: string): string {
  return path.replace(new RegExp(`~${LABEL}$`), '');
}

/** Fingerprints the conflicts of `merged`. `involved` gives, for each, all the paths that take part in it. */
export async function fingerprint(
  git: Git,
  merged: Work,
  involved: Map<string, string[]>,
): Promise<Record<string, string>> {
  const [files, changed] = await Promise.all([filesOf(git, merged.tree), changedBy(git, merged)]);
  const prints: [string, string][] = [];
  for (const [path, paths] of involved) {
    const markers = await markersIn(git, path, files.get(path));
    const states = Object.fromEntries(
      paths.map((each) => [each, changed.has(each) ? stateOf(files.get(each)) : AS_IN_BASE]),
    );
    const print: Fingerprint = { states, quoted: markers.all - (markers.own / 2) * 3, isBare: markers.own === 0 };
    prints.push([path, JSON.stringify(print)]);
  }
  return Object.fromEntries(prints);
}

/** The conflicts that the writer left as they were or with markers, even under another name, and those it brought. */
export async function unresolved(git: Git, work: Work): Promise<Record<string, string>> {
  const handed = new Map(Object.entries(work.conflicts ?? {}));
  if (handed.size === 0) return {};
  const [prints, changed] = [printsOf(work), await changedBy(git, work)];
  const search = ['diff-tree', '-r', '-z', '--name-only', '--text', `-G${OWN_MARKER}`, work.base, work.tree];
  const [files, marked] = await Promise.all([filesOf(git, work.tree), git.fields(search)]);
  const isUntouched = ({ states, companions = [] }: Fingerprint): boolean =>
    companions.every((path) => files.has(path)) &&
    Object.entries(states).every(([path, was]) =>
      was === AS_IN_BASE ? !changed.has(path) : stateOf(files.get(path)) === was,
    );
  const left: [string, string][] = [];
  for (const path of new Set([...handed.keys(), ...marked])) {
    const print = prints.get(path);
    const markers = await markersIn(git, path, files.get(path));
    if (markers.own > 0 || (print && (isUntouched(print) || markers.all > print.quoted)))
      left.push([path, handed.get(path) ?? '']);
  }
  return Object.fromEntries(left);
}

/** The work, with the files to which it adds conflict markers of any origin among its conflicts. */
export async function withBroughtMarkers(git: Git, work: Work): Promise<Work> {
  const search = ['diff-tree', '-r', '-z', '-M', '--diff-filter=d', '--pickaxe-regex', `-S${OPENING_MARKER}`];
  const fields = work.base === work.tree ? [] : await git.fields([...search, work.base, work.tree]);
  const brought: [string, string][] = [];
  while (fields.length > 0) {
    const [, , before = '', after = '', status = ''] = fields.shift()?.split(' ') ?? [];
    const path = fields.splice(0, status.startsWith('R') ? 2 : 1).at(-1) ?? '';
    const quoted = status === 'A' ? { all: 0, blocks: 0 } : await markersIn(git, path, { id: before });
    const print: Fingerprint = { states: { [path]: '' }, quoted: quoted.all };
    if ((await markersIn(git, path, { id: after })).blocks > quoted.blocks) brought.push([path, JSON.stringify(print)]);
  }
  return brought.length > 0 ? { ...work, conflicts: { ...Object.fromEntries(brought), ...work.conflicts } } : work;
}

/** By path. Markers that were moved to another file have none. */
export function printsOf({ conflicts = {} }: Pick<Work, 'conflicts'>): Map<string, Fingerprint> {
  return new Map(
    Object.entries(conflicts).flatMap(([path, text]) => (text ? [[path, JSON.parse(text) as Fingerprint]] : [])),
  );
}

async function changedBy(git: Git, work: Work): Promise<Set<string>> {
  return new Set(await changedFiles(git, work));
}

function stateOf(entry: Entry | undefined): string {
  return entry ? `${entry.mode} ${entry.id}` : 'absent';
}

/** Reads through the filters, because LFS would hide markers behind a pointer. */
async function markersIn(
  git: Git,
  path: string,
  entry: Pick<Entry, 'id'> | undefined,
): Promise<Record<'own' | 'all' | 'blocks', number>> {
  const text = entry ? (await git.bytes(['cat-file', '--filters', `--path=${path}`, entry.id])).toString('latin1') : '';
  const count = (marker: string | RegExp): number => text.match(new RegExp(marker, 'gm'))?.length ?? 0;
  return {
    own: count(OWN_MARKER),
    all: count(ANY_MARKER),
    blocks: Math.min(count(OPENING_MARKER), count(CLOSING_MARKER)),
  };
}
