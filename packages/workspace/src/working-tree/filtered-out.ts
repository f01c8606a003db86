import { readFile, writeFile } from 'node:fs/promises';
import { CadreError } from '@cadre/protocol';
import { onDisk } from '../disk/encoding.ts';
import { fileAt } from '../disk/entries.ts';
import type { Git } from '../git/git.ts';
import type { Difference } from '../git/trees.ts';

/** LFS gives back every byte, and its files are large. */
const LOSSLESS = ['unspecified', 'unset', 'lfs'];

async function withCleanFilter(git: Git, changes: readonly Difference[]): Promise<Difference[]> {
  const edits = changes.filter(({ before, after }) => before && after);
  if (edits.length === 0) return [];
  const input = edits.map(({ path }) => path);
  const fields = await git.fields(['check-attr', '-z', '--stdin', 'filter'], { input });
  return edits.filter((_, index) => !LOSSLESS.includes(fields[index * 3 + 2] ?? 'unset'));
}

/**
 * A clean filter may drop content, such as a notebook's outputs, which then exists only in the user's file.
 * Merges that content into the staged files. `scratch` is a path for a temporary file.
 */
export async function keepFilteredOut(
  git: Git,
  staged: string,
  scratch: string,
  changes: readonly Difference[],
): Promise<void> {
  const { directory } = git;
  for (const { path, before } of await withCleanFilter(git, changes)) {
    if (!before || !fileAt(directory, path)?.isFile() || !fileAt(staged, path)?.isFile()) continue;
    const known = await git.bytes(['cat-file', '--filters', `--path=${path}`, before.id]);
    const own = await readFile(onDisk(directory, path));
    if (own.equals(known)) continue;
    await writeFile(scratch, known);
    await git.bytes(['merge-file', `${staged}/${path}`, scratch, `${directory}/${path}`]).catch((cause) => {
      const cure = 'Save a copy, restore the file with git, and try again.';
      throw new CadreError(
        'conflict',
        `Your ${path} holds content that its git filter leaves out, next to the lines being changed. ${cure}`,
        { cause },
      );
    });
  }
}
