import { basename, join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { parentsOf } from '../disk/encoding.ts';
import { isSensitiveName } from '../disk/names.ts';
import { findGitDir } from './checkout.ts';
import type { Git } from './git.ts';
import { committedTree, type Difference, differences, type Entry, filesOf, headCommit } from './trees.ts';

const LARGEST_COMPARED = 4 << 20;

export interface Circumstances {
  /** The writer's own landed work on a file, oldest first. */
  earlier(path: string): Work[];
  /** A file may have been put back to HEAD and then changed again. */
  mayHaveReverted?: boolean;
}

/**
 * The files whose uncommitted edits the work takes back, or that it deletes with them; of a secret file, any change.
 * One is left out if earlier work
 * is all that made it differ from HEAD.
 */
export async function thrownAway(git: Git, work: Work, { earlier, mayHaveReverted }: Circumstances): Promise<string[]> {
  const changes = (await differences(git, work)).filter(({ before }) => before);
  if (changes.length === 0) return [];
  const committed = await committedTree(git);
  const uncommitted = new Map(
    (await differences(git, { base: committed, tree: work.base })).map((each) => [each.path, each]),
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
    const edit = uncommitted.get(path);
    const original = top ? nested.get(top)?.get(path.slice(top.length + 1)) : edit ? edit.before : before;
    if (isSame(original, before) || arrivals.has(before?.id)) continue;
    const isLost =
      isSensitiveName(basename(path)) ||
      !after ||
      isSame(after, original) ||
      (mayHaveReverted && (await lacksEdit(git, original, before, after)));
    if (isLost && !(await isOwn(git, earlier(path), { path, before, after: after && original }))) lost.push(path);
  }
  return lost;
}

function isSame(one: Entry | undefined, other: Entry | undefined): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

/** Whether `now` has no line that the edit added, and every line that it removed. */
async function lacksEdit(git: Git, ...versions: [original?: Entry, edited?: Entry, now?: Entry]): Promise<boolean> {
  const linesOf = async (entry?: Entry): Promise<Set<string>> => {
    const bytes = entry && (await git.bytes(['cat-file', 'blob', entry.id], { maxBytes: LARGEST_COMPARED }));
    return new Set(bytes?.toString('latin1').match(/\S(.*\S)?/g));
  };
  const [original = new Set<string>(), edited = original, now = original] = await Promise.all(versions.map(linesOf));
  const [added, removed] = [
    [...edited].filter((line) => !original.has(line)),
    [...original].filter((line) => !edited.has(line)),
  ];
  return (
    added.length + removed.length > 0 && !added.some((line) => now.has(line)) && removed.every((line) => now.has(line))
  );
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
