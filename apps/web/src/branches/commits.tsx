import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { landedUnchecked, shortCommit } from '../changes/change-state.ts';
import { dotted, moment, plural } from '../lib/format.ts';
import { Rows } from '../ui/rows.tsx';
import type { BranchPage } from './branch-page.ts';

const ROW = 'flex min-h-9 items-center gap-3 px-3.5';

/** A commit that Cadre made leads to its change, with its gate's result and Undo. */
export function Commits({ commits, changes }: BranchPage): ReactNode {
  const rows = commits.map(({ id, subject, author, at }) => {
    const change = changes.find(({ commit }) => commit === id);
    const remark = change && landedUnchecked(change) && 'Not gated';
    const content = (
      <>
        <code className={`text-xs ${change ? 'text-accent' : 'text-muted'}`}>{shortCommit(id)}</code>
        <span className="min-w-0 flex-1 py-2">
          <span className="block wrap-anywhere">{subject}</span>
          <span className="block truncate text-xs text-muted">{dotted(author, moment(at), remark)}</span>
        </span>
      </>
    );
    return change ? (
      <Link key={id} href={`/changes/${change.id}`} className={`${ROW} hover:bg-panel`}>
        {content}
      </Link>
    ) : (
      <div key={id} className={ROW}>
        {content}
      </div>
    );
  });
  const heading = (
    <h2 key="heading" className={`${ROW} bg-panel font-medium`}>
      {plural(commits.length, 'commit')}
    </h2>
  );
  return (
    <section aria-label="Commits" className="min-w-0">
      <Rows most={5} rows={[heading, ...rows]} />
    </section>
  );
}
