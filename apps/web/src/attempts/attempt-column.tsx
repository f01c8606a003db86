import type { Attempt, Change, Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { SwapButton } from '../changes/change-actions.tsx';
import { stateOfChange } from '../changes/change-state.ts';
import { useClock } from '../lib/clock.ts';
import { classes, cost, dotted, duration } from '../lib/format.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Badge, labelOf, StateBadge, StateIcon } from '../ui/status.tsx';
import { latestRun } from '../work/family.ts';
import { stateOf } from '../work/states.ts';
import { DiffPreview } from './diff-preview.tsx';

const LINK = 'py-1.5 text-xs font-medium text-accent hover:underline';

function useTimeTaken({ startedAt, endedAt }: Attempt): string | undefined {
  const now = useClock(!endedAt);
  return startedAt ? duration(Math.max(0, (endedAt ?? now) - startedAt)) : undefined;
}

function GateLine({ change: { gate }, isGreen }: { change: Change; isGreen: boolean }): ReactNode {
  if (!gate) return isGreen && <p className="text-xs text-muted">Not gated</p>;
  return (
    <p className="flex items-center gap-1.5 text-xs">
      <StateIcon state={gate.status} isSilent />
      {labelOf(gate.status)}
    </p>
  );
}

interface AttemptColumnProps {
  attempt: Attempt;
  name: string;
  overview: Overview;
  canSwap: boolean;
}

export function AttemptColumn({ attempt, name, overview, canSwap }: AttemptColumnProps): ReactNode {
  const { conversationId, changeId, model, isGreen, isChosen, costUsd } = attempt;
  const worker = overview.conversations.find(({ id }) => id === conversationId);
  const change = overview.changes.find(({ id }) => id === changeId);
  const run = latestRun(overview, conversationId);
  const isWithWriter = !change || change.status === 'open';
  const words = run?.error ? inScreenWords(run.error.message) : run?.text;
  return (
    <li aria-label={name} className={classes('card flex min-w-0 flex-col gap-2 p-2.5', isChosen && 'border-good')}>
      <div>
        <h4 className="font-medium wrap-anywhere">{model ?? name}</h4>
        <p className="text-xs text-muted tabular-nums">{dotted(model && name, useTimeTaken(attempt), cost(costUsd))}</p>
      </div>
      <div className="flex flex-wrap gap-1">
        {isChosen && <Badge tone="good">Chosen</Badge>}
        <StateBadge state={!isWithWriter ? stateOfChange(change) : worker ? stateOf(overview, worker) : 'idle'} />
      </div>
      {change && <GateLine change={change} isGreen={isGreen} />}
      {change && <DiffPreview changeId={change.id} />}
      {words && <p className="line-clamp-3 text-xs wrap-anywhere text-muted">{words}</p>}
      <div className="mt-auto flex flex-wrap items-center gap-x-3">
        {canSwap && change?.status === 'alternative' && <SwapButton change={change} />}
        {change && (
          <Link href={`/changes/${change.id}`} className={LINK}>
            Diff
          </Link>
        )}
        <Link href={`/c/${conversationId}`} className={LINK}>
          Open
        </Link>
      </div>
    </li>
  );
}
