import { type Change, warningsOn } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { Loaded, Notice, Worded } from '../ui/feedback.tsx';
import { labelOf, TONES, toneOf } from '../ui/status.tsx';
import { ChangeActions } from './change-actions.tsx';
import { DiffView } from './diff-view.tsx';
import { GateChecks } from './gate-checks.tsx';

function Diff({ change: { progress, work, files }, diff }: { change: Change; diff: string }): ReactNode {
  if (progress && !diff) return <p className="text-muted">Nothing has changed so far.</p>;
  if (progress || work) return <DiffView diff={diff} />;
  return <p className="text-muted">An earlier Cadre kept no diff of this work. It changed {files.join(', ')}.</p>;
}

export function ChangeDetail({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /changes/:id', { id })}>
      {({ change, diff }) => (
        <div className="space-y-4">
          {change.reason && (
            <Notice tone={toneOf(change.status)}>
              <span className="line-clamp-6">
                <Worded text={change.reason} />
              </span>
              {change.status === 'held' && change.ref && (
                <span className="mt-1 block text-xs wrap-anywhere">
                  It is kept in git as <code>{change.ref}</code>
                </span>
              )}
            </Notice>
          )}
          {warningsOn(change).map((note) => (
            <Notice key={note} tone="warn">
              {note}
            </Notice>
          ))}
          {change.gate && (
            <div className="card px-3 py-1.5">
              <p className={`py-1 font-medium ${TONES[toneOf(change.gate.status)].text}`}>
                {labelOf(change.gate.status)}
              </p>
              <GateChecks result={change.gate} />
            </div>
          )}
          <ChangeActions change={change} />
          <Diff change={change} diff={diff} />
        </div>
      )}
    </Loaded>
  );
}
