import type { ReactNode } from 'react';
import type { LiveReply } from '../api/live-reply.ts';
import { useStore } from '../lib/store.ts';
import { Spinner } from '../ui/button.tsx';
import { GrowingMarkdown } from '../ui/markdown.tsx';
import { Byline } from './byline.tsx';
import { Reasoning } from './reply-row.tsx';

interface LiveRowProps {
  live: LiveReply;
  /** Given when the reply opens a turn. */
  author: string | undefined;
  /** What to say until there is text, if anything is going on. */
  waiting: string | undefined;
}

/** The only part of a transcript that is drawn again for each delta. */
export function LiveRow({ live, author, waiting }: LiveRowProps): ReactNode {
  const { text, reasoning } = useStore(live.progress);
  if (!text && !reasoning && !waiting) return null;
  return (
    <article aria-busy>
      {author && <Byline name={author} />}
      <Reasoning text={reasoning} />
      {text ? (
        <div className={author ? '' : 'pt-2'}>
          <GrowingMarkdown text={text} />
        </div>
      ) : (
        <p role="status" className="flex min-h-7 items-center gap-2 text-muted">
          <Spinner /> {waiting ?? 'Thinking…'}
        </p>
      )}
    </article>
  );
}
