import { type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { canMove, MOVES, type Move } from './moves.ts';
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
          onConfirm={() => mutate({ id: card.id }, onDeleted)}
          onClose={() => setAsking(false)}
        >
          {card.status === 'in_progress' && 'The work on it is stopped. '}
          What it has landed stays.
          {card.status !== 'completed' && ' Cards that wait for it go back to the backlog.'}
        </Confirm>
      )}
    </>
  );
}

function MoveButton({ card, move }: { card: Card; move: Move }): ReactNode {
  const { mutate, isPending } = useAction('PATCH /tasks/:id');
  const { label, body } = MOVES[move];
  if (!canMove(card, move)) return null;
  return (
    <Button
      look={move === 'cancel' ? 'danger' : 'plain'}
      isBusy={isPending}
      onClick={() => mutate({ id: card.id, body })}
    >
      {label}
    </Button>
  );
}

export function CardActions({ card, onEdit, onDeleted }: { card: Card; onEdit(): void; onDeleted(): void }): ReactNode {
  const team = useAssignersOverview(card)?.teams.find(({ id }) => id === card.teamId);
  return (
    <Actions>
      <Button onClick={onEdit}>Edit</Button>
      <MoveButton card={card} move="rerun" />
      <MoveButton card={card} move="shelve" />
      <MoveButton card={card} move="cancel" />
      {(!card.teamId || team?.status === 'ended') && <Delete card={card} onDeleted={onDeleted} />}
    </Actions>
  );
}
