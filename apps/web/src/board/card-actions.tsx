import { type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import { isOpen } from '../team/states.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { TO_BACKLOG, useRequeue } from './moves.ts';
import { type Card, useAssignersOverview } from './standing.ts';

function Delete({ card, onDeleted }: { card: Card; onDeleted(): void }): ReactNode {
  const { mutate, isPending } = useAction('DELETE /tasks/:id');
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button look="danger" isBusy={isPending} onClick={() => setAsking(true)}>
        Delete…
      </Button>
      {isAsking && (
        <Confirm
          title={`Delete “${card.title}”?`}
          verb="Delete"
          onConfirm={() => mutate({ id: card.id }, { onSuccess: onDeleted })}
          onClose={() => setAsking(false)}
        >
          {card.status === 'in_progress' && 'The work on it is stopped. '}
          What it has landed stays, and the cards that wait for it no longer do.
        </Confirm>
      )}
    </>
  );
}

function OwnCardActions({ card, onEdit }: { card: Card; onEdit(): void }): ReactNode {
  const { mutate, isPending } = useRequeue();
  const isAssigned = card.agentId !== null;
  return (
    <>
      <Button onClick={onEdit}>Edit</Button>
      {isAssigned && card.status !== 'pending' && (
        <Button isBusy={isPending} onClick={() => mutate({ card })}>
          Run anew
        </Button>
      )}
      {(isAssigned || card.status !== 'pending') && (
        <Button isBusy={isPending} onClick={() => mutate({ card, edits: TO_BACKLOG })}>
          Put in the backlog
        </Button>
      )}
    </>
  );
}

export function canCancel(card: Card): boolean {
  return isOpen(card) || (card.status === 'failed' && !card.teamId);
}

/** A team's task is its lead's to edit and run, and stays on the board for as long as the team lives. */
export function CardActions({ card, onEdit, onDeleted }: { card: Card; onEdit(): void; onDeleted(): void }): ReactNode {
  const { mutate, isPending } = useAction('PATCH /tasks/:id');
  const team = useAssignersOverview(card)?.teams.find(({ id }) => id === card.teamId);
  return (
    <Actions>
      {!card.teamId && <OwnCardActions card={card} onEdit={onEdit} />}
      {canCancel(card) && (
        <Button look="danger" isBusy={isPending} onClick={() => mutate({ id: card.id, body: { status: 'cancelled' } })}>
          Cancel it
        </Button>
      )}
      {(!card.teamId || team?.status === 'ended') && <Delete card={card} onDeleted={onDeleted} />}
    </Actions>
  );
}
