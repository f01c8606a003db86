import type { Halt, Run } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { inScreenWords } from '../lib/wording.ts';
import { Notice } from '../ui/feedback.tsx';
import { HaltNotice } from '../ui/halt-notice.tsx';

export function Rule({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="my-4 flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t after:flex-1 after:border-t">
      {children}
    </p>
  );
}

export function EndedRun({ run }: { run: Run }): ReactNode {
  if (!run.error) return <Rule>Stopped</Rule>;
  if (run.error.code === 'budget-exceeded') return <Rule>Stopped by a budget</Rule>;
  return (
    <div className="my-3">
      <Notice tone="bad">{inScreenWords(run.error.message)}</Notice>
    </div>
  );
}

export function HaltRow(props: { halt: Halt; isTitled?: boolean }): ReactNode {
  return (
    <div className="my-3">
      <HaltNotice {...props} />
    </div>
  );
}
