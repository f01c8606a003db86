import { basename } from 'node:path';
import type { Work } from '@cadre/protocol';
import { isProtected } from '../disk/names.ts';
import { type Fingerprint, fingerprint, printsOf, unresolved, withoutLabel } from './conflicts.ts';
import type { Git } from './git.ts';
import { type Difference, differences, type Entry, filesOf, renames, withEntries } from './trees.ts';

const SUFFIX = '~conflict';

/**
 * Where no marker can go, git keeps one side and drops the other. So each such file of `merged` gets a companion, which
 * holds the version of `work` or a note. It keeps that side from being lost, and deleting it accepts the file as it is.
 */
export async function withCompanions(git: Git, work: Work, merged: Work): Promise<Work> {
  const bare = [...printsOf(merged)].filter(([, print]) => print.isBare && !print.companions && !hasStandIn(print));
  if (bare.length === 0) return merged;
  const [own, files] = await Promise.all([filesAsMoved(git, work, merged.base), filesOf(git, merged.tree)]);
  const added = new Map<string, Difference>();
  for (const [path] of bare.filter(([each]) => files.has(each) && !isProtected(each))) {
    const dropped = own.get(path)?.id === files.get(path)?.id ? undefined : own.get(path);
    added.set(path, { path: path + SUFFIX, after: dropped ?? (await noteOn(git, path)) });
  }
  const prints = bare.map(([path, print]) => {
    const companions = Object.keys(print.states).flatMap((each) => added.get(each)?.path ?? []);
    return [path, JSON.stringify({ ...print, companions })];
  });
  return {
    base: merged.base,
    tree: await withEntries(git, merged.tree, [...added.values()]),
    conflicts: { ...merged.conflicts, ...Object.fromEntries(prints) },
  };
}

export function companionsOf(work: Pick<Work, 'conflicts'>): string[] {
  return [...new Set([...printsOf(work).values()].flatMap(({ companions = [] }) => companions))];
}

/** Those of the conflicts that its writer has resolved. They are no part of the work. */
export async function spentCompanions(git: Git, work: Work): Promise<string[]> {
  const standing = companionsOf({ conflicts: await unresolved(git, work) });
  return Object.keys(work.conflicts ?? {})
    .map((path) => path + SUFFIX)
    .filter((path) => !standing.includes(path));
}

/** The conflicts of the companions that the work adds. A writer can move one, or apply a patch that has one. */
export async function broughtCompanions(git: Git, work: Work): Promise<Record<string, string>> {
  const added = (await differences(git, work)).filter(({ path, before }) => !before && path.endsWith(SUFFIX));
  if (added.length === 0) return {};
  const files = added.map(({ path }) => path.slice(0, -SUFFIX.length));
  const conflicts = await fingerprint(git, work, new Map(files.map((path) => [path, [path]])));
  return Object.fromEntries(
    [...printsOf({ conflicts })].map(([path, print]) => [
      path,
      JSON.stringify({ ...print, companions: [path + SUFFIX] }),
    ]),
  );
}

/** The work's files, also by the names that `onto` has given them. */
async function filesAsMoved(git: Git, { base, tree }: Work, onto: string): Promise<Map<string, Entry>> {
  const [files, moves] = await Promise.all([filesOf(git, tree), renames(git, { base, tree: onto })]);
  for (const [from, to] of moves) {
    const entry = files.get(from);
    if (entry && !files.has(to)) files.set(to, entry);
  }
  return files;
}

/** Git has kept both sides, one of them under another name. */
function hasStandIn({ states }: Fingerprint): boolean {
  return Object.keys(states).some((path) => path !== withoutLabel(path));
}

async function noteOn(git: Git, path: string): Promise<Entry> {
  const name = basename(path);
  const note = `One side deleted or moved ${name} or its folder, and the other side changed it.
Keep, change or delete ${name}, and then delete this file.\n`;
  return { mode: '100644', id: await git.text(['hash-object', '-w', '--stdin'], { input: Buffer.from(note) }) };
}
