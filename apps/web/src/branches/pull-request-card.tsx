import type { PullRequest } from '@cadre/protocol';
import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural, sentence } from '../lib/format.ts';
import { Rows } from '../ui/rows.tsx';
import { CheckNow } from './check-now.tsx';
import { CHECKS, REVIEWS, Shown, standingOf, WORST_FIRST } from './signals.tsx';

const ROW = 'flex min-h-9 items-center justify-between gap-3 px-3.5';

/** The address comes from the forge, or from whoever reported a check to it. */
function Outside({ href, children }: { href: string | null; children: ReactNode }): ReactNode {
  const text = <span className="truncate">{children}</span>;
  if (!href || !/^https?:\/\//i.test(href)) return text;
  return (
    <a
      href={href}
      target="_blank"
      rel="noopener noreferrer"
      className="flex min-w-0 items-center gap-1 hover:underline"
    >
      {text}
      <ArrowUpRight className="size-3.5 text-muted" />
    </a>
  );
}

interface PullRequestProps {
  pullRequest: PullRequest;
  project: string;
  unpushed: number;
}

export function PullRequestCard({ pullRequest, project, unpushed }: PullRequestProps): ReactNode {
  const { number, url, state, checks, review } = pullRequest;
  const isOpen = state === 'open';
  const sorted = checks.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  const verdict = REVIEWS[review];
  const rows = [
    <div key="heading" className={`${ROW} bg-panel pr-1`}>
      <h2 className="min-w-0 font-medium">
        <Outside href={url}>Pull request #{number}</Outside>
      </h2>
      <span className="mr-auto flex">
        <Shown signal={standingOf(pullRequest)} />
      </span>
      {isOpen && <CheckNow cwd={project} />}
    </div>,
    isOpen && unpushed > 0 && (
      <p key="unpushed" className={`${ROW} py-2 text-warn`}>
        It lacks {plural(unpushed, 'commit')} of this branch, which its checks and review have not seen.
      </p>
    ),
    <div key="review" className={ROW}>
      Review {verdict ? <Shown signal={verdict} /> : <span className="text-xs text-muted">None</span>}
    </div>,
    checks.length === 0 && (
      <div key="checks" className={ROW}>
        Checks <span className="text-xs text-muted">None reported</span>
      </div>
    ),
    ...sorted.map((check, position) => {
      const [word, tone, icon] = CHECKS[check.state];
      return (
        // biome-ignore lint/suspicious/noArrayIndexKey: two checks may have one name
        <div key={position} className={ROW}>
          <Outside href={check.url}>{check.name}</Outside>
          <Shown signal={[sentence(word), tone, icon]} />
        </div>
      );
    }),
  ];
  return (
    <section aria-label="Pull request" className="min-w-0">
      <Rows most={6} rows={rows.filter(Boolean)} />
    </section>
  );
}
