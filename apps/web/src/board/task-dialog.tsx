import type { Task } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { ApprovalCard } from '../approvals/approval-card.tsx';
import { inScreenWords } from '../lib/wording.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { StateBadge, StateIcon } from '../ui/status.tsx';
import { dependenciesOf } from '../work/dependencies.ts';
import { stateOfTask } from '../work/states.ts';
import { CardActions } from './card-actions.tsx';
import { CardEditor } from './card-form.tsx';
import { type Card, useStanding } from './standing.ts';
import { WayOn } from './way-on.tsx';

export function Dependencies({ card, cards }: { card: Card; cards: Card[] }): ReactNode {
  return dependenciesOf(card, cards).map((other) => (
    <span key={other.id} className="flex items-center gap-1.5 text-xs text-muted">
      <StateIcon state={stateOfTask(other)} />
      <span className="truncate">After {other.title}</span>
    </span>
  ));
}

function Details({ card, cards, onOpen }: { card: Card; cards: Card[]; onOpen(other: Card): void }): ReactNode {
  const { state, owner, obstacle } = useStanding(card, cards);
  const { conversationId, teamId, assignerId, title, brief, result, status } = card;
  const approvals = useApi('GET /approvals', {}).data?.approvals ?? [];
  return (
    <>
      <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-muted">
        <StateBadge state={state} />
        {conversationId ? (
          <Link href={`/c/${conversationId}`} className="link">
            Open {owner}
          </Link>
        ) : (
          owner
        )}
        {teamId && (
          <Link href={`/c/${assignerId}`} className="link">
            Open the team’s lead
          </Link>
        )}
      </p>
      {obstacle && <WayOn card={card} obstacle={obstacle} onOpen={onOpen} />}
      {approvals
        .filter((approval) => approval.conversationId === conversationId)
        .map((approval) => (
          <ApprovalCard key={approval.id} approval={approval} />
        ))}
      {brief !== title && <Markdown text={brief} />}
      <Dependencies card={card} cards={cards} />
      {result && !obstacle && (
        <div className="rounded-lg border bg-panel p-3">
          <h3 className="mb-1 text-xs font-medium text-muted">Result</h3>
          <Markdown text={status === 'completed' ? result : inScreenWords(result)} />
        </div>
      )}
    </>
  );
}

export function TaskDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const cards = useApi('GET /tasks', { query: { cwd: task.project } }).data?.tasks ?? [];
  const [shownId, setShownId] = useState(task.id);
  const [isEditing, setEditing] = useState(false);
  const card = cards.find(({ id }) => id === shownId) ?? { halt: null, ...task };
  return (
    <Dialog title={card.title} onClose={onClose}>
      {isEditing ? (
        <CardEditor card={card} cards={cards} onDone={() => setEditing(false)} />
      ) : (
        <>
          <Details card={card} cards={cards} onOpen={({ id }) => setShownId(id)} />
          <CardActions card={card} onEdit={() => setEditing(true)} onDeleted={onClose} />
        </>
      )}
    </Dialog>
  );
}
