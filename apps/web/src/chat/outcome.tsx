import type { Change, Failure, Run } from '@cadre/protocol';
import { stateOfChange } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Notice } from '../ui/feedback.tsx';

export function Rule({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="my-4 flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t after:flex-1 after:border-t">
      {children}
    </p>
  );
}

export function EndedRun({ run }: { run: Run }): ReactNode {
  if (!run.error) return <Rule>Stopped</Rule>;
  return (
    <div className="my-3">
      <Notice tone="bad">{run.error.message}</Notice>
    </div>
  );
}

function FailingCheckout({ change: { id, reason } }: { change: Change }): ReactNode {
  return (
    <div className="my-3">
      <Notice tone="bad" actions={<LinkButton href={`/changes/${id}`}>Review or undo</LinkButton>}>
        {`${reason} The edits are still in your checkout.`}
      </Notice>
    </div>
  );
}

interface RequestFailureProps {
  conversationId: string;
  failure: Failure;
  /** Those of the request. */
  changes: Change[];
}

/** Why the latest request failed, with the way on. */
export function RequestFailure({ conversationId, failure, changes }: RequestFailureProps): ReactNode {
  const resume = useAction('POST /conversations/:id/resume');
  if (failure.code === 'verify-failed') {
    const failing = changes.findLast((change) => stateOfChange(change) === 'failing');
    if (failing) return <FailingCheckout change={failing} />;
    if (changes.some(({ status }) => status === 'undone'))
      return <Rule>The edits that failed the gate were undone</Rule>;
  }
  const providers = <LinkButton href="/settings/providers">Open providers</LinkButton>;
  const cures: Record<string, ReactNode> = {
    'no-model-configured': providers,
    'provider-error': providers,
    'budget-exceeded': (
      <>
        <Button
          look="primary"
          isBusy={resume.isPending}
          onClick={() => resume.mutate({ id: conversationId, body: {} })}
        >
          Raise the budget and resume
        </Button>
        <LinkButton href="/settings/usage">Budgets</LinkButton>
      </>
    ),
  };
  return (
    <div className="my-3">
      <Notice tone="bad" actions={cures[failure.code]}>
        {failure.message}
      </Notice>
    </div>
  );
}
