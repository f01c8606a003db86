import type { BranchSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { dotted, folderName } from '../lib/format.ts';
import { LinkRow, Rows } from '../ui/rows.tsx';
import { TONES } from '../ui/status.tsx';
import { hasEnded, Signals, standingOf } from './signals.tsx';

function BranchRow({ branch }: { branch: BranchSummary }): ReactNode {
  const { id, title, name, project, pullRequest } = branch;
  const [standing, tone, Icon] = standingOf(pullRequest);
  return (
    <LinkRow
      href={`/branches/${id}`}
      icon={<Icon role="img" aria-label={standing} className={TONES[tone].text} />}
      title={title || name}
      detail={dotted(folderName(project), name, pullRequest && `#${pullRequest.number}`)}
    >
      <Signals branch={branch} />
    </LinkRow>
  );
}

/** Those whose pull request has ended come last. */
export function BranchRows({ branches, most }: { branches: BranchSummary[]; most?: number }): ReactNode {
  const sorted = branches.toSorted((a, b) => Number(hasEnded(a)) - Number(hasEnded(b)));
  return <Rows most={most} rows={sorted.map((branch) => <BranchRow key={branch.id} branch={branch} />)} />;
}
