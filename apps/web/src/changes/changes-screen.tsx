import type { Change } from '@cadre/protocol';
import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { useCwd } from '../api/workplace.ts';
import { dotted, moment } from '../lib/format.ts';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Body, Header, Section } from '../ui/page.tsx';
import { ChangeSummary } from './change-card.tsx';
import { isWorthShowing } from './change-state.ts';

const GROUPS: [title: string, statuses: Change['status'][]][] = [
  ['Waiting for you', ['held', 'review']],
  ['Under way', ['open', 'verifying', 'reopened']],
  ['Earlier', ['landed', 'merged', 'undone', 'alternative', 'discarded']],
];

function Group({ title, changes }: { title: string; changes: Change[] }): ReactNode {
  if (changes.length === 0) return null;
  return (
    <Section title={title}>
      <div className="card divide-y overflow-hidden">
        {changes.map((change) => (
          <Link
            key={change.id}
            href={`/changes/${change.id}`}
            className="flex items-center gap-3 px-3.5 hover:bg-panel"
          >
            <ChangeSummary change={change} detail={dotted(change.branch, moment(change.updatedAt))} />
          </Link>
        ))}
      </div>
    </Section>
  );
}

function Groups({ changes }: { changes: Change[] }): ReactNode {
  if (changes.length === 0) {
    return (
      <Empty icon={GitPullRequest} title="No changes yet">
        Each piece of work appears here with its diff and its gate result.
      </Empty>
    );
  }
  return GROUPS.map(([title, statuses]) => (
    <Group key={title} title={title} changes={changes.filter(({ status }) => statuses.includes(status))} />
  ));
}

export function ChangesScreen(): ReactNode {
  const query = useApi('GET /changes', { query: { cwd: useCwd(), limit: 300 } });
  return (
    <>
      <Header title="Changes" />
      <Body>
        <Loaded query={query}>{({ changes }) => <Groups changes={changes.filter(isWorthShowing)} />}</Loaded>
      </Body>
    </>
  );
}
