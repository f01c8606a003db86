import type { Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useThread } from '../api/threads.ts';
import { useNames } from '../api/workplace.ts';
import { describeModel } from '../chat/reply-row.tsx';
import { describeCall } from '../chat/tool-words.ts';
import { isRoot, latestRun, runningCall, stateOf, type Worker } from '../chat/work.ts';
import { money } from '../lib/format.ts';
import { Avatar } from '../ui/avatar.tsx';
import { StateBadge } from '../ui/status.tsx';

function Activity({ worker }: { worker: Worker }): ReactNode {
  const nameOf = useNames(worker.project);
  const call = runningCall(useThread(worker.id).entries);
  if (!call) return 'Thinking…';
  const { verb, subject } = describeCall(call, nameOf);
  return `${verb} ${subject}`;
}

export function MemberCard({ overview, worker }: { overview: Overview; worker: Worker }): ReactNode {
  const nameOf = useNames(worker.project);
  const run = latestRun(overview, worker.id);
  const member = overview.members.find(({ conversationId }) => conversationId === worker.id);
  const isBlocked = overview.tasks.some(
    ({ conversationId, status, blocked }) => conversationId === worker.id && status === 'in_progress' && blocked,
  );
  const resting = member?.stopped ? 'interrupted' : isBlocked ? 'blocked' : undefined;
  const role = isRoot(worker) ? 'Lead' : member ? nameOf(worker.agentId) : worker.title;
  return (
    <Link href={`/c/${worker.id}`} className="card block min-w-0 space-y-2 p-3 hover:bg-panel">
      <div className="flex items-center gap-2">
        <Avatar name={nameOf(worker)} />
        <span className="flex-1 truncate">
          <span className="mr-1 font-medium">{nameOf(worker)}</span> <span className="text-xs text-muted">{role}</span>
        </span>
        <StateBadge state={(worker.state === 'idle' && resting) || stateOf(overview, worker)} />
      </div>
      <p className="truncate">
        {!run || run.endedAt ? (
          run?.error?.message || run?.text.slice(0, 200) || 'Nothing to do yet'
        ) : (
          <Activity worker={worker} />
        )}
      </p>
      <p className="flex justify-between gap-2 text-xs text-muted">
        <span className="truncate">{run && describeModel(run)}</span>
        <span className="tabular-nums">{money(worker.usage.costUsd)}</span>
      </p>
    </Link>
  );
}
