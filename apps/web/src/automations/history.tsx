import type { AutomationRunSummary, Status } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { Shown, standingOf } from '../branches/signals.tsx';
import { cost, dotted, moment } from '../lib/format.ts';
import { Button } from '../ui/button.tsx';
import { Worded } from '../ui/feedback.tsx';
import { labelOf, StateIcon } from '../ui/status.tsx';

const wordFor = (status: Status): string => (status === 'partial' ? 'Partly done' : labelOf(status));

function Outcome({ run: { branch, pullRequest, status } }: { run: AutomationRunSummary }): ReactNode {
  if (!branch) return status === 'completed' && <span className="text-xs text-muted">No changes</span>;
  const [standing, tone, icon] = standingOf(pullRequest);
  return (
    <Link
      href={`/branches/${branch.id}`}
      className="flex min-h-6 items-center overflow-hidden hover:underline"
      title={branch.name}
    >
      <Shown signal={[pullRequest ? `#${pullRequest.number} ${standing}` : branch.name, tone, icon]} />
    </Link>
  );
}

function Run({ run }: { run: AutomationRunSummary }): ReactNode {
  const { title, status, conversationId, startedAt, costUsd, problem } = run;
  return (
    <li className="flex gap-3 px-3.5 py-2">
      <span className="grid h-6 shrink-0 place-items-center">
        <StateIcon state={status === 'partial' ? 'held' : status} isSilent />
      </span>
      <div className="flex min-w-0 flex-1 gap-x-4 max-sm:flex-col sm:items-center">
        <div className="min-w-0 flex-1">
          {conversationId ? (
            <Link href={`/c/${conversationId}`} className="block truncate leading-6 hover:underline">
              {title}
            </Link>
          ) : (
            <p className="leading-6">{title}</p>
          )}
          <p className="text-xs text-muted">{dotted(wordFor(status), moment(startedAt), cost(costUsd))}</p>
          {problem && (
            <p className="line-clamp-4 text-xs wrap-anywhere text-bad">
              <Worded text={problem} />
            </p>
          )}
        </div>
        <Outcome run={run} />
      </div>
    </li>
  );
}

interface HistoryProps {
  name: string;
  runCount: number;
  lastRun: AutomationRunSummary;
}

/** The last run, and the earlier ones when they are asked for. */
export function History({ name, runCount, lastRun }: HistoryProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const all = useApi('GET /automations/:id/runs', isOpen ? { id: name, query: {} } : null).data?.runs;
  return (
    <>
      <ul aria-label="Runs" className="divide-y">
        {(all ?? [lastRun]).map((run) => (
          <Run key={run.id} run={run} />
        ))}
      </ul>
      {runCount > 1 && (
        <Button
          look="quiet"
          aria-expanded={isOpen}
          className="w-full rounded-none text-xs"
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? 'Hide earlier runs' : 'Show earlier runs'}
        </Button>
      )}
    </>
  );
}
