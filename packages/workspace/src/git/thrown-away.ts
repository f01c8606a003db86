import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { parentsOf } from '../disk/encoding.ts';
import { findGitDir } from './checkout.ts';
import type { Git } from './git.ts';
import type { Difference } from './trees.ts';
import { changedFiles, committedTree, differences, type Entry, filesOf, headCommit } from './trees.ts';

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
  const nested = new Map<string, Map<string, Entry>>();
  const lost: string[] = [];
  for (const { path, before, after } of changes) {
    // HEAD holds only a link to a submodule, which has a HEAD of its own.
    const top = parentsOf(path)
      .filter((folder) => findGitDir(join(git.directory, folder)))
      .sort()
      .at(-1);
    if (top && !nested.has(top)) nested.set(top, await committedFiles(git.nested(top)));
    const id = top && nested.get(top)?.get(path.slice(top.length + 1))?.id;
    const [wasEdited, isEdited] = top
      ? [before?.id !== id, after?.id !== id]
      : [uncommitted?.has(path), left?.has(path)];
    const isLost = wasEdited && (!after || !isEdited) && !arrivals.has(before?.id);
    if (isLost && !(await isOwn(git, earlier(path), { path, before, after }))) lost.push(path);
  }
  return lost;
}

async function committedFiles(git: Git): Promise<Map<string, Entry>> {
  const head = await headCommit(git);
  return head ? filesOf(git, head.tree) : new Map();
}

/** Whether the earlier work leads, with nobody else's edit in between, from what is left to what is thrown away. */
async function isOwn(git: Git, earlier: Work[], { path, before, after }: Difference): Promise<boolean> {
  const steps = await Promise.all(
    earlier.map(async (work) => (await differences(git, work)).find((change) => change.path === path)),
  );
  const ends = [after, ...steps.flatMap((step) => [step?.before, step?.after]), before].map((entry) => entry?.id);
  return steps.length > 0 && ends.every((id, at) => at % 2 === 1 || id === ends[at + 1]);
}
