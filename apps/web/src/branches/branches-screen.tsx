import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { useCwd } from '../api/workplace.ts';
import { LinkButton } from '../ui/button.tsx';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Body, Header } from '../ui/page.tsx';
import { BranchRows } from './branch-rows.tsx';
import { CheckNow } from './check-now.tsx';
import { isWatched } from './signals.tsx';

export function BranchesScreen(): ReactNode {
  const cwd = useCwd();
  const query = useApi('GET /branches', { query: { cwd } });
  return (
    <>
      <Header title="Branches">{query.data?.branches.some(isWatched) && <CheckNow cwd={cwd} />}</Header>
      <Body>
        <Loaded query={query}>
          {({ branches }) =>
            branches.length > 0 ? (
              <BranchRows branches={branches} />
            ) : (
              <Empty icon={GitBranch} title="No branches yet">
                Work on a branch lands there as commits that have passed the gate, and leaves your checkout alone.
                <LinkButton href="/">Start a task</LinkButton>
              </Empty>
            )
          }
        </Loaded>
      </Body>
    </>
  );
}
