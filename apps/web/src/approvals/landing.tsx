import type { Approval, Question } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useNames } from '../api/workplace.ts';
import { Discards } from '../changes/discards.tsx';
import { plural } from '../lib/format.ts';
import { LinkButton } from '../ui/button.tsx';
import { TextArea } from '../ui/form.tsx';
import { Verdict } from './verdict.tsx';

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
      <Discards question={question} />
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
