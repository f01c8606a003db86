import type { Wait } from '@cadre/protocol';
import type { Actor } from './actor.ts';

/** Stores what a run or a job waits for, so that every screen can say so. */
export function noteWait({ id, store }: Actor, wait: Wait | null): void {
  const note = store.write(async (tx) => {
    await tx.runs.updateAll({ id, status: 'running' }, { wait });
    await tx.jobs.updateAll({ id, status: 'queued' }, { wait });
  });
  // The call matters more than the word on it.
  note.catch(() => undefined);
}
