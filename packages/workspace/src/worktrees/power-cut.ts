import { uptime } from 'node:os';
import { fileAt, statOf } from '../disk/entries.ts';
import { together } from '../disk/together.ts';
import type { Git } from '../git/git.ts';

/**
 * A file that was made shortly before a power cut can be empty afterwards, and that must not land as an edit. Puts back
 * those that nothing has touched since the worktree got `index`. Names the others, which the writer may have meant.
 */
export async function mendAfterRestart(indexed: Git, index: string, written: string[]): Promise<string[]> {
  const bootedAt = Date.now() - uptime() * 1000;
  const filledAt = statOf(index)?.ctimeNs ?? 0n;
  const isEmptySinceBoot = (path: string): boolean => {
    const stats = fileAt(indexed.directory, path);
    return stats?.size === 0n && stats.mtimeMs < bootedAt;
  };
  const [modified, added] = await together(
    indexed.fields(['ls-files', '-z', '--modified']),
    indexed.fields(['ls-files', '-z', '--others', '--exclude-standard']),
  );
  const emptied = modified.filter(isEmptySinceBoot);
  const untouched = new Set(emptied.filter((path) => (fileAt(indexed.directory, path)?.ctimeNs ?? 0n) < filledAt));
  if (untouched.size > 0) await indexed.text(['checkout-index', '--force', '-z', '--stdin'], { input: [...untouched] });
  return [...new Set([...emptied, ...added, ...written])].filter(isEmptySinceBoot);
}
