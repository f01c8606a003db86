import { headline } from '@cadre/core';
import type { Change } from '@cadre/protocol';
import type { Style } from './output.ts';

/** Edits made in the checkout itself stay there however they end, so to have landed is not always a success. */
export function stateOf({ status, gate, unfinished }: Change): Change['status'] | 'left failing' | 'left unfinished' {
  if (status !== 'landed') return status;
  if (gate && gate.status !== 'green') return 'left failing';
  return unfinished ? 'left unfinished' : status;
}

export function landingLine(change: Change): [text: string, style: Style] {
  const state = stateOf(change);
  const files = headline(change.files.join(', '));
  if (state === 'landed') return [`${change.agent}: landed ${files}`, 'green'];
  const undo = change.work ? `\n  cadre changes show|undo ${change.id}` : '';
  return [`${change.agent}: ${state} in your checkout: ${files}${undo}`, state === 'left failing' ? 'red' : 'yellow'];
}
