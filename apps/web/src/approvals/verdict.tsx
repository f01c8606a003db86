import type { Answer, Approval, Plan } from '@cadre/protocol';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Form, Input } from '../ui/form.tsx';

interface VerdictProps {
  approval: Approval;
  yes: string;
  no: string;
  /** An edited plan to accept in place of the proposed one. */
  plan?: Plan;
  /** While there is one, the only answer is to send the work back with it, so that it cannot be lost. */
  comment?: string;
  children?: ReactNode;
}

/** The next card moves to where an answered one was, and the second half of a double click must not approve it. */
export function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

export function Verdict({ approval: { id, question }, yes, no, plan, comment, children }: VerdictProps): ReactNode {
  const { mutate, isPending, isSuccess } = useAction('POST /approvals/:id');
  const [isDenying, setDenying] = useState(false);
  const answer = (body: Answer): void => mutate({ id, body });
  const isTool = question.kind === 'tool';
  const disabled = isPending || isSuccess;
  if (comment) {
    return (
      <Actions onClickCapture={ignoreRepeatedClick}>
        <Button look="primary" disabled={disabled} onClick={() => answer({ decision: 'deny', reason: comment })}>
          Send back
        </Button>
        {children}
      </Actions>
    );
  }
  if (isDenying) {
    return (
      <Form onSubmit={(text) => answer({ decision: 'deny', reason: text('reason') || undefined })}>
        <Input label="Reason" name="reason" hint="Optional. The agent is told, so it can try another way." autoFocus />
        <Actions>
          <Button type="submit" look="danger" disabled={disabled}>
            {no}
          </Button>
          <Button onClick={() => setDenying(false)}>Back</Button>
        </Actions>
      </Form>
    );
  }
  return (
    <Actions onClickCapture={ignoreRepeatedClick}>
      <Button look="primary" disabled={disabled} onClick={() => answer({ decision: 'once', plan })}>
        {yes}
      </Button>
      {isTool && (
        <Button disabled={disabled} onClick={() => answer({ decision: 'always' })}>
          Always for this project
        </Button>
      )}
      {children}
      <Button disabled={disabled} onClick={() => (isTool ? setDenying(true) : answer({ decision: 'deny' }))}>
        {isTool ? `${no}…` : no}
      </Button>
    </Actions>
  );
}
