import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';

export function BranchName({ name }: { name: string }): ReactNode {
  return (
    <span className="inline-flex max-w-full min-w-0 items-center gap-1 align-middle font-mono text-xs font-normal">
      <GitBranch className="size-3.5" />
      <span className="truncate">{name}</span>
    </span>
  );
}

/** A branch that has been forgotten has no page, and is only named. */
export function BranchLink({ cwd, name }: { cwd: string; name: string }): ReactNode {
  const branch = useApi('GET /branches', { query: { cwd } }).data?.branches.find((each) => each.name === name);
  if (!branch) return <BranchName name={name} />;
  return (
    <Link href={`/branches/${branch.id}`} className="min-w-0 text-accent hover:underline">
      <BranchName name={name} />
    </Link>
  );
}
