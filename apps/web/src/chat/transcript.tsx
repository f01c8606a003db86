import type { Conversation, Overview } from '@cadre/protocol';
import { useMutation } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useEffect, useMemo, useState } from 'react';
import { useSearchParams } from 'wouter';
import { useApi } from '../api/queries.ts';
import type { Thread } from '../api/thread.ts';
import { useThread } from '../api/threads.ts';
import { useAgents, useNames, useOverview } from '../api/workplace.ts';
import { ApprovalCard } from '../approvals/approval-card.tsx';
import { ChangeCard, FailedGate } from '../changes/change-card.tsx';
import { listed } from '../lib/format.ts';
import { Avatar } from '../ui/avatar.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { labelOf } from '../ui/status.tsx';
import { helpersOf, isAtWork, isRoot, isUsersCard, latestRun } from '../work/family.ts';
import { FamilyWait } from '../work/family-wait.tsx';
import { awaitedBy } from '../work/states.ts';
import { AnsweredQuestion } from './exchange.tsx';
import { type Item, itemsOf } from './items.ts';
import { LiveRow } from './live-row.tsx';
import { MessageRow, UnreadMessage } from './message-row.tsx';
import { EndedRun, HaltRow, Rule } from './outcome.tsx';
import { FragmentRow, Notes, ReplyRow } from './reply-row.tsx';
import { ShowEarlier } from './show-earlier.tsx';
import { Sought } from './sought.tsx';
import { namesOf } from './stop.ts';

const ContestCard = lazy(async () => ({ default: (await import('../attempts/contest-card.tsx')).ContestCard }));

/** About a screenful. The rows above these are drawn once these are in view. */
const FIRST_ROWS = 10;

function useHasPainted(): boolean {
  const [hasPainted, setPainted] = useState(false);
  useEffect(() => {
    const frame = requestAnimationFrame(() => setTimeout(() => setPainted(true)));
    return () => cancelAnimationFrame(frame);
  }, []);
  return hasPainted;
}

function Row({ conversation, item }: { conversation: Conversation; item: Item }): ReactNode {
  switch (item.kind) {
    case 'reply':
      return <ReplyRow conversation={conversation} item={item} />;
    case 'message':
      return <MessageRow conversation={conversation} message={item.message} seq={item.seq} at={item.at} />;
    case 'cleared':
      return <Rule>Started afresh</Rule>;
    case 'rewound':
      return <Rule>Rewound to here</Rule>;
    case 'fragment':
      return <FragmentRow conversation={conversation} item={item} />;
    case 'halt':
      return <HaltRow halt={item.halt} isTitled={item.isTitled} />;
    case 'notes':
      return <Notes run={item.run} />;
    case 'ended':
      return <EndedRun run={item.run} />;
    case 'gate':
      return <FailedGate result={item.result} changes={item.changes} />;
    case 'change':
      return <ChangeCard change={item.change} />;
    case 'contest':
      return (
        <Suspense>
          <ContestCard conversation={conversation} contest={item.contest} />
        </Suspense>
      );
    case 'question':
      return <AnsweredQuestion question={item.asked.question} answer={item.asked.answer} asker={item.asker} />;
  }
}

function Greeting({ conversation }: { conversation: Conversation }): ReactNode {
  const name = useNames(conversation.project)(conversation);
  const role = useAgents(conversation.project)?.find(({ id }) => id === conversation.agentId)?.role;
  return (
    <div className="grid justify-items-center gap-2 pt-[18dvh] text-center">
      <Avatar name={name} isLarge />
      <h2 className="text-lg font-semibold">{name}</h2>
      <p className="max-w-sm text-muted">{role}</p>
    </div>
  );
}

function Approvals({ conversation: { id } }: { conversation: Conversation }): ReactNode {
  const approvals = useApi('GET /approvals', {}).data?.approvals ?? [];
  return approvals
    .filter(({ rootId, conversationId }) => rootId === id || conversationId === id)
    .map((approval) => (
      <ErrorBoundary key={approval.id}>
        <ApprovalCard approval={approval} />
      </ErrorBoundary>
    ));
}

/** What is going on while no text arrives. */
function describeWork(overview: Overview, id: string, nameOf: (who: Conversation) => string): string | undefined {
  const self = overview.conversations.find((one) => one.id === id);
  if (!self || !isAtWork(overview, self) || self.wait || self.state === 'needs_approval') return undefined;
  const awaited = awaitedBy(overview, id);
  if (awaited) return `${labelOf(awaited)}…`;
  const run = latestRun(overview, id);
  if (run && !run.endedAt) return run.status === 'stopping' ? 'Stopping…' : 'Working…';
  const helpers = helpersOf(overview, id);
  if (helpers.length > 0)
    return `${listed(namesOf(helpers, nameOf))} ${helpers.length > 1 ? 'are' : 'is'} still at work…`;
  return 'Working…';
}

/** The entry that the address points at, which is loaded however far back it lies. */
function useSought(thread: Thread, isLoaded: boolean): number {
  const seq = Number(useSearchParams()[0].get('at'));
  const { mutate } = useMutation({ mutationFn: (wanted: number) => thread.reach(wanted) });
  useEffect(() => {
    if (seq && isLoaded) mutate(seq);
  }, [seq, isLoaded, mutate]);
  return seq;
}

interface TranscriptProps {
  conversation: Conversation;
  onSoughtShown(): void;
}

export function Transcript({ conversation, onSoughtShown }: TranscriptProps): ReactNode {
  const { id } = conversation;
  const { entries, hasEarlier, inbox, live, thread } = useThread(id);
  const overview = useOverview(conversation);
  const nameOf = useNames(conversation.project);
  const sought = useSought(thread, entries.length > 0);

  const items = useMemo(
    () => itemsOf(conversation, { entries, inbox, hasEarlier }, overview),
    [conversation, entries, inbox, hasEarlier, overview],
  );
  const drawn = useHasPainted() || sought ? items : items.slice(-FIRST_ROWS);
  const self = overview?.conversations.find((one) => one.id === id);
  const halt = self?.halt;
  const isOfOtherWork =
    overview && halt && (halt.requestId !== self?.requestId || isUsersCard(overview, halt.requestId));
  const opensTurn =
    entries.findLast(({ entry }) => entry.kind === 'message' || entry.kind === 'reply')?.entry.kind !== 'reply';
  const unread = inbox.filter(({ message }) => message.source === 'user');

  function draw(item: Item): ReactNode {
    const row = <Row conversation={conversation} item={item} />;
    return (
      <ErrorBoundary key={item.key}>
        {item.seq === sought ? <Sought onShown={onSoughtShown}>{row}</Sought> : row}
      </ErrorBoundary>
    );
  }

  return (
    <>
      {hasEarlier && <ShowEarlier thread={thread} />}
      {items.length === 0 && unread.length === 0 && <Greeting conversation={conversation} />}
      {drawn.map(draw)}
      <LiveRow
        live={live}
        author={opensTurn ? nameOf(conversation) : undefined}
        waiting={overview && describeWork(overview, id, nameOf)}
      />
      {overview && self?.wait && (
        <div className="my-3">
          <FamilyWait overview={overview} conversation={conversation} />
        </div>
      )}
      {unread.map((mail) => (
        <UnreadMessage key={mail.id} message={mail.message} />
      ))}
      <Approvals conversation={conversation} />
      {halt && <HaltRow halt={halt} isTitled={isRoot(conversation) && Boolean(isOfOtherWork)} />}
    </>
  );
}
