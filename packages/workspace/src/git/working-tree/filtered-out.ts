import { readFile, writeFile } from 'node:fs/promises';
import { CadreError } from '@cadre/protocol';
import { fileAt } from '../plumbing/disk.ts';
import { gitBytes, gitFields } from '../plumbing/git.ts';
import { onDisk } from '../plumbing/names.ts';
import type { Difference } from '../plumbing/trees.ts';

/** LFS gives back every byte, and its files are large. */
const LOSSLESS = ['unspecified', 'unset', 'lfs'];

async function withCleanFilter(directory: string, changes: readonly Difference[]): Promise<Difference[]> {
  const edits = changes.filter(({ before, after }) => before && after);
  if (edits.length === 0) return [];
  const input = edits.map(({ path }) => path);
  const fields = await gitFields(directory, ['check-attr', '-z', '--stdin', 'filter'], { input });
  return edits.filter((_, index) => !LOSSLESS.includes(fields[index * 3 + 2] ?? 'unset'));
}

/**
 * A clean filter may drop content, such as a notebook's outputs, which then exists only in the user's file.
 * Merges that content into the staged files. `scratch` is a path for a temporary file.
 */
export async function keepFilteredOut(
  directory: string,
  staged: string,
  scratch: string,
  changes: readonly Difference[],
): Promise<void> {
  for (const { path, before } of await withCleanFilter(directory, changes)) {
    if (!before || !fileAt(directory, path)?.isFile() || !fileAt(staged, path)?.isFile()) continue;
    const known = await gitBytes(directory, ['cat-file', '--filters', `--path=${path}`, before.id]);
    const own = await readFile(onDisk(directory, path));
    if (own.equals(known)) continue;
    await writeFile(scratch, known);
    await gitBytes(directory, ['merge-file', `${staged}/${path}`, scratch, `${directory}/${path}`]).catch((cause) => {
      const cure = 'Save a copy, restore the file with git, and try again.';
      throw new CadreError(
        'conflict',
        `Your ${path} holds content that its git filter leaves out, next to the lines being changed. ${cure}`,
        { cause },
      );
    });
  }
}
