import type { Failure, Run } from '@cadre/protocol';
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

interface RequestFailureProps {
  conversationId: string;
  isRoot: boolean;
  failure: Failure;
}

/** Why the latest request failed, with the way on. */
export function RequestFailure({ conversationId, isRoot, failure }: RequestFailureProps): ReactNode {
  const resume = useAction('POST /conversations/:id/resume');

  const goOn = (label: string): ReactNode => (
    <Button look="primary" isBusy={resume.isPending} onClick={() => resume.mutate({ id: conversationId, body: {} })}>
      {label}
    </Button>
  );
  const providers = (
    <>
      {isRoot && goOn('Try again')}
      <LinkButton href="/settings/providers">Open providers</LinkButton>
    </>
  );
  const cures: Record<string, ReactNode> = {
    'no-model-configured': providers,
    'provider-error': providers,
    'budget-exceeded': (
      <>
        {goOn('Raise the budget and resume')}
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
