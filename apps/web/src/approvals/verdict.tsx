import type { Approval, Plan } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { Actions, Button } from '../ui/button.tsx';
import { Form, Input } from '../ui/form.tsx';
import { keyOf, useAnswer } from './answer.ts';

interface VerdictProps {
  approval: Approval;
  yes: string;
  no: string;
  /** An edited plan to accept in place of the proposed one. */
  plan?: Plan;
  children?: ReactNode;
}

export function Verdict({ approval, yes, no, plan, children }: VerdictProps): ReactNode {
  const { answer, disabled } = useAnswer(approval);
  const [isDenying, setDenying] = useState(false);
  const isTool = approval.question.kind === 'tool';
  if (isDenying) {
    return (
      <Form
        keptAs={keyOf(approval)}
        onSubmit={(text) => answer({ decision: 'deny', reason: text('reason') || undefined })}
      >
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
    <Actions>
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
