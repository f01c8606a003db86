import type { GateTrial as Trial } from '@cadre/protocol';
import { describeTrial } from '@cadre/protocol';
import { type ReactNode, useEffect, useState } from 'react';
import { call } from '../../api/client.ts';
import { GateChecks } from '../../changes/gate-checks.tsx';
import { Spinner } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';

export function GateTrial({ cwd, onClose }: { cwd: string; onClose(): void }): ReactNode {
  const [{ data: trial, error }, setOutcome] = useState<{ data?: Trial; error?: Error }>({});
  useEffect(() => {
    const stop = new AbortController();
    call('POST /project/gate/trial', { body: { cwd } }, stop.signal).then(
      (data) => setOutcome({ data }),
      (error: Error) => stop.signal.aborted || setOutcome({ error }),
    );
    return () => stop.abort();
  }, [cwd]);
  return (
    <Dialog title="Try the gate" onClose={onClose}>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {trial && (
        <div className="space-y-2">
          <Notice tone={trial.inWorktree.status === 'green' ? 'good' : 'bad'}>{describeTrial(trial)}</Notice>
          <GateChecks result={trial.inWorktree} />
        </div>
      )}
      {!trial && !error && (
        <p role="status" className="flex items-center gap-2 text-muted">
          <Spinner /> The checks are running. Close this to stop them.
        </p>
      )}
    </Dialog>
  );
}
