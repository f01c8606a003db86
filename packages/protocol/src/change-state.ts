import type { Change } from './changes.ts';

/** Edits made in the checkout itself stay there however they end, so to have landed is not always a success. */
export function stateOfChange({ status, gate, unfinished }: Change): Change['status'] | 'failing' | 'unfinished' {
  if (status !== 'landed') return status;
  if (gate && gate.status !== 'green') return 'failing';
  return unfinished ? 'unfinished' : status;
}
