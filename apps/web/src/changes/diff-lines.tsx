import { Plus } from 'lucide-react';
import { Fragment, type KeyboardEvent, type MouseEvent, memo, type ReactNode, use, useRef, useState } from 'react';
import { amount, plural } from '../lib/format.ts';
import { Button } from '../ui/button.tsx';
import { Highlighted } from '../ui/highlight.tsx';
import { keyOf, type Spot, useComments } from './comments.ts';
import { FindingsInDiff, LineFindings } from './findings.tsx';
import { CommentEditor, nameOfLine, WrittenComment } from './line-comment.tsx';
import type { DiffLine, FileDiff } from './parse-diff.ts';

/** How many lines are drawn unasked, so that a huge diff opens as fast as a small one. */
export const AT_ONCE = 1000;
const LONGEST_LINE = 1000;

const LOOKS: Record<DiffLine['kind'], [className: string, mark: string]> = {
  added: ['bg-good/10', '+'],
  removed: ['bg-bad/10', '−'],
  same: ['', ''],
  hunk: ['bg-accent/5 text-muted', ''],
  note: ['text-muted', ''],
};

const GUTTER = 'w-11 shrink-0 pr-2 text-right text-muted select-none';

/** What would not be seen: a carriage return, a byte order mark, characters that reorder text, spaces at the end. */
const UNSEEN = /((?!\t)[\p{Cc}\p{Cf}]|(?<![ \t])[ \t]+(?=\r?$))/u;

function spell(unseen: string): string {
  if (/^[ \t]/.test(unseen)) return unseen.replaceAll(' ', '·').replaceAll('\t', '→');
  return unseen === '\r' ? 'CR' : `U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

function Source({ text, language }: { text: string; language: string }): ReactNode {
  const isCut = text.length > LONGEST_LINE;
  const parts = (isCut ? text.slice(0, LONGEST_LINE).trimEnd() : text).split(UNSEEN);
  return (
    <>
      {parts.map((part, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their order
        <Fragment key={position}>
          {position % 2 ? (
            <span className="rounded-sm bg-wash px-0.5 text-muted select-none">{spell(part)}</span>
          ) : (
            <Highlighted text={part} language={language} />
          )}
        </Fragment>
      ))}
      {isCut && (
        <span className="font-sans text-muted"> … and {amount(text.length - LONGEST_LINE)} more characters</span>
      )}
    </>
  );
}

function spotOf(path: string, { kind, text, before, after }: DiffLine): Spot | undefined {
  const line = after ?? before;
  return line ? { path, line, isRemoved: kind === 'removed', quote: text.slice(0, LONGEST_LINE).trimEnd() } : undefined;
}

const Row = memo(({ path, line, position }: { path: string; line: DiffLine; position: number }): ReactNode => {
  const { kind, text, before, after } = line;
  const [look, mark] = LOOKS[kind];
  const spot = spotOf(path, line);
  if (!spot) return <div className={`truncate pl-15 sm:pl-26 ${look}`}>{text.slice(0, LONGEST_LINE)}</div>;
  return (
    <div className={`group flex ${look}`}>
      <button
        type="button"
        aria-label={`Comment on ${nameOfLine(spot)}`}
        data-position={position}
        // One stop for each file, after its first hunk's heading. The arrow keys go on from there.
        tabIndex={position === 1 ? 0 : -1}
        className="flex shrink-0 scroll-mt-12 scroll-mb-32 items-start"
      >
        <span className={`${GUTTER} max-sm:hidden`}>{before}</span>
        <span className={GUTTER}>{after}</span>
        <span className="w-4 text-left select-none group-focus-within:hidden group-hover:hidden">{mark}</span>
        <Plus className="mt-0.5 hidden -translate-x-1 rounded-sm bg-brand text-white group-focus-within:block group-hover:block" />
      </button>
      <code className="min-w-0 pr-2 wrap-anywhere whitespace-pre-wrap">
        <Source text={text} language={path.split(/[./]/).at(-1) ?? ''} />
      </code>
    </div>
  );
});

function gutterOf({ target }: MouseEvent | KeyboardEvent): HTMLElement | null {
  return (target as Element).closest('[data-position]');
}

function moveAlongGutter(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const from = gutterOf(event);
  if (!step || !from) return;
  event.preventDefault();
  const gutters = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-position]')];
  gutters[gutters.indexOf(from) + step]?.focus();
}

/** The lines of one file, each of which takes a comment. */
export function DiffLines({ file: { path, lines, cut }, subject }: { file: FileDiff; subject: string }): ReactNode {
  const [shown, setShown] = useState(AT_ONCE);
  const [editing, setEditing] = useState<number>();
  const list = useRef<HTMLDivElement>(null);
  const comments = useComments(subject);
  const findings = use(FindingsInDiff).filter((finding) => `/${path}`.endsWith(`/${finding.path}`));
  const here = new Map(comments.all.filter((each) => each.path === path).map((each) => [keyOf(each), each]));

  function leave(position: number): void {
    setEditing(undefined);
    list.current?.querySelector<HTMLElement>(`[data-position="${position}"]`)?.focus();
  }

  function commentOn(line: DiffLine, position: number): ReactNode {
    const spot = (here.size > 0 || position === editing) && spotOf(path, line);
    if (!spot) return null;
    const comment = here.get(keyOf(spot)) ?? { ...spot, text: '' };
    if (position !== editing && !comment.text.trim()) return null;
    const remove = (): void => {
      comments.remove(spot);
      leave(position);
    };
    return (
      <div className="border-y bg-panel px-3 py-1.5 font-sans text-sm sm:pl-26 *:max-w-2xl has-[textarea]:py-3">
        {position === editing ? (
          <CommentEditor comment={comment} comments={comments} onDone={() => leave(position)} />
        ) : (
          <WrittenComment comment={comment} onEdit={() => setEditing(position)} onRemove={remove} />
        )}
      </div>
    );
  }

  function startComment(event: MouseEvent): void {
    const gutter = gutterOf(event);
    if (gutter) setEditing(Number(gutter.dataset.position));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it listens for its thousands of buttons
    <div
      ref={list}
      className="overflow-hidden rounded-b-lg border-t font-mono text-xs leading-5 empty:hidden"
      onClick={startComment}
      onKeyDown={moveAlongGutter}
    >
      {lines.slice(0, shown).map((line, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its position
        <Fragment key={position}>
          <Row path={path} line={line} position={position} />
          {findings.length > 0 && <LineFindings findings={findings} line={line.after} />}
          {commentOn(line, position)}
        </Fragment>
      ))}
      {lines.length > shown ? (
        <Button look="quiet" className="w-full font-sans" onClick={() => setShown(shown + AT_ONCE)}>
          Show more ({plural(lines.length - shown, 'line')} left)
        </Button>
      ) : (
        cut && <p className="px-3 py-2 font-sans text-muted">The rest is left out.</p>
      )}
    </div>
  );
}
