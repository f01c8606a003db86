import type { Answer, Approval } from '@cadre/protocol';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { forgetKept } from '../lib/kept.ts';

/** What the user enters on its card is kept under this key until it is answered. */
export function keyOf({ id }: Approval): string {
  return `approval ${id}`;
}

export function useAnswer(approval: Approval): { answer(body: Answer): void; disabled: boolean } {
  const { mutate, isPending, isSuccess } = useTask(async (body: Answer) => {
    await call('POST /approvals/:id', { id: approval.id, body });
    forgetKept(keyOf(approval));
  });
  return { answer: mutate, disabled: isPending || isSuccess };
}
