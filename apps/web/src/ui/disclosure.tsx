import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { classes } from '../lib/format.ts';

interface DisclosureProps {
  summary: ReactNode;
  /** Controls that sit beside the summary, outside its button. */
  aside?: ReactNode;
  startsOpen?: boolean;
  className?: string;
  children: ReactNode;
}

/** Its content is rendered only while it is open, which keeps long transcripts cheap. */
export function Disclosure({ summary, aside, startsOpen = false, className, children }: DisclosureProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? startsOpen;
  return (
    <div className="min-w-0">
      <div className={classes('flex items-center gap-2', className)}>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setChosen(!isOpen)}
          className="flex min-h-7 min-w-0 flex-1 items-center gap-2 rounded-md text-left"
        >
          <ChevronRight className={classes('size-3.5 text-muted transition-transform', isOpen && 'rotate-90')} />
          {summary}
        </button>
        {aside}
      </div>
      {isOpen && children}
    </div>
  );
}
