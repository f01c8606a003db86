import type { Approval, Question } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/queries.ts';
import { useNames } from '../api/workplace.ts';
import { plural } from '../lib/format.ts';
import { LinkButton } from '../ui/button.tsx';
import { Notice } from '../ui/feedback.tsx';
import { TextArea } from '../ui/form.tsx';
import { Verdict } from './verdict.tsx';

function Discards({ paths }: { paths: string[] }): ReactNode {
  return (
    <Notice tone="bad">
      <strong className="font-semibold">Landing throws away your uncommitted edits to:</strong>
      <ul>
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
  const [comment, setComment] = useState('');
  const writer = useNames(approval.project)(approval.agent);
  const { files, discards, changeId } = question;
  return (
    <>
      <p className="line-clamp-3">
        {plural(files.length, 'file')}: <span className="text-muted">{files.join(', ')}</span>
      </p>
      {discards && <Discards paths={discards} />}
      <Notes changeId={changeId} />
      <TextArea
        label="Comment"
        rows={2}
        value={comment}
        onChange={(event) => setComment(event.target.value)}
        hint={`A comment, or a chat message to ${writer}, sends the work back for changes.`}
      />
      <Verdict
        approval={approval}
        yes={discards ? 'Throw away and land' : 'Land'}
        no="Do not land"
        comment={comment.trim()}
      >
        <LinkButton href={`/changes/${changeId}`}>Review the diff</LinkButton>
      </Verdict>
    </>
  );
}
