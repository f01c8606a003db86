import type { Change, ChangeAction } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { useProject } from '../api/workplace.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Form, TextArea } from '../ui/form.tsx';

/** A failed gate's output is left out, since the change itself shows it. */
function rethrowInShort(cause: Error): never {
  throw new Error(cause.message.split('\n\n')[0], { cause });
}

export function ChangeActions({ change }: { change: Change }): ReactNode {
  const { id, status, title, work, gate, order } = change;
  const hasBranches = useProject(change.project)?.isRepository !== false;
  const [asking, setAsking] = useState<'retry' | 'discard' | 'force' | 'undo' | null>(null);
  const close = (): void => setAsking(null);
  const { mutate, isPending, variables } = useTask(async (body: ChangeAction) => {
    toast((await call('POST /changes/:id', { id, body }).catch(rethrowInShort)).outcome);
    close();
  });
  const underWay = order ?? (isPending ? variables.action : null);
  const disabled = underWay !== null;
  const isWaiting = status === 'held' || status === 'review';
  const facesGate = status === 'held' || status === 'undone';
  if (status === 'landed' ? !work : !isWaiting && !facesGate) return null;
  return (
    <Actions>
      {status === 'landed' ? (
        <Button disabled={disabled} isBusy={underWay === 'undo'} onClick={() => setAsking('undo')}>
          Undo…
        </Button>
      ) : (
        <>
          <Button
            look="primary"
            disabled={disabled}
            isBusy={underWay === 'land'}
            onClick={() => mutate({ action: 'land' })}
          >
            {status === 'held' ? 'Check and land' : 'Land'}
          </Button>
          {isWaiting && (
            <Button disabled={disabled} onClick={() => setAsking('retry')}>
              Retry…
            </Button>
          )}
          {hasBranches && (
            <Button disabled={disabled} onClick={() => mutate({ action: 'branch' })}>
              Make a branch
            </Button>
          )}
          {facesGate && (
            <Button disabled={disabled} onClick={() => setAsking('force')}>
              Land unchecked…
            </Button>
          )}
          {isWaiting && (
            <Button look="danger" disabled={disabled} onClick={() => setAsking('discard')}>
              Discard…
            </Button>
          )}
        </>
      )}
      {status === 'held' && gate?.redefined && (
        <p className="w-full text-xs text-muted">“Check and land” accepts the checks as this work defines them.</p>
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
