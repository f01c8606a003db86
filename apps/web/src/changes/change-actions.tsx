import type { Change, ChangeAction } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Form, TextArea } from '../ui/form.tsx';

/** A failed gate's output is left out, since the change itself shows it. */
function rethrowInShort(cause: Error): never {
  throw new Error(cause.message.split('\n\n')[0], { cause });
}

export function ChangeActions({ change: { id, status, title, work } }: { change: Change }): ReactNode {
  const [asking, setAsking] = useState<'retry' | 'discard' | 'force' | 'undo' | null>(null);
  const close = (): void => setAsking(null);
  const { mutate, isPending, variables } = useTask(async (body: ChangeAction) => {
    toast((await call('POST /changes/:id', { id, body }).catch(rethrowInShort)).outcome);
    close();
  });
  const isWaiting = status === 'held' || status === 'review';
  if (!isWaiting && !(status === 'landed' && work)) return null;
  return (
    <Actions>
      {isWaiting ? (
        <>
          <Button
            look="primary"
            isBusy={isPending && variables.action === 'land'}
            onClick={() => mutate({ action: 'land' })}
          >
            {status === 'held' ? 'Check and land' : 'Land'}
          </Button>
          <Button disabled={isPending} onClick={() => setAsking('retry')}>
            Retry…
          </Button>
          <Button disabled={isPending} onClick={() => mutate({ action: 'branch' })}>
            Make a branch
          </Button>
          {status === 'held' && (
            <Button disabled={isPending} onClick={() => setAsking('force')}>
              Land unchecked…
            </Button>
          )}
          <Button look="danger" disabled={isPending} onClick={() => setAsking('discard')}>
            Discard…
          </Button>
        </>
      ) : (
        <Button isBusy={isPending} onClick={() => setAsking('undo')}>
          Undo…
        </Button>
      )}
      {asking === 'retry' && (
        <Dialog title="Send it back to its writer" onClose={close}>
          <Form onSubmit={(text) => mutate({ action: 'retry', comment: text('comment') || undefined })}>
            <TextArea label="Comment" name="comment" hint="Optional. What should be done differently?" />
            <Button type="submit" look="primary" isBusy={isPending}>
              Retry
            </Button>
          </Form>
        </Dialog>
      )}
      {asking === 'force' && (
        <Confirm
          title="Land without the gate?"
          verb="Land unchecked"
          onClose={close}
          onConfirm={() => mutate({ action: 'land', skipGate: true })}
        >
          Your checkout may then fail its checks. The landing can be undone.
        </Confirm>
      )}
      {asking === 'discard' && (
        <Confirm
          title="Discard this work?"
          verb="Discard"
          onClose={close}
          onConfirm={() => mutate({ action: 'discard' })}
        >
          “{title}” will never land. Your checkout stays as it is.
        </Confirm>
      )}
      {asking === 'undo' && (
        <Confirm title="Undo this landing?" verb="Undo" onClose={close} onConfirm={() => mutate({ action: 'undo' })}>
          “{title}” is taken out of your checkout. What came after it stays.
        </Confirm>
      )}
    </Actions>
  );
}
