import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { shortCommit } from '../changes/change-state.ts';
import type { BranchPage } from './branch-page.ts';

/** Leads to the landing that last brought a branch's work into the checkout, if there is one. */
export function Applied({ branch, commits }: BranchPage): ReactNode {
  const landed = useApi('GET /changes', { query: { cwd: branch.project, status: 'landed' } }).data?.changes;
  const latest = landed?.find((change) => change.branch === null && commits.some(({ id }) => id === change.merges));
  if (!latest?.merges) return null;
  return (
    <Link href={`/changes/${latest.id}`} className="link">
      Applied to your checkout{latest.merges !== commits[0]?.id && ` up to ${shortCommit(latest.merges)}`}
    </Link>
  );
}
