import { headline } from '@cadre/core';
import type { Change, GateResult } from '@cadre/protocol';
import type { Style } from './output.ts';

type Line = [text: string, style: Style];

export function landingLine({ agent, files, notes }: Change): Line {
  const text = [`${agent}: landed ${headline(files.join(', '))}`, ...notes].join('\n  ');
  return [text, notes.length > 0 ? 'yellow' : 'green'];
}

interface Held {
  id: string;
  agent: string;
  ref?: string | null;
  reason?: string | null;
  notes?: string[];
}

export function heldLine({ id, agent, ref, reason, notes = [] }: Held): Line {
  const account = `held: the work of ${agent}${ref ? `, at ${ref}` : ''}. ${reason}`;
  return [[account, ...notes, `cadre changes show|land|retry|discard ${id}`].join('\n  '), 'yellow'];
}

export function describeRedefined({ redefined }: GateResult): string | undefined {
  return redefined && `These are the checks as they were before this work changed ${redefined.join(', ')}.`;
}
