import type { Approval, Question } from '@cadre/protocol';
import { lazy, type ReactNode, Suspense } from 'react';
import { useApi } from '../api/queries.ts';
import { useNames } from '../api/workplace.ts';
import { useComments, useSending } from '../changes/comments.ts';
import { CommentList } from '../changes/comments-bar.tsx';
import { plural } from '../lib/format.ts';
import { Actions, Button, LinkButton } from '../ui/button.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Loading, Notice } from '../ui/feedback.tsx';
import { TextArea } from '../ui/form.tsx';
import { Verdict } from './verdict.tsx';

const ChangeDiff = lazy(async () => ({ default: (await import('../changes/change-diff.tsx')).ChangeDiff }));

const MOST_NAMED = 50;

function Discards({ paths }: { paths: string[] }): ReactNode {
  return (
    <Notice tone="bad">
      <strong className="font-semibold">Landing throws away your uncommitted edits to:</strong>
      <ul tabIndex={0} className="max-h-60 overflow-y-auto">
        {paths.map((path) => (
          <li key={path} className="font-mono text-xs wrap-anywhere">
            {path}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function Notes({ changeId }: { changeId: string }): ReactNode {
  const inReview = useApi('GET /changes', { query: { status: 'review' } }).data?.changes;
  const notes = inReview?.find(({ id }) => id === changeId)?.notes ?? [];
  return notes.map((note) => (
    <Notice key={note} tone="warn">
      {note}
    </Notice>
  ));
}

interface LandingProps {
  approval: Approval;
  question: Extract<Question, { kind: 'landing' }>;
}

export function Landing({ approval, question }: LandingProps): ReactNode {
  const { files, discards, changeId } = question;
  const comments = useComments(changeId);
  const { send, isSending } = useSending(comments, approval);
  const writer = useNames(approval.project)(approval.agent);
  const hasLineComments = comments.written.length > 0;
  const review = <LinkButton href={`/changes/${changeId}`}>Review the diff</LinkButton>;
  const summary = (
    <span className="line-clamp-3 wrap-anywhere">
      {plural(files.length, 'file')}: <span className="text-muted">{files.slice(0, MOST_NAMED).join(', ')}</span>
    </span>
  );
  return (
    <>
      <Disclosure summary={summary}>
        <Suspense fallback={<Loading />}>
          <ChangeDiff id={changeId} />
        </Suspense>
      </Disclosure>
      {discards && <Discards paths={discards} />}
      <Notes changeId={changeId} />
      {hasLineComments && <CommentList comments={comments} />}
      <TextArea
        label="Comment"
        rows={2}
        value={comments.note}
        onChange={(event) => comments.setNote(event.target.value)}
        hint={`A comment, here or on a line, or a chat message to ${writer}, sends the work back for changes.`}
      />
      {hasLineComments || comments.note.trim() ? (
        <Actions>
          <Button look="primary" isBusy={isSending} onClick={send}>
            Send back
          </Button>
          {review}
        </Actions>
      ) : (
        <Verdict approval={approval} yes={discards ? 'Throw away and land' : 'Land'} no="Do not land">
          {review}
        </Verdict>
      )}
    </>
  );
}
