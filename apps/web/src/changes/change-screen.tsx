import type { Change } from '@cadre/protocol';
import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { isNotFound } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import { useNames } from '../api/workplace.ts';
import { dotted, folderName, moment, plural } from '../lib/format.ts';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Body, Header } from '../ui/page.tsx';
import { StateBadge } from '../ui/status.tsx';
import { ChangeDetail } from './change-detail.tsx';
import { stateOfChange } from './change-state.ts';

function Heading({ change }: { change: Change }): ReactNode {
  const writer = useNames(change.project)(change.agent);
  return (
    <div className="space-y-2">
      <h2 className="text-xl font-semibold tracking-tight wrap-break-word">{change.title}</h2>
      <p className="flex flex-wrap items-center gap-2 text-muted">
        <StateBadge state={stateOfChange(change)} />
        <Link href={`/c/${change.conversationId}`} className="link">
          {writer}
        </Link>
        {dotted(
          `in ${folderName(change.project)}`,
          moment(change.updatedAt),
          change.rounds > 0 && plural(change.rounds, 'failed round'),
        )}
      </p>
    </div>
  );
}

export function ChangeScreen({ id }: { id: string }): ReactNode {
  const { data, error } = useApi('GET /changes/:id', { id });
  // When its diff cannot be read, what can be done with it is still offered.
  const listed = useApi('GET /changes', error && { query: { limit: 1000 } }).data?.changes;
  const change = listed?.find((each) => each.id === id) ?? data?.change;
  return (
    <>
      <Header title={<Link href="/changes">Changes</Link>} />
      <Body isWide>
        {isNotFound(error) ? (
          <Empty icon={GitPullRequest} title="There is no such change">
            Work that its writer takes back before finishing is not kept.
          </Empty>
        ) : (
          <Loaded query={{ data: change, error }}>
            {(loaded) => (
              <div className="space-y-4">
                <Heading change={loaded} />
                <ChangeDetail change={loaded} />
              </div>
            )}
          </Loaded>
        )}
      </Body>
    </>
  );
}
