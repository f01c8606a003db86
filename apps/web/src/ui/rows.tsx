import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { Button } from './button.tsx';

/** A dense list, of which the first `most` are shown unasked. */
export function Rows({ most = Number.POSITIVE_INFINITY, rows }: { most?: number; rows: ReactNode[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const left = showsAll ? 0 : rows.length - most;
  return (
    <div className="card divide-y overflow-hidden">
      {left > 1 ? rows.slice(0, most) : rows}
      {left > 1 && (
        <Button look="quiet" className="w-full rounded-none text-xs" onClick={() => setShowsAll(true)}>
          Show {left} more
        </Button>
      )}
    </div>
  );
}

interface LinkRowProps {
  href: string;
  icon: ReactNode;
  title: string;
  detail: string;
  /** Stands at the end, or on a phone below. */
  children?: ReactNode;
}

export function LinkRow({ href, icon, title, detail, children }: LinkRowProps): ReactNode {
  return (
    <Link href={href} className="flex gap-3 px-3.5 py-2.5 hover:bg-panel">
      <span className="grid size-5 shrink-0 place-items-center">{icon}</span>
      <span className="flex min-w-0 flex-1 gap-x-4 gap-y-1 max-sm:flex-col sm:items-center">
        <span className="min-w-0 flex-1">
          <span className="block truncate leading-5 font-medium">{title}</span>
          <span className="line-clamp-2 text-xs wrap-anywhere text-muted">{detail}</span>
        </span>
        <span className="flex flex-wrap gap-x-3 gap-y-1 empty:hidden sm:max-w-3/5 sm:justify-end">{children}</span>
      </span>
    </Link>
  );
}
