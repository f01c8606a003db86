import type { Change } from '@cadre/protocol';
import type { State } from '../ui/status.tsx';

/** Edits made in the checkout itself stay there however they end, so to have landed is not always a success. */
export function stateOfChange({ status, gate, unfinished }: Change): State {
  if (status !== 'landed') return status;
  if (gate && gate.status !== 'green') return 'failing';
  return unfinished ? 'unfinished' : status;
}
