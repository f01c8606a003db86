import type { Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { ApprovalCard } from '../approvals/approval-card.tsx';
import { HaltNotice } from '../ui/halt-notice.tsx';
import { isRoot } from '../work/family.ts';
import { FamilyWait } from '../work/family-wait.tsx';
import { haltsIn } from '../work/states.ts';

/** All that keeps the work from moving, each with its way on. */
export function Holdups({ overview }: { overview: Overview }): ReactNode {
  const root = overview.conversations.find(isRoot);
  const approvals = useApi('GET /approvals', {}).data?.approvals.filter(({ rootId }) => rootId === root?.id);
  const halts = haltsIn(overview).filter(
    (halt, _, all) => halt === all.find(({ requestId }) => requestId === halt.requestId),
  );
  return (
    <div className="space-y-3 empty:hidden">
      {halts.map((halt) => (
        <HaltNotice key={halt.requestId} halt={halt} isTitled />
      ))}
      {root && <FamilyWait overview={overview} conversation={root} />}
      {approvals?.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
    </div>
  );
}
