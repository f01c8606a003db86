import type { ProviderSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { call } from '../../api/client.ts';
import { useTask } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Columns, Form, Input } from '../../ui/form.tsx';

interface ModelDialogProps {
  provider: ProviderSummary;
  /** Left out for a new one. */
  modelId: string | undefined;
  onSaved(): void;
  onClose(): void;
}

const DOLLARS = { type: 'number', min: 0, step: 'any' };

export function ModelDialog({ provider, modelId, onSaved, onClose }: ModelDialogProps): ReactNode {
  const { id } = provider;
  const stated = provider.stated.find((model) => model.id === modelId);
  const known = provider.models.find((model) => model.id === modelId);
  const keptAs = `model ${id}/${modelId ?? ''}`;
  const save = useTask(
    async (text: (name: string) => string) => {
      const contextWindow = Number(text('window')) || null;
      const price = text('input') ? { input: Number(text('input')), output: Number(text('output')) } : null;
      await call('PUT /providers/:id/models', { id, body: { id: text('model'), was: modelId, contextWindow, price } });
      // A list that cannot be had would keep this model out of reach too.
      if (!modelId && (provider.problem || provider.isListing))
        await call('PUT /providers/:id', { id, body: { discover: null } });
      onSaved();
    },
    [keptAs],
  );
  const submit = (text: (name: string) => string): void => {
    if (!text('input') !== !text('output')) toast.error('Give both prices, or neither.');
    else if (!modelId && provider.stated.some((model) => model.id === text('model')))
      toast.error(`${id} already has this model.`);
    else save.mutate(text, onClose);
  };
  return (
    <Dialog title={modelId ? `${id}/${modelId}` : `Add a model to ${id}`} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={submit}>
        <Input
          label="Model id"
          name="model"
          required
          readOnly={!!modelId && !stated}
          defaultValue={modelId}
          hint="As the provider writes it."
        />
        <Input
          label="Context window"
          name="window"
          type="number"
          min={1}
          defaultValue={stated?.contextWindow}
          placeholder={known?.contextWindow?.toString()}
          hint="In tokens. Leave it and the prices empty to use what is known of the model."
        />
        <Columns>
          {(['input', 'output'] as const).map((side) => (
            <Input
              key={side}
              label={`Dollars per million ${side} tokens`}
              name={side}
              {...DOLLARS}
              defaultValue={stated?.price?.[side]}
              placeholder={known?.price?.[side].toString()}
            />
          ))}
        </Columns>
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}
