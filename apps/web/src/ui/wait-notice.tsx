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

/** `who` names the one that waits, for a place where that is not plain. */
export function WaitNotice({ wait, who }: { wait: Wait; who?: string }): ReactNode {
  const page = wait.isForWorkers ? 'workers' : 'providers';
  return (
    <Notice tone="warn" actions={<LinkButton href={`/settings/${page}`}>{`Open ${page}`}</LinkButton>}>
      {`${who ? `${who} cannot go on yet. ` : ''}${explainWait(wait)}`}
    </Notice>
  );
}
