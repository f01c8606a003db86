import type { Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useThread } from '../api/threads.ts';
import { useNames } from '../api/workplace.ts';
import { describeModel } from '../chat/reply-row.tsx';
import { describeCall } from '../chat/tool-words.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Cost } from '../ui/cost.tsx';
import { Worded } from '../ui/feedback.tsx';
import { StateBadge } from '../ui/status.tsx';
import { explainWait } from '../ui/wait-notice.tsx';
import { isRoot, latestRun, runningCall, type Worker } from '../work/family.ts';
import { explainHeld, heldWorkOf, stateOf, tellingTask } from '../work/states.ts';

const MAX_SUMMARY = 300;

function Activity({ worker }: { worker: Worker }): ReactNode {
  const nameOf = useNames(worker.project);
  const call = runningCall(useThread(worker.id).entries);
  if (!call) return worker.wait ? explainWait(worker.wait) : 'Thinking…';
  const { verb, subject } = describeCall(call, nameOf);
  return `${verb} ${subject}`;
}

/** What there is to say of one who is not in a run. */
function summaryOf(overview: Overview, worker: Worker): string {
  const run = latestRun(overview, worker.id);
  const task = tellingTask(overview, worker);
  const isPaused = stateOf(overview, worker) === 'over-budget';
  const held = task && heldWorkOf(task, overview);
  if (held) return explainHeld(held);
  if (task?.status === 'pending') return `Next: ${task.title}`;
  if (task?.status === 'in_progress') return task.blocked ?? task.title;
  if (run?.error && !isPaused) return inScreenWords(run.error.message);
  if (task?.result) return task.status === 'completed' ? task.result : `${task.title}: ${inScreenWords(task.result)}`;
  const said = overview.runs.findLast(({ conversationId, text }) => conversationId === worker.id && text)?.text;
  if (said) return said;
  if (isPaused) return 'It goes on from the same step.';
  if (isRoot(worker)) return 'It hears from the others as they finish.';
  return run ? 'It left no reply.' : 'It has been given no task.';
}

export function MemberCard({ overview, worker }: { overview: Overview; worker: Worker }): ReactNode {
  const nameOf = useNames(worker.project);
  const run = latestRun(overview, worker.id);
  const role = isRoot(worker) ? 'Lead' : worker.kind === 'member' ? nameOf(worker.agentId) : worker.title;
  return (
    <Link href={`/c/${worker.id}`} className="card flex min-w-0 flex-col gap-2 p-3 hover:bg-panel">
      <div className="flex items-center gap-2">
        <Avatar name={nameOf(worker)} />
        <span className="flex-1 truncate">
          <span className="mr-1 font-medium">{nameOf(worker)}</span> <span className="text-xs text-muted">{role}</span>
        </span>
        <StateBadge state={stateOf(overview, worker)} />
      </div>
      <p className="line-clamp-2 wrap-anywhere">
        {run && !run.endedAt ? (
          <Activity worker={worker} />
        ) : (
          <Worded text={summaryOf(overview, worker).slice(0, MAX_SUMMARY)} />
        )}
      </p>
      <p className="mt-auto flex justify-between gap-2 text-xs text-muted">
        <span className="truncate">{run && describeModel(run)}</span>
        <Cost usd={worker.usage.costUsd} />
      </p>
    </Link>
  );
}
