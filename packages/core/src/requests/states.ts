import type { Task, Team } from '@cadre/protocol';
import type { Records } from '@cadre/store';

export const OPEN_RUN = ['running', 'stopping'] as const;
export const OPEN_TASK: readonly Task['status'][] = ['pending', 'in_progress'];
export const LIVE_TEAM: readonly Team['status'][] = ['running', 'replanning', 'stalled'];

export function currentTask(records: Records, conversationId: string): Promise<Task | undefined> {
  return records.tasks.last({ conversationId, status: 'in_progress' });
}
