import type { Change } from '@cadre/protocol';
import type { Repository, Worktree } from '@cadre/workspace';
import { listed } from '../base/text.ts';

/** The note outlasts the worktree: work that is held or sent back goes on in one that has not switched. */
const NOTE = /^It was left on (\S+) \(at ([0-9a-f]+)\), so it also brings/;

export function bringsOtherBranch({ notes }: Pick<Change, 'notes'>): boolean {
  return notes.some((note) => NOTE.test(note));
}

/** Names those of the work's `files` in which the branch that its writer switched to differs from the target. */
export async function otherBranchNotes(
  repository: Repository,
  { gitView }: Worktree,
  { notes, branch }: Change,
  files: string[],
): Promise<string[]> {
  const [, earlierName, earlierCommit = ''] = notes.map((note) => NOTE.exec(note)).find(Boolean) ?? [];
  const name = gitView.switchedTo ?? earlierName;
  if (!name) return [];
  const other = await repository.departure(branch, gitView.switchedTo ? gitView.arrivals : [earlierCommit]);
  const brought = files.filter((path) => other?.files.has(path));
  if (!other || brought.length === 0) return [];
  return [
    `It was left on ${name} (at ${other.commit.slice(0, 12)}), so it also brings what differs there: ${listed(brought)}.`,
  ];
}
