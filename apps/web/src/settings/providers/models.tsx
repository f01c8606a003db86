import type { ProviderSummary } from '@cadre/protocol';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { amount, dotted, plural } from '../../lib/format.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { ModelDialog } from './model-dialog.tsx';

type Model = ProviderSummary['models' | 'stated'][number];

function describe({ contextWindow, price }: Model): string {
  return dotted(
    contextWindow ? `${amount(contextWindow)} context` : null,
    (!price || price.isEstimate) && 'price unknown',
    price && `${price.isEstimate ? 'estimated at ' : ''}$${price.input} in, $${price.output} out per million`,
  );
}

export function Models({ provider, onSaved }: { provider: ProviderSummary; onSaved(): void }): ReactNode {
  const { id, stated, discovers } = provider;
  const models: Model[] = provider.models.length > 0 ? provider.models : stated;
  const [editing, setEditing] = useState<{ modelId?: string }>();
  const [removing, setRemoving] = useState<string>();
  const remove = useAction('DELETE /providers/:id/models');
  const add = (
    <Button look="quiet" icon={Plus} onClick={() => setEditing({})}>
      Add a model
    </Button>
  );
  return (
    <>
      <Disclosure className="text-muted" summary={plural(models.length, 'model')} aside={add}>
        <ul className="max-h-80 divide-y overflow-y-auto">
          {models.map((model) => (
            <li key={model.id} className="flex items-center gap-1 py-1.5 pl-5.5">
              <span className="min-w-0 flex-1 wrap-break-word">
                {model.id} <span className="block text-xs text-muted">{describe(model)}</span>
              </span>
              {stated.some((own) => own.id === model.id) && (
                <IconButton label={`Remove ${model.id}`} icon={Trash2} onClick={() => setRemoving(model.id)} />
              )}
              <IconButton label={`Edit ${model.id}`} icon={Pencil} onClick={() => setEditing({ modelId: model.id })} />
              <SavedSwitch
                label={`Enable ${model.id}`}
                isOn={model.enabled}
                save={(enabled) => call('PUT /providers/:id/models', { id, body: { id: model.id, enabled } })}
              />
            </li>
          ))}
        </ul>
        {stated.length > 0 && (
          <div className="flex items-center justify-between gap-3 border-t pt-2 pl-5.5 text-muted">
            Also ask {id} for its models
            <SavedSwitch
              label={`Also ask ${id} for its models`}
              isOn={discovers}
              save={(isOn) => call('PUT /providers/:id', { id, body: { discover: isOn || null } })}
            />
          </div>
        )}
      </Disclosure>
      {editing && (
        <ModelDialog
          provider={provider}
          modelId={editing.modelId}
          onSaved={onSaved}
          onClose={() => setEditing(undefined)}
        />
      )}
      {removing && (
        <Confirm
          title={`Remove ${removing}?`}
          verb="Remove"
          onClose={() => setRemoving(undefined)}
          onConfirm={() => remove.mutate({ id, query: { model: removing } })}
        >
          What you have set for it goes, and so does the routing that names it.
          {(discovers || stated.length === 1) && ` It stays in the list if ${id} offers it.`}
        </Confirm>
      )}
    </>
  );
}
