import type { Work } from '@cadre/protocol';
import { gitBytes, gitFields } from './plumbing/git.ts';
import { type Entry, filesOf } from './plumbing/trees.ts';

/** The state in which a merge handed a conflict to its writer. */
interface Fingerprint {
  /** Each path that takes part in the conflict, with its state. */
  states: Record<string, string>;
  /** How many of the file's own lines only look like markers. */
  quoted: number;
}

type Side = 'checkout' | 'work';
const LABEL = '(checkout|work)-0-g[0-9a-f]{40,}';
const OWN_MARKER = `^[<>]{7,} ${LABEL}`;
const ANY_MARKER = /^(?:[<>]{7,}(?: .*)?|={7})$/gm;

/** A name for a commit that git resolves as it would `git describe` output, and prints on its markers. */
export function labelled(side: Side, commit: string): string {
  return `${side}-0-g${commit}`;
}

/** Git moves a file that clashes with a folder to `name~label`. */
export function withoutLabel(path: string): string {
  return path.replace(new RegExp(`~${LABEL}$`), '');
}

/** Fingerprints the conflicts of `tree`. `involved` gives, for each, all the paths that take part in it. */
export async function fingerprint(
  root: string,
  tree: string,
  involved: Map<string, string[]>,
): Promise<Record<string, string>> {
  const files = await filesOf(root, tree);
  const prints: [string, string][] = [];
  for (const [path, paths] of involved) {
    const markers = await markersIn(root, path, files.get(path));
    const states = Object.fromEntries(paths.map((each) => [each, stateOf(files.get(each))]));
    const print: Fingerprint = { states, quoted: markers.all - (markers.own / 2) * 3 };
    prints.push([path, JSON.stringify(print)]);
  }
  return Object.fromEntries(prints);
}

/** The conflicts that the writer left as they were or with markers, even under another name. */
export async function unresolved(root: string, work: Work): Promise<Record<string, string>> {
  const handed = new Map(Object.entries(work.conflicts ?? {}));
  if (handed.size === 0) return {};
  const search = ['diff-tree', '-r', '-z', '--name-only', '--text', `-G${OWN_MARKER}`, work.base, work.tree];
  const [files, marked] = await Promise.all([filesOf(root, work.tree), gitFields(root, search)]);
  const left: [string, string][] = [];
  for (const path of new Set([...handed.keys(), ...marked])) {
    const text = handed.get(path);
    const print = text ? (JSON.parse(text) as Fingerprint) : undefined;
    const markers = await markersIn(root, path, files.get(path));
    const untouched = print && Object.entries(print.states).every(([each, was]) => stateOf(files.get(each)) === was);
    if (untouched || markers.own > 0 || (print && markers.all > print.quoted)) left.push([path, text ?? '']);
  }
  return Object.fromEntries(left);
}

function stateOf(entry: Entry | undefined): string {
  return entry ? `${entry.mode} ${entry.id}` : 'absent';
}

/** Reads through the filters, because LFS would hide markers behind a pointer. */
async function markersIn(root: string, path: string, entry: Entry | undefined): Promise<{ own: number; all: number }> {
  if (!entry) return { own: 0, all: 0 };
  const text = (await gitBytes(root, ['cat-file', '--filters', `--path=${path}`, entry.id])).toString('latin1');
  return { own: text.match(new RegExp(OWN_MARKER, 'gm'))?.length ?? 0, all: text.match(ANY_MARKER)?.length ?? 0 };
}
