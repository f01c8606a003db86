import { type Change, type GateResult, warningsOn } from '@cadre/protocol';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link } from 'wouter';
import { useNames } from '../api/workplace.ts';
import { dotted, folderName, listed, plural } from '../lib/format.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Disclosure } from '../ui/disclosure.tsx';
import { Loading, Worded } from '../ui/feedback.tsx';
import { labelOf, StateBadge, StateIcon } from '../ui/status.tsx';
import { landedUnchecked, shortCommit, stateOfChange } from './change-state.ts';
import { GateChecks } from './gate-checks.tsx';

const ChangeDetail = lazy(async () => ({ default: (await import('./change-detail.tsx')).ChangeDetail }));

export function ChangeSummary({ change, detail }: { change: Change; detail?: string | false }): ReactNode {
  const { agent, files, gate, status, reason, commit } = change;
  const warnings = warningsOn(change);
  const facts = dotted(
    useNames(change.project)(agent),
    files.length === 1 ? files[0] : plural(files.length, 'file'),
    landedUnchecked(change) ? 'Not gated' : gate && labelOf(gate.status),
    commit && `Commit ${shortCommit(commit)}`,
    detail,
  );
  return (
    <>
      <span className="min-w-0 flex-1 py-2">
        <span className="block truncate font-medium">{change.title}</span>
        <span className="block text-xs wrap-anywhere text-muted">{facts}</span>
        {status === 'held' && (
          <span className="block truncate text-xs text-muted">
            <Worded text={inScreenWords(reason ?? '')} />
          </span>
        )}
        {warnings.length > 0 && (
          <span className="line-clamp-2 text-xs wrap-anywhere text-warn">
            <Worded text={warnings.join(' ')} />
          </span>
        )}
      </span>
      <StateBadge state={stateOfChange(change)} />
    </>
  );
}

export function ChangeCard({ change, showsProject = false }: { change: Change; showsProject?: boolean }): ReactNode {
  const link = (
    <Link href={`/changes/${change.id}`} className="text-xs font-medium text-accent hover:underline max-sm:hidden">
      Review
    </Link>
  );
  const summary = (
    <ChangeSummary change={change} detail={showsProject && dotted(folderName(change.project), change.branch)} />
  );
  return (
    <section aria-label={`Change: ${change.title}`} className="card my-2">
      <Disclosure className="px-3" summary={summary} aside={link}>
        <div className="border-t p-3">
          <Suspense fallback={<Loading />}>
            <ChangeDetail change={change} />
          </Suspense>
        </div>
      </Disclosure>
    </section>
  );
}

export function FailedGate({ result, changes }: { result: GateResult; changes: Change[] }): ReactNode {
  const nameOf = useNames(changes[0]?.project);
  const writers = listed([...new Set(changes.map(({ agent }) => nameOf(agent)))]);
  const summary = (
    <>
      <StateIcon state={result.status} isSilent />
      <span className="truncate">
        <span className="font-medium">{labelOf(result.status)}</span>{' '}
        <span className="ml-1 text-muted">
          on the {changes.length > 1 && 'combined '}work of {writers}
          {changes.length === 1 && `: ${changes[0]?.title}`}
        </span>
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <div className="ml-5.5">
        <GateChecks result={result} />
      </div>
    </Disclosure>
  );
}
