import type { Task } from '@cadre/protocol';
import type { State } from '../ui/status.tsx';

export function stateOfTask({ status, blocked }: Task): State {
  return status === 'in_progress' && blocked ? 'blocked' : status;
}

export function isOpen({ status }: Task): boolean {
  return status === 'pending' || status === 'in_progress';
}

/** Only a board's own card can be assigned or run again; a team's tasks are its lead's. */
export function canAssign({ status, teamId }: Task): boolean {
  return status === 'pending' && !teamId;
}

export function canReopen(task: Task): boolean {
  return !isOpen(task) && !task.teamId;
}
