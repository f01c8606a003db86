import type { Conversation, Report } from '@cadre/protocol';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { useApi } from '../api/queries.ts';
import { useThread } from '../api/threads.ts';
import { useAgents, useNames, useOverview } from '../api/workplace.ts';
import { ApprovalCard } from '../approvals/approval-card.tsx';
import { ChangeCard, FailedGate } from '../changes/change-card.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { AnsweredQuestion } from './exchange.tsx';
import { entryItems, type Item, workItems } from './items.ts';
import { LiveRow } from './live-row.tsx';
import { MessageRow, UnreadMessage } from './message-row.tsx';
import { EndedRun, RequestFailure, Rule } from './outcome.tsx';
import { ReplyRow } from './reply-row.tsx';
import { ShowEarlier } from './show-earlier.tsx';
import { latestRun } from './work.ts';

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
      return <MessageRow conversation={conversation} message={item.message} seq={item.seq} />;
    case 'cleared':
      return <Rule>Started afresh</Rule>;
    case 'ended':
      return <EndedRun run={item.run} />;
    case 'gate':
      return <FailedGate result={item.result} changes={item.changes} />;
    case 'change':
      return <ChangeCard change={item.change} />;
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
    .map((approval) => <ApprovalCard key={approval.id} approval={approval} />);
}

/** The failure of the latest request closes the transcript, so its run need not repeat it. */
function repeats(report: Report | undefined, item: Item): boolean {
  if (item.kind !== 'ended' || !report?.error) return false;
  return item.run.requestId === report.requestId && item.run.error?.code === report.error.code;
}

interface TranscriptProps {
  conversation: Conversation;
  report: Report | undefined;
}

export function Transcript({ conversation, report }: TranscriptProps): ReactNode {
  const { entries, hasEarlier, inbox, live, thread } = useThread(conversation.id);
  const overview = useOverview(conversation);
  const name = useNames(conversation.project)(conversation);

  const items = useMemo(() => {
    const since = hasEarlier ? (entries[0]?.at ?? 0) : 0;
    const work = overview ? workItems(conversation, overview).filter(({ at }) => at >= since) : [];
    return [...entryItems(entries, inbox, hasEarlier), ...work].sort((a, b) => a.at - b.at);
  }, [conversation, entries, inbox, hasEarlier, overview]);
  const drawn = useHasPainted() ? items : items.slice(-FIRST_ROWS);
  const isRunning = overview?.conversations.find(({ id }) => id === conversation.id)?.state === 'running';
  const waiting = overview && latestRun(overview, conversation.id)?.endedAt ? 'Others are still at work…' : 'Working…';
  const opensTurn =
    entries.findLast(({ entry }) => entry.kind === 'message' || entry.kind === 'reply')?.entry.kind !== 'reply';
  const unread = inbox.filter(({ message }) => message.source === 'user');
  return (
    <>
      {hasEarlier && <ShowEarlier thread={thread} />}
      {items.length === 0 && unread.length === 0 && <Greeting conversation={conversation} />}
      {drawn.map((item) => !repeats(report, item) && <Row key={item.key} conversation={conversation} item={item} />)}
      <LiveRow live={live} author={opensTurn ? name : undefined} waiting={isRunning ? waiting : undefined} />
      {unread.map(({ id, message }) => (
        <UnreadMessage key={id} message={message} />
      ))}
      <Approvals conversation={conversation} />
      {report?.error && (
        <RequestFailure conversationId={conversation.id} isRoot={!conversation.parentId} failure={report.error} />
      )}
    </>
  );
}
