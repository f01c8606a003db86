import type { ProviderEdit, ProviderSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { call } from '../../api/client.ts';
import { useTask } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Input } from '../../ui/form.tsx';
import { ConnectionFields, connectionEdit } from './connection-fields.tsx';

interface ProviderDialogProps {
  provider: ProviderSummary;
  onSaved(): void;
  onClose(): void;
}

export function ProviderDialog({ provider, onSaved, onClose }: ProviderDialogProps): ReactNode {
  const { id, type, baseUrl, hasKey, maxConcurrent } = provider;
  const isCli = type === 'acp' || type === 'claude-code';
  const keptAs = `provider ${id}`;
  const save = useTask((body: ProviderEdit) => call('PUT /providers/:id', { id, body }).then(onSaved), [keptAs]);
  const submit = (text: (name: string) => string): void => {
    const connection = isCli
      ? {}
      : { apiKey: text('apiKey') || undefined, baseUrl: text('baseUrl') || null, ...connectionEdit(text) };
    const calls = Number(text('calls'));
    save.mutate({ ...connection, maxConcurrent: calls === maxConcurrent ? undefined : calls }, onClose);
  };
  return (
    <Dialog title={id} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={submit}>
        {!isCli && (
          <>
            {type !== 'vertex' && (
              <Input
                label="API key"
                name="apiKey"
                type="password"
                hint={hasKey ? 'Leave it empty to keep the key. A new host needs it again.' : undefined}
              />
            )}
            <Input label="Address" name="baseUrl" type="url" defaultValue={baseUrl ?? ''} />
            <ConnectionFields type={type} stored={provider} />
          </>
        )}
        <Input label="Calls at a time" name="calls" type="number" min={1} required defaultValue={maxConcurrent} />
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}
