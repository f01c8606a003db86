import type { Task, Team } from '@cadre/protocol';

export const OPEN_RUN = ['running', 'stopping'] as const;
export const OPEN_TASK: readonly Task['status'][] = ['pending', 'in_progress'];
export const LIVE_TEAM: readonly Team['status'][] = ['running', 'replanning', 'stalled'];
