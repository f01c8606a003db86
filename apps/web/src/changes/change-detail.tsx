import { type Change, latestFindings, warningsOn } from '@cadre/protocol';
import { type ReactNode, useMemo } from 'react';
import { useNames } from '../api/workplace.ts';
import { inScreenWords } from '../lib/wording.ts';
import { BranchLink } from '../target/branch-link.tsx';
import { LinkButton } from '../ui/button.tsx';
import { Notice, Worded } from '../ui/feedback.tsx';
import { labelOf, TONES, toneOf } from '../ui/status.tsx';
import { ChangeActions } from './change-actions.tsx';
import { ChangeDiff } from './change-diff.tsx';
import { landedUnchecked, shortCommit } from './change-state.ts';
import { CommentsBar } from './comments-bar.tsx';
import { FindingsInDiff } from './findings.tsx';
import { GateChecks } from './gate-checks.tsx';
import { Reviews } from './reviews.tsx';

function Reason({ change: { status, reason, ref } }: { change: Change }): ReactNode {
  if (!reason) return null;
  const trust = <LinkButton href="/settings/project">Open the project’s settings</LinkButton>;
  return (
    <Notice tone={toneOf(status)} actions={reason.includes('`cadre trust`') && trust}>
      <span className="line-clamp-6">
        <Worded text={inScreenWords(reason)} />
      </span>
      {status === 'held' && ref && (
        <span className="mt-1 block text-xs wrap-anywhere">
          It is kept in git as <code>{ref}</code>
        </span>
      )}
    </Notice>
  );
}

function Whereabouts({ change: { project, branch, commit } }: { change: Change }): ReactNode {
  if (!branch && !commit) return null;
  return (
    <p className="text-muted">
      {commit ? <Worded text={`Committed as \`${shortCommit(commit)}\` ${branch ? 'on ' : ''}`} /> : 'For '}
      {branch ? <BranchLink cwd={project} name={branch} /> : 'in your checkout'}
    </p>
  );
}

/** The diff is read by itself, so that whatever becomes of it, the actions stay. */
export function ChangeDetail({ change }: { change: Change }): ReactNode {
  const { id, gate, agent, project, reviews } = change;
  const nameOf = useNames(project);
  const findings = useMemo(
    () => latestFindings(reviews).map((finding) => ({ ...finding, agent: nameOf(finding.agent) })),
    [reviews, nameOf],
  );
  return (
    <div className="space-y-4">
      <Whereabouts change={change} />
      <Reason change={change} />
      {warningsOn(change).map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {landedUnchecked(change) && <Notice tone="warn">It landed unchecked, without passing a gate.</Notice>}
      {gate && (
        <div className="card px-3 py-1.5">
          <p className={`py-1 font-medium ${TONES[toneOf(gate.status)].text}`}>{labelOf(gate.status)}</p>
          <GateChecks result={gate} />
        </div>
      )}
      <Reviews change={change} />
      <ChangeActions change={change} />
      <FindingsInDiff value={findings}>
        <ChangeDiff id={id} />
      </FindingsInDiff>
      <CommentsBar subject={id} recipient={change} writer={nameOf(agent)} />
    </div>
  );
}
