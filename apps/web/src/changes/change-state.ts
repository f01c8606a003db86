import type { Change } from '@cadre/protocol';
import type { State } from '../ui/status.tsx';

/** A writer's first command opens a change, though it may never write anything. */
export function isWorthShowing({ status, files }: Change): boolean {
  return status !== 'open' || files.length > 0;
}

export function stateOfChange({ status, awaits, order }: Change): State {
  return order ?? awaits ?? status;
}

export function landedUnchecked({ status, gate }: Change): boolean {
  return status === 'landed' && gate?.status !== 'green';
}

export function shortCommit(id: string): string {
  return id.slice(0, 7);
}
