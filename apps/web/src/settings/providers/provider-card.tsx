import type { ProviderSummary } from '@cadre/protocol';
import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { dotted } from '../../lib/format.ts';
import { inScreenWords } from '../../lib/wording.ts';
import { Button, IconButton, Spinner } from '../../ui/button.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Models } from './models.tsx';
import { ProviderDialog } from './provider-dialog.tsx';
import { troubleOf } from './troubles.tsx';
import { useTest } from './use-test.ts';

/** One that `isNew` is tested at once. */
export function ProviderCard({ provider, isNew }: { provider: ProviderSummary; isNew: boolean }): ReactNode {
  const { id, type, baseUrl, region, project, hasKey, enabled, lastTrouble } = provider;
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const close = (): void => setDialog(undefined);
  const test = useTest(id, isNew);
  const testAgain = enabled ? test.start : test.clear;
  const trouble = troubleOf(provider) ?? (lastTrouble && `At its latest call: ${inScreenWords(lastTrouble)}`);
  const remove = useAction('DELETE /providers/:id');
  return (
    <section aria-label={id} className="card space-y-2 p-3">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-medium">{id}</h3>
          <p className="truncate text-xs text-muted">{dotted(type, baseUrl, project, region, hasKey && 'key set')}</p>
        </div>
        <Button onClick={test.isRunning ? test.clear : test.start}>
          {test.isRunning && <Spinner />}
          {test.isRunning ? 'Cancel test' : 'Test'}
        </Button>
        <IconButton label={`Remove ${id}`} icon={Trash2} onClick={() => setDialog('remove')} />
        <IconButton label={`Edit ${id}`} icon={Pencil} onClick={() => setDialog('edit')} />
        <SavedSwitch
          label={`Enable ${id}`}
          isOn={enabled}
          save={(isOn) => call('PUT /providers/:id', { id, body: { enabled: isOn } })}
        />
      </div>
      {test.outcome ? (
        <Notice tone={test.outcome.ok ? 'good' : 'bad'}>{test.outcome.message}</Notice>
      ) : (
        trouble && <Notice tone="warn">{trouble}</Notice>
      )}
      <Models provider={provider} onSaved={test.isRunning || test.outcome?.ok === false ? testAgain : test.clear} />
      {dialog === 'edit' && <ProviderDialog provider={provider} onSaved={testAgain} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm title={`Remove ${id}?`} verb="Remove" onClose={close} onConfirm={() => remove.mutate({ id })}>
          Its stored key and the routing that names it are removed too.
        </Confirm>
      )}
    </section>
  );
}
