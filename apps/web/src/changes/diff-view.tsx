import { memo, type ReactNode, useMemo, useState } from 'react';
import { dotted, plural } from '../lib/format.ts';
import { sum } from '../lib/lists.ts';
import { Button } from '../ui/button.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { Notice } from '../ui/feedback.tsx';
import { AT_ONCE, DiffLines } from './diff-lines.tsx';
import { type FileDiff, parseDiff } from './parse-diff.ts';

const FILES_AT_ONCE = 100;

export function Tally({ files }: { files: FileDiff[] }): ReactNode {
  return (
    <span className="shrink-0 text-xs font-medium tabular-nums">
      <span className="text-good">+{sum(files, ({ added }) => added)}</span>{' '}
      <span className="text-bad">−{sum(files, ({ removed }) => removed)}</span>
    </span>
  );
}

function File({ file, subject, startsOpen }: { file: FileDiff; subject: string; startsOpen: boolean }): ReactNode {
  const summary = (
    <>
      <span className="min-w-0 flex-1 py-2 text-xs wrap-anywhere">
        <code className="font-semibold">{file.path}</code>{' '}
        <span className="ml-1 text-muted">{dotted(...file.remarks)}</span>
      </span>
      {!file.cut && <Tally files={[file]} />}
    </>
  );
  return (
    <section aria-label={`Diff of ${file.path}`} className="card">
      <Disclosure className="sticky top-0 z-1 rounded-lg bg-card px-3" summary={summary} startsOpen={startsOpen}>
        <DiffLines file={file} subject={subject} />
      </Disclosure>
    </section>
  );
}

interface DiffProps {
  diff: string;
  /** The id of the change or branch, under which comments on its lines are kept. */
  subject: string;
}

function Files({ diff, subject }: DiffProps): ReactNode {
  const files = useMemo(() => parseDiff(diff), [diff]);
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const cut = files.find((file) => file.cut)?.cut;
  let drawn = 0;
  return (
    <div className="space-y-3">
      <p className="flex flex-wrap items-baseline gap-x-2 font-medium">
        {plural(files.length, 'file')} {cut ? 'shown' : 'changed'} {!cut && <Tally files={files} />}
        <span className="ml-auto text-xs font-normal text-muted">Pick a line’s number to comment on it</span>
      </p>
      {cut && (
        <Notice tone="neutral">
          {`This diff is too large to show whole. ${cut.replace(/^[^.]*\. /, '').replace(/git diff .*/, '`$&`')}`}
        </Notice>
      )}
      {files.slice(0, shown).map((file) => {
        const startsOpen = files.length === 1 || drawn + file.lines.length <= AT_ONCE;
        if (startsOpen) drawn += file.lines.length;
        return <File key={`${file.path} ${file.remarks[0]}`} file={file} subject={subject} startsOpen={startsOpen} />;
      })}
      {files.length > shown && (
        <Button className="w-full" onClick={() => setShown(shown + FILES_AT_ONCE)}>
          Show more ({plural(files.length - shown, 'file')} left)
        </Button>
      )}
    </div>
  );
}

export const DiffView = memo(
  (props: DiffProps): ReactNode => (
    <ErrorBoundary showing={props.diff}>
      <Files {...props} />
    </ErrorBoundary>
  ),
);
