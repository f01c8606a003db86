import type { Approval } from '@cadre/protocol';
import type { ChangeEvent, ReactNode } from 'react';
import { useKept } from '../lib/kept.ts';
import { Actions, Button } from '../ui/button.tsx';
import { TextArea } from '../ui/form.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { keyOf, useAnswer } from './answer.ts';

interface Draft {
  step: 'reading' | 'editing' | 'commenting';
  text: string;
}

const READING: Draft = { step: 'reading', text: '' };

export function PlanReview({ approval, plan }: { approval: Approval; plan: string }): ReactNode {
  const { answer, disabled } = useAnswer(approval);
  const [{ step, text }, keep] = useKept(keyOf(approval), READING);
  const typed = {
    value: text,
    onChange: ({ target }: ChangeEvent<HTMLTextAreaElement>) => keep({ step, text: target.value }),
  };

  if (step === 'editing') {
    return (
      <>
        <TextArea label="Plan" rows={14} autoFocus {...typed} />
        <Actions>
          <Button look="primary" disabled={disabled || !text.trim()} onClick={() => answer({ decision: 'once', text })}>
            Approve my version
          </Button>
          <Button onClick={() => keep(READING)}>Discard edits</Button>
        </Actions>
      </>
    );
  }
  if (step === 'commenting') {
    return (
      <>
        <Markdown text={plan} />
        <TextArea label="What should change" autoFocus {...typed} />
        <Actions>
          <Button look="primary" disabled={disabled} onClick={() => answer({ decision: 'deny', reason: text })}>
            Send back
          </Button>
          <Button onClick={() => keep(READING)}>Cancel</Button>
        </Actions>
      </>
    );
  }
  return (
    <>
      <Markdown text={plan} />
      <p className="text-xs text-muted">Nothing is changed or run until you approve.</p>
      <Actions>
        <Button look="primary" disabled={disabled} onClick={() => answer({ decision: 'once' })}>
          Approve
        </Button>
        <Button disabled={disabled} onClick={() => keep({ step: 'editing', text: plan })}>
          Edit
        </Button>
        <Button disabled={disabled} onClick={() => keep({ step: 'commenting', text: '' })}>
          Send back…
        </Button>
      </Actions>
    </>
  );
}
