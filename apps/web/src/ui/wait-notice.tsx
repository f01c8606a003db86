import type { Wait } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { exactMoment } from '../lib/format.ts';
import { inScreenWords } from '../lib/wording.ts';
import { LinkButton } from './button.tsx';
import { Notice } from './feedback.tsx';

export function explainWait({ reason, until }: Wait): string {
  const why = inScreenWords(reason).replace(/\.?$/, '.');
  return until === null ? why : `${why} Waiting until ${exactMoment(until)}.`;
}

export function WaitNotice({ wait }: { wait: Wait }): ReactNode {
  return (
    <Notice tone="warn" actions={<LinkButton href="/settings/providers">Open providers</LinkButton>}>
      {explainWait(wait)}
    </Notice>
  );
}
