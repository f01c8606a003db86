import type { ConversationSummary } from '@cadre/protocol';
import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { explainHalt, isBudgetHalt } from '../ui/halt-notice.tsx';
import { type State, StateIcon } from '../ui/status.tsx';
import { explainWait } from '../ui/wait-notice.tsx';

function standingOf({ state, wait, halt }: ConversationSummary): [state: State, why?: string] {
  if (state === 'running' && wait) return ['waiting', explainWait(wait)];
  if (state === 'idle' && halt) return [isBudgetHalt(halt) ? 'over-budget' : 'failed', explainHalt(halt)];
  return [state];
}

/** Why it waits or has stopped, if it does. */
export function troubleOf(conversation: ConversationSummary): string | undefined {
  return standingOf(conversation)[1];
}

/** What a list shows after a conversation's title. */
export function ConversationMarks({ conversation }: { conversation: ConversationSummary }): ReactNode {
  const [state, why] = standingOf(conversation);
  const branch = conversation.branch && `On the branch ${conversation.branch}`;
  return (
    <>
      {branch && (
        <span title={branch}>
          <GitBranch role="img" aria-label={branch} className="size-3.5 text-muted" />
        </span>
      )}
      {state !== 'idle' && (
        <span title={why}>
          <StateIcon state={state} />
        </span>
      )}
    </>
  );
}
