import type { ToolResult } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Disclosure } from '../ui/disclosure.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Badge, type Tone } from '../ui/status.tsx';

type Verdict = [pattern: RegExp, label: string, tone: Tone];

/** What the agent was told, and how that reads to the user. The group is what the user wrote. */
const ANSWERS: Verdict[] = [
  [/^The user answers: (.*)/s, 'You answered', 'good'],
  [/^The user did not answer here\.(?: Their reason: See their message\.$)/, 'You answered with a message', 'good'],
  [/^The user leaves it to you/, 'You left it to the agent', 'neutral'],
  [/^Nobody is there/, 'Left to the agent, as nobody was there', 'neutral'],
];
const EDITED: Verdict = [/^The user edited the plan[^\n]*\n(.*)/s, 'Edited and approved', 'good'];
const PLAN_VERDICTS: Verdict[] = [
  EDITED,
  [/^Approved/, 'Approved', 'good'],
  [/^The user sent the plan back.*?(?:Their reason: (?:See their message\.|(.*)))?$/s, 'Sent back', 'warn'],
];

function read(verdicts: Verdict[], result: ToolResult | undefined): { label: string; tone: Tone; words?: string } {
  if (!result || result.isError) return { label: 'Not answered', tone: 'neutral', words: result?.text };
  const [pattern, label = 'Answered', tone = 'neutral'] = verdicts.find(([each]) => each.test(result.text)) ?? [];
  return { label, tone, words: pattern ? pattern.exec(result.text)?.[1] : result.text };
}

const CARD = 'my-2 rounded-lg border bg-panel px-3 wrap-break-word';

export function AnsweredQuestion({
  question,
  result,
}: {
  question: string;
  result: ToolResult | undefined;
}): ReactNode {
  const { label, tone, words } = read(ANSWERS, result);
  return (
    <section aria-label="Question" className={`${CARD} space-y-2 py-2.5`}>
      <Markdown text={question} />
      <p className="whitespace-pre-wrap">
        <Badge tone={tone}>{label}</Badge> {words}
      </p>
    </section>
  );
}

/** The plan that is being carried out stays open; one that was sent back folds away. */
export function JudgedPlan({ plan, result }: { plan: string; result: ToolResult | undefined }): ReactNode {
  const { label, tone, words } = read(PLAN_VERDICTS, result);
  const isEdited = label === EDITED[1];
  return (
    <section aria-label="Plan" className={`${CARD} py-1`}>
      <Disclosure
        summary={<span className="font-medium">Plan</span>}
        aside={<Badge tone={tone}>{label}</Badge>}
        startsOpen={tone === 'good'}
      >
        <div className="pb-2">
          <Markdown text={(isEdited && words) || plan} />
        </div>
      </Disclosure>
      {!isEdited && words && <p className="pb-1.5 whitespace-pre-wrap">{words}</p>}
    </section>
  );
}
