import type { ConversationSummary } from '@cadre/protocol';
import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useWaiting } from '../api/workplace.ts';
import { standingOf } from '../chat/standing.ts';
import { StateIcon } from '../ui/status.tsx';

/** What a list shows after a conversation's title. */
export function ConversationMarks({ conversation }: { conversation: ConversationSummary }): ReactNode {
  const [standing, why] = standingOf(conversation);
  const hasHeldWork = useWaiting().data?.held.some(
    ({ conversationId, requestId }) => conversationId === conversation.id || requestId === conversation.requestId,
  );
  const state = standing === 'idle' && hasHeldWork ? 'held' : standing;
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
