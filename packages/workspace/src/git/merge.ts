import { CadreError, type Work } from '@cadre/protocol';
import { fingerprint, labelled, unresolved, withoutLabel } from './conflicts.ts';
import { gitFields } from './plumbing/git.ts';
import { commit } from './plumbing/trees.ts';

/** Brings `work` onto `onto`. Conflicts that its writer left unresolved stay conflicts. */
export async function rebase(root: string, work: Work, onto: string): Promise<Work> {
  const [left, merged] = await Promise.all([unresolved(root, work), merge(root, work, onto)]);
  const conflicts = { ...left, ...merged.conflicts };
  return { base: onto, tree: merged.tree, ...(Object.keys(conflicts).length > 0 && { conflicts }) };
}

/** The conflicted files by the names that the user knows. */
export function conflictedFiles(work: Work): string[] {
  return [...new Set(Object.keys(work.conflicts ?? {}).map(withoutLabel))];
}

async function merge(root: string, work: Work, onto: string): Promise<Omit<Work, 'base'>> {
  if (work.base === onto || work.tree === onto) return { tree: work.tree };
  if (work.base === work.tree) return { tree: onto };
  // Before 2.40, merge-tree finds the base only as the common parent of two commits.
  const base = await commit(root, work.base, undefined, 'Base');
  const [ours, theirs] = await Promise.all([
    commit(root, onto, base, 'Checkout'),
    commit(root, work.tree, base, 'Work'),
  ]);
  const args = [
    'merge-tree',
    '--write-tree',
    '-z',
    '--name-only',
    labelled('checkout', ours),
    labelled('work', theirs),
  ];
  const [tree, ...report] = await gitFields(root, args, { mayAnswerNo: true });
  if (!tree) throw new CadreError('workspace-error', `git merge-tree failed in ${root}. Check it with git fsck.`);
  if (report.length === 0) return { tree };
  return { tree, conflicts: await fingerprint(root, tree, involvedPaths(report)) };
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
