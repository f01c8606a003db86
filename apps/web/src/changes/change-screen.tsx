import type { Change } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { useNames } from '../api/workplace.ts';
import { dotted, folderName, moment, plural } from '../lib/format.ts';
import { Body, Header } from '../ui/page.tsx';
import { StateBadge } from '../ui/status.tsx';
import { ChangeDetail } from './change-detail.tsx';

function Heading({ change }: { change: Change }): ReactNode {
  const writer = useNames(change.project)(change.agent);
  return (
    <div className="space-y-2">
      <h2 className="text-xl font-semibold tracking-tight wrap-break-word">{change.title}</h2>
      <p className="flex flex-wrap items-center gap-2 text-muted">
        <StateBadge state={change.status} />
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
  const change = useApi('GET /changes/:id', { id }).data?.change;
  return (
    <>
      <Header title={<Link href="/changes">Changes</Link>} />
      <Body isWide>
        {change && <Heading change={change} />}
        <ChangeDetail id={id} />
      </Body>
    </>
  );
}
