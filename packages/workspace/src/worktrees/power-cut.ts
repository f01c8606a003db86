import { uptime } from 'node:os';
import { fileAt } from '../disk/entries.ts';
import type { Git } from '../git/git.ts';
import { compare } from '../git/trees.ts';

/**
 * A file that was written shortly before a power cut can be empty afterwards, and that must not land as an edit. Puts
 * back those that the index has, and names them, with the new files among the `written` that are empty.
 */
export async function restoreEmptied(indexed: Git, written: string[]): Promise<string[]> {
  const bootedAt = Date.now() - uptime() * 1000;
  const isEmptySinceBoot = (path: string): boolean => {
    const stats = fileAt(indexed.directory, path);
    return stats?.size === 0n && stats.mtimeMs < bootedAt;
  };
  const suspects = (await compare(indexed, ['diff-files'])).filter(({ path }) => isEmptySinceBoot(path));
  const unknown = written.filter(isEmptySinceBoot);
  if (suspects.length === 0) return unknown;
  const nothing = await indexed.text(['hash-object', '--stdin']);
  const emptied = suspects.flatMap(({ path, before }) => (before?.id === nothing ? [] : path));
  await indexed.text(['checkout-index', '--force', '-z', '--stdin'], { input: emptied });
  return [...new Set([...emptied, ...unknown])];
}
