import type { Conversation, Standings } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useOverview } from '../api/workplace.ts';
import { cost, plural } from '../lib/format.ts';
import { sum } from '../lib/lists.ts';
import { AttemptColumn } from './attempt-column.tsx';

export function ContestCard({ conversation, contest }: { conversation: Conversation; contest: Standings }): ReactNode {
  const { attempts, reason, isDecided } = contest;
  const overview = useOverview(conversation);
  if (!overview) return null;
  const isOver = overview.conversations.every(
    ({ id, state }) => state === 'idle' || !attempts.some(({ conversationId }) => conversationId === id),
  );
  const chosen = attempts.findIndex(({ isChosen }) => isChosen);
  const pending = isOver ? 'None has been chosen.' : 'Each is gated alone. The best of those that pass will land.';
  const spent = cost(sum(attempts, ({ costUsd }) => costUsd));
  return (
    <section aria-label="Attempts" className="my-3 space-y-2">
      <h3 className="font-medium">
        {plural(attempts.length, 'attempt')}
        {spent && <span className="ml-2 text-xs font-normal text-muted">{spent} in all</span>}
      </h3>
      <ul className="grid grid-cols-[repeat(auto-fit,minmax(min(13rem,100%),1fr))] gap-2">
        {attempts.map((attempt, position) => (
          <AttemptColumn
            key={attempt.conversationId}
            attempt={attempt}
            name={`Attempt ${position + 1}`}
            overview={overview}
            canSwap={isOver}
          />
        ))}
      </ul>
      <p className="wrap-anywhere text-muted">
        {chosen >= 0 && <span className="font-medium text-ink">Attempt {chosen + 1} is chosen. </span>}
        {isDecided ? reason : pending}
      </p>
    </section>
  );
}
