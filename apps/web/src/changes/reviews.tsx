import { type Change, describeFinding, latestReviews, type Review } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useNames } from '../api/workplace.ts';
import { plural } from '../lib/format.ts';
import { Disclosure } from '../ui/disclosure.tsx';
import { StateBadge } from '../ui/status.tsx';

function ReviewRow({ review, name }: { review: Review; name: string }): ReactNode {
  const { conversationId, verdict, findings } = review;
  return (
    <div className="space-y-1 py-1.5">
      <div className="flex items-center justify-between gap-2">
        <Link href={`/c/${conversationId}`} className="truncate font-medium text-accent hover:underline">
          Review by {name}
        </Link>
        <StateBadge state={verdict === 'pending' ? 'running' : verdict} />
      </div>
      <ul className="list-disc space-y-1 pl-5 wrap-anywhere whitespace-pre-wrap empty:hidden">
        {[...new Set(findings.map(describeFinding))].map((finding) => (
          <li key={finding}>{finding}</li>
        ))}
      </ul>
    </div>
  );
}

export function Reviews({ change: { reviews, project } }: { change: Change }): ReactNode {
  const nameOf = useNames(project);
  if (reviews.length === 0) return null;
  const latest = latestReviews(reviews);
  const earlier = reviews.filter((review) => !latest.includes(review));
  const row = (review: Review): ReactNode => (
    <ReviewRow key={review.conversationId} review={review} name={nameOf(review.agent)} />
  );
  return (
    <section aria-label="Reviews" className="card px-3 py-1.5">
      {latest.map(row)}
      {earlier.length > 0 && (
        <Disclosure summary={<span className="text-muted">{plural(earlier.length, 'earlier review')}</span>}>
          {earlier.map(row)}
        </Disclosure>
      )}
    </section>
  );
}
