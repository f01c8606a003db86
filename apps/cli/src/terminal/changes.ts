import { headline } from '@cadre/core';
import type { Change } from '@cadre/protocol';
import type { Style } from './output.ts';

export function landingLine({ agent, files, notes }: Change): [text: string, style: Style] {
  return [
    [`${agent}: landed ${headline(files.join(', '))}`, ...notes].join('\n  '),
    notes.length > 0 ? 'yellow' : 'green',
  ];
}
