import type { ProviderSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../../api/queries.ts';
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
  const save = useAction('PUT /providers/:id');
  const submit = (text: (name: string) => string, _: FormData, forget: () => void): void => {
    const connection = isCli
      ? {}
      : { apiKey: text('apiKey') || undefined, baseUrl: text('baseUrl') || null, ...connectionEdit(text) };
    const calls = Number(text('calls'));
    const onDone = (): void => {
      forget();
      onClose();
      onSaved();
    };
    save.mutate({ id, body: { ...connection, maxConcurrent: calls === maxConcurrent ? undefined : calls } }, onDone);
  };
  return (
    <Dialog title={id} onClose={onClose}>
      <Form keptAs={`provider ${id}`} onSubmit={submit}>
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
