import type { Work } from '@cadre/protocol';
import type { Git } from './git.ts';
import type { Difference } from './trees.ts';
import { changedFiles, committedTree, differences } from './trees.ts';

/**
 * The files that the work puts back to HEAD, or deletes though HEAD lacks them. One is left out if `earlier` work,
 * oldest first, is all that made it differ from HEAD.
 */
export async function thrownAway(git: Git, work: Work, earlier: (path: string) => Work[]): Promise<string[]> {
  const changes = (await differences(git, work)).filter(({ before }) => before);
  if (changes.length === 0) return [];
  const committed = await committedTree(git);
  const [uncommitted, left] = await Promise.all(
    [work.base, work.tree].map(async (tree) => new Set(await changedFiles(git, { base: committed, tree }))),
  );
  // A file that is moved loses nothing.
  const arrivals = new Set((await differences(git, work)).map(({ before, after }) => !before && after?.id));
  const lost: string[] = [];
  for (const { path, before, after } of changes) {
    const isLost = uncommitted?.has(path) && (!after || !left?.has(path)) && !arrivals.has(before?.id);
    if (isLost && !(await isOwn(git, earlier(path), { path, before, after }))) lost.push(path);
  }
  return lost;
}

/** Whether the earlier work leads, with nobody else's edit in between, from what is left to what is thrown away. */
async function isOwn(git: Git, earlier: Work[], { path, before, after }: Difference): Promise<boolean> {
  const steps = await Promise.all(
    earlier.map(async (work) => (await differences(git, work)).find((change) => change.path === path)),
  );
  const ends = [after, ...steps.flatMap((step) => [step?.before, step?.after]), before].map((entry) => entry?.id);
  return steps.length > 0 && ends.every((id, at) => at % 2 === 1 || id === ends[at + 1]);
}
