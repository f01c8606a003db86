import { CadreError, type Work } from '@cadre/protocol';
import { together } from '../disk/together.ts';
import { withCompanions } from './companions.ts';
import { fingerprint, labelled, printsOf, unresolved, withoutLabel } from './conflicts.ts';
import type { Objects } from './objects.ts';

/** Brings `work` onto `onto`. Conflicts that its writer left unresolved stay conflicts. */
export async function rebase(objects: Objects, work: Work, onto: string): Promise<Work> {
  const [left, merged] = await Promise.all([unresolved(objects.git, work), merge(objects, work, onto)]);
  const conflicts = { ...left, ...merged.conflicts };
  return { base: onto, tree: merged.tree, ...(Object.keys(conflicts).length > 0 && { conflicts }) };
}

/** The same, for a writer who is to resolve the conflicts. */
export async function rebaseForWriter(objects: Objects, work: Work, onto: string): Promise<Work> {
  return withCompanions(objects.git, work, await rebase(objects, work, onto));
}

/** The conflicted files by the names that the user knows. */
export function conflictedFiles(work: Work): string[] {
  return [...new Set(Object.keys(work.conflicts ?? {}).map(withoutLabel))];
}

/** Those of them that have no markers. */
export function unmarkedFiles(work: Work): string[] {
  return [...new Set([...printsOf(work)].flatMap(([path, { isBare }]) => (isBare ? withoutLabel(path) : [])))];
}

async function merge(objects: Objects, work: Work, onto: string): Promise<Omit<Work, 'base'>> {
  if (work.base === onto || work.tree === onto) return { tree: work.tree };
  if (work.base === work.tree) return { tree: onto };
  const { git } = objects;
  // Before 2.40, merge-tree finds the base only as the common parent of two commits.
  const base = objects.scratchCommit(work.base);
  const [ours, theirs] = [objects.scratchCommit(onto, base), objects.scratchCommit(work.tree, base)];
  const args = [
    'merge-tree',
    '--write-tree',
    '-z',
    '--name-only',
    labelled('checkout', ours),
    labelled('work', theirs),
  ];
  const [[tree, ...report]] = await together(
    git.fields(args, { mayAnswerNo: true }),
    // merge-tree takes a missing tree for an empty one, and would delete every file.
    git.text(['rev-parse', ...[work.base, onto, work.tree].map((id) => `${id}^{tree}`), '--']),
  );
  if (!tree)
    throw new CadreError('workspace-error', `git merge-tree failed in ${git.directory}. Check it with git fsck.`);
  if (report.length === 0) return { tree };
  return { tree, conflicts: await fingerprint(git, { base: onto, tree }, involvedPaths(report)) };
}

/** The report lists the conflicted files, an empty field, then messages: a count, that many paths, a type, a text. */
function involvedPaths(report: string[]): Map<string, string[]> {
  const gap = report.indexOf('');
  const involved = new Map(report.slice(0, gap).map((path) => [path, [path]]));
  for (let at = gap + 1; at < report.length; at += Number(report[at]) + 3) {
    const paths = report.slice(at + 1, at + 1 + Number(report[at]));
    for (const path of paths) involved.get(path)?.push(...paths);
  }
  return involved;
}
