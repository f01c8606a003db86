import type { Task } from '@cadre/protocol';

/** What a button or a drop does to a card. Only an agent's work completes or fails one. */
export const MOVES = {
  rerun: { label: 'Run anew', column: 'in_progress', body: { status: 'pending' } },
  shelve: { label: 'Put in the backlog', column: 'pending', body: { status: 'pending', agentId: null } },
  cancel: { label: 'Cancel it', column: 'cancelled', body: { status: 'cancelled' } },
} as const;
export type Move = keyof typeof MOVES;

export function canMove({ status, teamId, agentId }: Task, move: Move): boolean {
  if (move === 'rerun') return status !== 'pending' && (teamId ?? agentId) !== null;
  if (move === 'shelve') return !teamId && (status !== 'pending' || agentId !== null);
  return status !== 'completed' && status !== 'cancelled';
}

export function moveTo(column: Task['status'], card: Task): Move | undefined {
  const moves = Object.keys(MOVES) as Move[];
  return moves.find((move) => column !== card.status && MOVES[move].column === column && canMove(card, move));
}
