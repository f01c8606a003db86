import type { Pull } from '@cadre/forges';
import type { PullRequest } from '@cadre/protocol';

/** What is known of a pull request once it is at this commit. */
export function standingOf(
  { number, url, state, isDraft, head }: Pull,
  before: PullRequest | null,
  commit = head.commit,
): PullRequest {
  const known = before?.number === number ? before : undefined;
  const { checks = [], hasConflict = false } = known?.head === commit ? known : {};
  return { number, url, state, isDraft, head: commit, checks, hasConflict, review: known?.review ?? 'none' };
}
