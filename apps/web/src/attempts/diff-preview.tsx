import { type ReactNode, useMemo } from 'react';
import { useApi } from '../api/queries.ts';
import { Tally } from '../changes/diff-view.tsx';
import { parseDiff } from '../changes/parse-diff.ts';
import { plural } from '../lib/format.ts';

const ROWS = 10;
const LONGEST_ROW = 200;
const LOOKS = { file: ['font-semibold', ''], added: ['bg-good/10', '+ '], removed: ['bg-bad/10', '− '] };

/** The first changed lines, narrow enough to stand beside another's. */
export function DiffPreview({ changeId }: { changeId: string }): ReactNode {
  const diff = useApi('GET /changes/:id', { id: changeId }).data?.diff ?? '';
  const files = useMemo(() => parseDiff(diff), [diff]);
  if (files.length === 0) return null;
  const rows = files.flatMap(({ path, lines }) => [
    { kind: 'file' as const, text: path },
    ...lines.flatMap(({ kind, text }) => (kind === 'added' || kind === 'removed' ? { kind, text } : [])),
  ]);
  return (
    <div className="overflow-hidden rounded-md border text-xs">
      <p className="flex justify-between gap-2 border-b bg-panel px-2 py-1">
        {plural(files.length, 'file')} <Tally files={files} />
      </p>
      {rows.slice(0, ROWS).map(({ kind, text }, position) => (
        <code
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its position
          key={position}
          className={`block overflow-hidden px-2 leading-5 text-ellipsis whitespace-pre ${LOOKS[kind][0]}`}
        >
          {LOOKS[kind][1]}
          {text.slice(0, LONGEST_ROW)}
        </code>
      ))}
      {rows.length > ROWS && <p className="px-2 py-0.5 text-muted">and {plural(rows.length - ROWS, 'more line')}</p>}
    </div>
  );
}
