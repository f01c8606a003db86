import type { AutomationSummary } from '@cadre/protocol';
import { Pencil, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { dotted, folderName, moment } from '../lib/format.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Notice } from '../ui/feedback.tsx';
import { SavedSwitch } from '../ui/saved-switch.tsx';
import { AutomationDialog } from './automation-dialog.tsx';
import { History } from './history.tsx';

function describeNext({ enabled, nextRunAt, about, lastRun, problem }: AutomationSummary): string | undefined {
  if (!enabled) return 'Paused';
  if (problem) return 'Cannot run';
  if (nextRunAt === null) return undefined;
  if (nextRunAt > Date.now()) return `Next ${about ? 'look' : 'run'}: ${moment(nextRunAt)}`;
  return lastRun?.status === 'running' || lastRun?.status === 'needs_approval'
    ? 'Due once this run has ended'
    : 'Due now';
}

export function AutomationCard({ automation }: { automation: AutomationSummary }): ReactNode {
  const { name: id, project, when, enabled, problem, lastRun } = automation;
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const close = (): void => setDialog(undefined);
  const run = useAction('POST /automations/:id/runs');
  const remove = useAction('DELETE /automations/:id');
  return (
    <section aria-label={id} className="card divide-y overflow-hidden">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 py-3 pr-2 pl-3.5">
        <div className="min-w-0 flex-[1_1_16rem] wrap-anywhere">
          <div className="flex flex-wrap items-baseline gap-x-2">
            <h2 className="font-medium">{id}</h2>
            <p className={`text-xs ${enabled ? 'text-muted' : 'text-warn'}`}>{describeNext(automation)}</p>
          </div>
          <p className="text-xs text-muted">{dotted(folderName(project), when)}</p>
        </div>
        <div className="flex items-center gap-1">
          <SavedSwitch
            label={`${id} starts by itself`}
            isOn={enabled}
            save={(isOn) => call('PATCH /automations/:id', { id, body: { enabled: isOn } })}
          />
          <Button icon={Play} className="ml-2" isBusy={run.isPending} onClick={() => run.mutate({ id })}>
            Run now
          </Button>
          <IconButton label={`Edit ${id}`} icon={Pencil} onClick={() => setDialog('edit')} />
          <IconButton label={`Remove ${id}`} icon={Trash2} onClick={() => setDialog('remove')} />
        </div>
        {problem && (
          <div className="w-full pr-1.5">
            <Notice tone="warn">{problem}</Notice>
          </div>
        )}
      </div>
      {lastRun && <History name={id} runCount={automation.runCount} lastRun={lastRun} />}
      {dialog === 'edit' && <AutomationDialog draft={automation} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm title={`Remove ${id}?`} verb="Remove" onClose={close} onConfirm={() => remove.mutate({ id })}>
          It will not start again. A run that is under way goes on, and its conversations, branches and pull requests
          stay.
        </Confirm>
      )}
    </section>
  );
}
