import { basename } from 'node:path';
import type { Work } from '@cadre/protocol';
import { type Fingerprint, printsOf, unresolved, withoutLabel } from './conflicts.ts';
import type { Git } from './git.ts';
import { type Difference, type Entry, filesOf, withEntries } from './trees.ts';

const SUFFIX = '~conflict';

/**
 * Where no marker can go, git keeps one side and drops the other. So each such file of `merged` gets a companion, which
 * holds the version of `work` or a note. It keeps that side from being lost, and deleting it accepts the file as it is.
 */
export async function withCompanions(git: Git, work: Work, merged: Work): Promise<Work> {
  const bare = [...printsOf(merged)].filter(([, print]) => print.isBare && !print.companions && !hasStandIn(print));
  if (bare.length === 0) return merged;
  const [own, files] = await Promise.all([filesOf(git, work.tree), filesOf(git, merged.tree)]);
  const added = new Map<string, Difference>();
  for (const [path] of bare.filter(([each]) => files.has(each))) {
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
