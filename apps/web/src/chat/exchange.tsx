import {
  type Answer,
  type Conversation,
  describeReply,
  describeVerdict,
  editOf,
  type Reading,
  type ToolResult,
} from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useNames } from '../api/workplace.ts';
import { Disclosure } from '../ui/disclosure.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Badge } from '../ui/status.tsx';

const CARD = 'my-2 rounded-lg border bg-panel px-3 wrap-break-word';

function Asker({ asker }: { asker: Conversation }): ReactNode {
  return <p className="text-xs font-medium text-muted">{useNames(asker.project)(asker)} asked</p>;
}

interface AnsweredQuestionProps {
  question: string;
  answer: Answer | null | undefined;
  /** Why it could not be asked. */
  failure?: string;
  /** If it is someone below the conversation that is shown. */
  asker?: Conversation;
}

export function AnsweredQuestion({ question, answer, failure, asker }: AnsweredQuestionProps): ReactNode {
  const { label, tone, words }: Reading = answer
    ? describeReply(answer)
    : { label: 'Not answered', tone: 'neutral', words: failure };
  return (
    <section aria-label="Question" className={`${CARD} space-y-2 py-2.5`}>
      {asker && <Asker asker={asker} />}
      <Markdown text={question} />
      <p className="whitespace-pre-wrap">
        <Badge tone={tone}>{label}</Badge> {words}
      </p>
    </section>
  );
}

/** The plan that is being carried out stays open; one that was sent back folds away. */
export function JudgedPlan({ plan, result }: { plan: string; result: ToolResult | undefined }): ReactNode {
  const answer = result?.answer;
  // A member's plan is judged by its lead, so it has a result but no answer of the user's.
  const { label, tone, words }: Reading = answer
    ? describeVerdict(plan, answer)
    : { label: result?.isError === false ? 'Answered' : 'Not answered', tone: 'neutral', words: result?.text };
  return (
    <section aria-label="Plan" className={`${CARD} py-1`}>
      <Disclosure
        summary={<span className="font-medium">Plan</span>}
        aside={<Badge tone={tone}>{label}</Badge>}
        startsOpen={tone === 'good'}
      >
        <div className="pb-2">
          <Markdown text={(answer && editOf(plan, answer)) ?? plan} />
        </div>
      </Disclosure>
      {words && <p className="pb-1.5 whitespace-pre-wrap">{words}</p>}
    </section>
  );
}
