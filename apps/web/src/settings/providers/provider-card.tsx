import type { ModelInfo, ProviderSummary } from '@cadre/protocol';
import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/queries.ts';
import { amount, dotted, plural } from '../../lib/format.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Confirm, Dialog } from '../../ui/dialog.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Form, Input, Switch } from '../../ui/form.tsx';
import { ModelsInput, modelsIn } from './add-provider.tsx';

function describe({ contextWindow, price }: ModelInfo): string {
  return dotted(
    contextWindow ? `${amount(contextWindow)} context` : null,
    price ? `$${price.input} in, $${price.output} out per million` : 'price unknown',
  );
}

function Models({ provider: { id, models } }: { provider: ProviderSummary }): ReactNode {
  const save = useAction('PUT /providers/:id');
  const toggle = (changed: ModelInfo, enabled: boolean): void =>
    save.mutate({
      id,
      body: { models: models.map((model) => ({ id: model.id, enabled: model === changed ? enabled : model.enabled })) },
    });
  return (
    <Disclosure className="text-muted" summary={plural(models.length, 'model')}>
      <ul className="max-h-80 divide-y overflow-y-auto">
        {models.map((model) => (
          <li key={model.id} className="flex items-center gap-3 py-1.5 pl-5.5">
            <span className="min-w-0 flex-1 wrap-break-word">
              {model.id} <span className="block text-xs text-muted">{describe(model)}</span>
            </span>
            <Switch label={`Enable ${model.id}`} isOn={model.enabled} onChange={(enabled) => toggle(model, enabled)} />
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}

function EditDialog({
  provider: { id, baseUrl, hasKey, problem },
  onSaved,
  onClose,
}: {
  provider: ProviderSummary;
  onSaved(): void;
  onClose(): void;
}): ReactNode {
  const save = useAction('PUT /providers/:id');
  return (
    <Dialog title={id} onClose={onClose}>
      <Form
        onSubmit={(text) =>
          save.mutate(
            {
              id,
              body: {
                apiKey: text('apiKey') || undefined,
                baseUrl: text('baseUrl') || null,
                models: modelsIn(text('models')),
              },
            },
            { onSuccess: onSaved },
          )
        }
      >
        <Input
          label="API key"
          name="apiKey"
          type="password"
          hint={hasKey ? 'Leave it empty to keep the key. A new host needs it again.' : undefined}
        />
        <Input label="Address" name="baseUrl" type="url" defaultValue={baseUrl ?? ''} />
        {problem && <ModelsInput />}
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}

interface ProviderCardProps {
  provider: ProviderSummary;
  test: 'running' | { ok: boolean; message: string } | undefined;
  onTest(): void;
}

export function ProviderCard({ provider, test, onTest }: ProviderCardProps): ReactNode {
  const { id, type, baseUrl, hasKey, enabled, problem } = provider;
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const close = (): void => setDialog(undefined);
  const testAgain = (): void => {
    close();
    if (enabled) onTest();
  };
  const save = useAction('PUT /providers/:id');
  const remove = useAction('DELETE /providers/:id');
  return (
    <section aria-label={id} className="card space-y-2 p-3">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-medium">{id}</h3>
          <p className="truncate text-xs text-muted">{dotted(type, baseUrl, hasKey && 'key set')}</p>
        </div>
        <Button isBusy={test === 'running'} onClick={onTest}>
          Test
        </Button>
        {type !== 'acp' && type !== 'claude-code' && (
          <IconButton label={`Edit ${id}`} icon={Pencil} onClick={() => setDialog('edit')} />
        )}
        <IconButton label={`Remove ${id}`} icon={Trash2} onClick={() => setDialog('remove')} />
        <Switch
          label={`Enable ${id}`}
          isOn={enabled}
          onChange={(isOn) => save.mutate({ id, body: { enabled: isOn } })}
        />
      </div>
      {typeof test === 'object' ? (
        <Notice tone={test.ok ? 'good' : 'bad'}>{test.message}</Notice>
      ) : (
        problem && <Notice tone="warn">{problem}</Notice>
      )}
      {provider.models.length > 0 && <Models provider={provider} />}
      {dialog === 'edit' && <EditDialog provider={provider} onSaved={testAgain} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm title={`Remove ${id}?`} verb="Remove" onClose={close} onConfirm={() => remove.mutate({ id })}>
          Its stored key and the routing that names it are removed too.
        </Confirm>
      )}
    </section>
  );
}
