import type { Task } from '@cadre/protocol';
import type { UseMutationResult } from '@tanstack/react-query';
import { call, type InputOf } from '../api/client.ts';
import { useTask } from '../api/queries.ts';

export type Edits = InputOf<'PATCH /tasks/:id'>['body'];

interface Requeuing {
  card: Task;
  edits?: Edits;
}

async function requeue({ card: { id, status }, edits }: Requeuing): Promise<Task> {
  if (status === 'in_progress') await call('PATCH /tasks/:id', { id, body: { status: 'cancelled' } });
  return call('PATCH /tasks/:id', { id, body: { ...edits, status: status === 'pending' ? undefined : 'pending' } });
}

/** Makes a card pending with these edits, whatever its state: work on it is stopped first. */
export function useRequeue(): UseMutationResult<Task, Error, Requeuing> {
  return useTask(requeue);
}

export const TO_BACKLOG: Edits = { agentId: null };
