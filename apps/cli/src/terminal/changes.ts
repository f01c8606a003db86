import { headline } from '@cadre/core';
import { type Change, stateOfChange } from '@cadre/protocol';
import type { Style } from './output.ts';

export function stateOf(change: Change): string {
  const state = stateOfChange(change);
  return state === change.status ? state : `left ${state}`;
}

export function landingLine(change: Change): [text: string, style: Style] {
  const state = stateOf(change);
  const files = headline(change.files.join(', '));
  if (state === 'landed') return [`${change.agent}: landed ${files}`, 'green'];
  const undo = change.work ? `\n  cadre changes show|undo ${change.id}` : '';
  return [`${change.agent}: ${state} in your checkout: ${files}${undo}`, state === 'left failing' ? 'red' : 'yellow'];
}
