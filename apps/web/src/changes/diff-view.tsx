import { memo, type ReactNode, useState } from 'react';
import { dotted, plural } from '../lib/format.ts';
import { sum } from '../lib/lists.ts';
import { Button } from '../ui/button.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Highlighted } from '../ui/highlight.tsx';
import { type DiffLine, type FileDiff, parseDiff } from './parse-diff.ts';

/** How many lines are drawn unasked, so that a huge diff opens as fast as a small one. */
const AT_ONCE = 1500;

const LOOKS: Record<DiffLine['kind'], [className: string, mark: string]> = {
  added: ['bg-good/10', '+'],
  removed: ['bg-bad/10', '−'],
  same: ['', ''],
  hunk: ['bg-accent/5 text-muted', ''],
  note: ['text-muted', ''],
};

function Lines({ file: { path, lines } }: { file: FileDiff }): ReactNode {
  const [shown, setShown] = useState(AT_ONCE);
  const language = path.split(/[./]/).at(-1) ?? '';
  const gutter = 'w-10 shrink-0 pr-2 text-right text-muted select-none';
  return (
    <div className="overflow-hidden rounded-b-lg border-t font-mono text-xs leading-5 empty:hidden">
      {lines.slice(0, shown).map(({ kind, text, before, after }, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its position
        <div key={position} className={`flex ${LOOKS[kind][0]}`}>
          <span className={`${gutter} max-sm:hidden`}>{before}</span>
          <span className={gutter}>{after}</span>
          <span className="w-4 shrink-0 select-none">{LOOKS[kind][1]}</span>
          <code className="min-w-0 pr-2 wrap-anywhere whitespace-pre-wrap">
            {before || after ? <Highlighted text={text} language={language} /> : text}
          </code>
        </div>
      ))}
      {lines.length > shown && (
        <Button look="quiet" className="w-full font-sans" onClick={() => setShown(shown + AT_ONCE)}>
          Show more ({plural(lines.length - shown, 'line')} left)
        </Button>
      )}
    </div>
  );
}

function Tally({ files }: { files: FileDiff[] }): ReactNode {
  return (
    <span className="shrink-0 text-xs font-medium tabular-nums">
      <span className="text-good">+{sum(files, ({ added }) => added)}</span>{' '}
      <span className="text-bad">−{sum(files, ({ removed }) => removed)}</span>
    </span>
  );
}

export const DiffView = memo(({ diff }: { diff: string }): ReactNode => {
  const files = parseDiff(diff);
  let drawn = 0;
  return (
    <div className="space-y-3">
      <p className="flex items-baseline gap-2 font-medium">
        {plural(files.length, 'file')} changed <Tally files={files} />
      </p>
      {files.map((file) => {
        const startsOpen = files.length === 1 || drawn + file.lines.length <= AT_ONCE;
        if (startsOpen) drawn += file.lines.length;
        const summary = (
          <>
            <span className="min-w-0 flex-1 py-2 text-xs wrap-anywhere">
              <code className="font-semibold">{file.path}</code>{' '}
              <span className="ml-1 text-muted">{dotted(...file.remarks)}</span>
            </span>
            <Tally files={[file]} />
          </>
        );
        return (
          <div key={`${file.path} ${file.remarks}`} className="card">
            <Disclosure className="sticky top-0 rounded-lg bg-card px-3" summary={summary} startsOpen={startsOpen}>
              <Lines file={file} />
            </Disclosure>
          </div>
        );
      })}
    </div>
  );
});
