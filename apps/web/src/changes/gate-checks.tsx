import type { GateResult } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { dotted, duration } from '../lib/format.ts';
import { Output } from '../ui/code.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { labelOf, StateIcon, toneOf } from '../ui/status.tsx';

export function GateChecks({ result }: { result: GateResult }): ReactNode {
  return result.checks.map(({ name, status, output, durationMs }, position) => (
    <Disclosure
      // biome-ignore lint/suspicious/noArrayIndexKey: two checks may have one name
      key={position}
      startsOpen={toneOf(status) === 'bad'}
      summary={
        <>
          <StateIcon state={status} isSilent />
          <span className="flex-1 truncate font-medium">{name}</span>
          <span className="shrink-0 text-xs text-muted">
            {dotted(labelOf(status), status !== 'skipped' && duration(durationMs))}
          </span>
        </>
      }
    >
      <div className="pb-2">
        <Output text={output} />
      </div>
    </Disclosure>
  ));
}
