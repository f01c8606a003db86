import type { CheckResult, GateResult } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { dotted, duration } from '../lib/format.ts';
import { Output } from '../ui/code.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Notice } from '../ui/feedback.tsx';
import { labelOf, StateIcon, toneOf } from '../ui/status.tsx';

function Check({ check: { name, status, output, hint, durationMs } }: { check: CheckResult }): ReactNode {
  const summary = (
    <>
      <StateIcon state={status} isSilent />
      <span className="flex-1 truncate font-medium">{name}</span>
      <span className="shrink-0 text-xs text-muted">
        {dotted(labelOf(status), status !== 'skipped' && duration(durationMs))}
      </span>
    </>
  );
  return (
    <Disclosure startsOpen={toneOf(status) === 'bad'} summary={summary}>
      <div className="space-y-2 pb-2">
        <Output text={output} />
        {hint && <Notice tone="neutral">{hint}</Notice>}
      </div>
    </Disclosure>
  );
}

export function GateChecks({ result: { checks, redefined } }: { result: GateResult }): ReactNode {
  return (
    <>
      {redefined && (
        <p className="pb-1 wrap-anywhere text-muted">
          These are the checks as they were before this work changed {redefined.join(', ')}.
        </p>
      )}
      {checks.map((check, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two checks may have one name
        <Check key={position} check={check} />
      ))}
    </>
  );
}
