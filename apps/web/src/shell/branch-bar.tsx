import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { Signals } from '../branches/signals.tsx';
import { BranchLink } from '../target/branch-link.tsx';

/** Under a conversation's header: the branch that its work lands on, and how that stands. */
export function BranchBar({ cwd, name }: { cwd: string; name: string }): ReactNode {
  const branch = useApi('GET /branches', { query: { cwd } }).data?.branches.find((each) => each.name === name);
  return (
    <section
      aria-label="Branch"
      className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b bg-panel px-4 py-1.5"
    >
      <BranchLink cwd={cwd} name={name} />
      {branch?.pullRequest && (
        <Link href={`/branches/${branch.id}`} className="text-xs font-medium text-accent hover:underline">
          Pull request #{branch.pullRequest.number}
        </Link>
      )}
      {branch && <Signals branch={branch} />}
    </section>
  );
}
