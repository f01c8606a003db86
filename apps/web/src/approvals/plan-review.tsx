import type { Answer, Approval } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import { Actions, Button } from '../ui/button.tsx';
import { TextArea } from '../ui/form.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { useUnsent } from './unsent.ts';
import { ignoreRepeatedClick } from './verdict.tsx';

export function PlanReview({ approval: { id }, plan }: { approval: Approval; plan: string }): ReactNode {
  const { mutateAsync, isPending, isSuccess } = useAction('POST /approvals/:id');
  const [edited, setEdited] = useUnsent(`plan ${id}`);
  const [comment, setComment] = useUnsent(`comment ${id}`);
  const [step, setStep] = useState(edited ? 'editing' : comment ? 'commenting' : 'reading');
  const disabled = isPending || isSuccess;

  function forget(): void {
    setEdited('');
    setComment('');
  }
  function begin(next: typeof step): void {
    forget();
    if (next === 'editing') setEdited(plan);
    setStep(next);
  }
  const answer = (body: Answer): void => void mutateAsync({ id, body }).then(forget, () => undefined);

  if (step === 'editing') {
    return (
      <>
        <TextArea label="Plan" rows={14} autoFocus value={edited} onChange={({ target }) => setEdited(target.value)} />
        <Actions onClickCapture={ignoreRepeatedClick}>
          <Button
            look="primary"
            disabled={disabled || !edited.trim()}
            onClick={() => answer({ decision: 'once', text: edited })}
          >
            Approve my version
          </Button>
          <Button onClick={() => begin('reading')}>Discard edits</Button>
        </Actions>
      </>
    );
  }
  if (step === 'commenting') {
    return (
      <>
        <Markdown text={plan} />
        <TextArea
          label="What should change"
          autoFocus
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
        <Actions onClickCapture={ignoreRepeatedClick}>
          <Button look="primary" disabled={disabled} onClick={() => answer({ decision: 'deny', reason: comment })}>
            Send back
          </Button>
          <Button onClick={() => begin('reading')}>Cancel</Button>
        </Actions>
      </>
    );
  }
  return (
    <>
      <Markdown text={plan} />
      <p className="text-xs text-muted">Nothing is changed or run until you approve.</p>
      <Actions onClickCapture={ignoreRepeatedClick}>
        <Button look="primary" disabled={disabled} onClick={() => answer({ decision: 'once' })}>
          Approve
        </Button>
        <Button disabled={disabled} onClick={() => begin('editing')}>
          Edit
        </Button>
        <Button disabled={disabled} onClick={() => begin('commenting')}>
          Send back…
        </Button>
      </Actions>
    </>
  );
}
