import { readFile, writeFile } from 'node:fs/promises';
import { CadreError, type Work } from '@cadre/protocol';
import { onDisk } from '../disk/encoding.ts';
import { fileAt } from '../disk/entries.ts';
import type { Git } from '../git/git.ts';
import { type Difference, differences, renames } from '../git/trees.ts';

/** LFS gives back every byte, and its files are large. */
const LOSSLESS = ['unspecified', 'unset', 'lfs'];

/** The name of each path's filter, in their order. */
async function filtersOf(git: Git, paths: string[]): Promise<string[]> {
  const fields = await git.fields(['check-attr', '-z', '--stdin', 'filter'], { input: paths });
  return fields.filter((_, at) => at % 3 === 2);
}

async function withCleanFilter(git: Git, changes: readonly Difference[]): Promise<Difference[]> {
  const replaced = changes.filter(({ before }) => before);
  if (replaced.length === 0) return [];
  const paths = replaced.map(({ path }) => path);
  const filters = await filtersOf(git, paths);
  return replaced.filter((_, at) => !LOSSLESS.includes(filters[at] ?? 'unset'));
}

/**
 * A clean filter may drop content, such as a notebook's outputs, which then exists only in the user's file.
 * Merges that content into the staged file that replaces it, or that it moves to. `scratch` is a path for a temporary file.
 */
export async function keepFilteredOut(git: Git, staged: string, scratch: string, work: Work): Promise<void> {
  const { directory } = git;
  const filtered = await withCleanFilter(git, await differences(git, work));
  const moves = filtered.some(({ after }) => !after) ? await renames(git, work) : undefined;
  for (const { path, before, after } of filtered) {
    const successor = after ? path : moves?.get(path);
    if (!before || !successor || !fileAt(directory, path)?.isFile() || !fileAt(staged, successor)?.isFile()) continue;
    const known = await git.bytes(['cat-file', '--filters', `--path=${path}`, before.id]);
    const own = await readFile(onDisk(directory, path));
    if (own.equals(known)) continue;
    if (successor !== path) await requireFilterAt(git, successor, path);
    await writeFile(scratch, known);
    await git.bytes(['merge-file', `${staged}/${successor}`, scratch, `${directory}/${path}`]).catch((cause) => {
      throw inTheWay(path, 'next to the lines being changed', cause);
    });
  }
}

/** Without one, the user's next commit would hold that content. */
async function requireFilterAt(git: Git, successor: string, path: string): Promise<void> {
  const [there, here] = await filtersOf(git, [successor, path]);
  if (there !== here) throw inTheWay(path, `and would move to ${successor}, which lacks that filter`);
}

function inTheWay(path: string, why: string, cause?: unknown): CadreError {
  const cure = 'Save a copy, restore the file with git, and try again.';
  return new CadreError('conflict', `Your ${path} holds content that its git filter leaves out, ${why}. ${cure}`, {
    cause,
  });
}
