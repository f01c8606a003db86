import type { Approval, Change, ConversationSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { useNames, useWaiting, type Waiting } from '../api/workplace.ts';
import { headingOf } from '../approvals/approval-card.tsx';
import { BranchRows } from '../branches/branch-rows.tsx';
import { CheckNow } from '../branches/check-now.tsx';
import { isWatched } from '../branches/signals.tsx';
import { stateOfChange } from '../changes/change-state.ts';
import { dotted, folderName, moment } from '../lib/format.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { HaltNotice, isBudgetHalt } from '../ui/halt-notice.tsx';
import { Section } from '../ui/page.tsx';
import { LinkRow, Rows } from '../ui/rows.tsx';
import { StateBadge, StateIcon } from '../ui/status.tsx';
import { explainWait } from '../ui/wait-notice.tsx';
import { isAtWork, isUsersCard } from '../work/family.ts';

const MOST = 6;

function useConversations(): ConversationSummary[] {
  return useApi('GET /conversations', { query: { limit: 200 } }).data?.conversations ?? [];
}

function Asking({ approval: { rootId, project, agent, question, createdAt } }: { approval: Approval }): ReactNode {
  const conversation = useConversations().find(({ id }) => id === rootId);
  return (
    <LinkRow
      href={`/c/${rootId}`}
      icon={<StateIcon state="needs_approval" isSilent />}
      title={`${useNames(project)(agent)} ${headingOf(question)}`}
      detail={dotted(folderName(project), conversation?.kind !== 'home' && conversation?.title, moment(createdAt))}
    />
  );
}

function Held({ change }: { change: Change }): ReactNode {
  const { id, title, project, branch, reason } = change;
  return (
    <LinkRow
      href={`/changes/${id}`}
      icon={<StateIcon state={stateOfChange(change)} />}
      title={title}
      detail={dotted(folderName(project), branch, reason && inScreenWords(reason).replaceAll('`', ''))}
    />
  );
}

function Halted({ halt }: { halt: Waiting['halts'][number] }): ReactNode {
  return (
    <div>
      <LinkRow
        href={`/c/${halt.conversationId}`}
        icon={<StateIcon state={isBudgetHalt(halt) ? 'over-budget' : 'failed'} />}
        title={halt.title}
        detail={folderName(halt.project)}
      />
      <div className="px-3.5 pb-3 sm:pl-11.5">
        <HaltNotice halt={halt} />
      </div>
    </div>
  );
}

export function NeedsYou(): ReactNode {
  const { approvals = [], halts = [], held = [] } = useWaiting().data ?? {};
  const rows = [
    ...approvals.map((approval) => <Asking key={approval.id} approval={approval} />),
    ...halts.map((halt) => <Halted key={halt.requestId} halt={halt} />),
    ...held.map((change) => <Held key={change.id} change={change} />),
  ];
  if (rows.length === 0) return null;
  return (
    <Section title="Needs you">
      <Rows most={MOST} rows={rows} />
    </Section>
  );
}

function WorkRow({ conversation }: { conversation: ConversationSummary }): ReactNode {
  const { id, title, project, branch, wait } = conversation;
  const name = useNames(project)(conversation);
  return (
    <LinkRow
      href={`/c/${id}`}
      icon={<Avatar name={name} />}
      title={title || name}
      detail={dotted(
        folderName(project),
        branch ?? 'in the checkout',
        title !== name && name,
        wait && explainWait(wait),
      )}
    >
      {wait && <StateBadge state="waiting" />}
    </LinkRow>
  );
}

/** The user's cards keep their lead's conversation running, though the lead itself may be idle. */
function AtWork({ conversation }: { conversation: ConversationSummary }): ReactNode {
  const overview = useApi(
    'GET /conversations/:id/overview',
    conversation.kind === 'home' ? { id: conversation.id } : null,
  ).data;
  const lead = overview?.conversations.find(({ id }) => id === conversation.id);
  if (!overview || !lead) return <WorkRow conversation={conversation} />;
  const cards = overview.conversations.filter(
    ({ parentId, requestId, state }) => parentId === lead.id && state === 'running' && isUsersCard(overview, requestId),
  );
  const shown = cards.length === 0 || isAtWork(overview, lead) ? [conversation, ...cards] : cards;
  return shown.map((each) => <WorkRow key={each.id} conversation={each} />);
}

export function Running(): ReactNode {
  const running = useConversations().filter(({ state }) => state === 'running');
  if (running.length === 0) return null;
  return (
    <Section title="Running">
      <Rows most={MOST} rows={running.map((each) => <AtWork key={each.id} conversation={each} />)} />
    </Section>
  );
}

export function Branches(): ReactNode {
  const query = useApi('GET /branches', { query: {} });
  const branches = query.data?.branches ?? [];
  if (branches.length === 0 && !query.error) return null;
  return (
    <Section
      title="Branches"
      action={
        branches.some(isWatched) && (
          <span className="-my-1.5">
            <CheckNow />
          </span>
        )
      }
    >
      <Loaded query={query}>{() => <BranchRows branches={branches} most={10} />}</Loaded>
    </Section>
  );
}
