import type { Task } from '@cadre/protocol';
import { Users } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { classes } from '../lib/format.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Worded } from '../ui/feedback.tsx';
import { labelOf, StateBadge, StateIcon } from '../ui/status.tsx';
import { type Card, useStanding } from './standing.ts';
import { Dependencies } from './task-dialog.tsx';

const SHOWN_AT_FIRST = 30;

export function CardTile({
  card,
  cards,
  ...rest
}: { card: Card; cards: Card[] } & ComponentProps<'button'>): ReactNode {
  const { state, owner, obstacle } = useStanding(card, cards);
  return (
    <button
      type="button"
      draggable
      className="card flex min-w-0 flex-col items-stretch gap-2 p-2.5 text-left shadow-xs hover:border-muted/50"
      {...rest}
    >
      <span className="font-medium wrap-anywhere">{card.title}</span>
      <Dependencies card={card} cards={cards} />
      {obstacle && (
        <span
          className={classes(
            'line-clamp-3 text-xs wrap-anywhere',
            obstacle.kind === 'no-agent' ? 'text-muted' : 'text-warn',
          )}
        >
          <Worded text={obstacle.why} />
        </span>
      )}
      <span className="flex flex-wrap items-center gap-1.5 text-xs text-muted empty:hidden">
        {owner && <Avatar name={owner} />}
        {owner && <span className="flex-[1_1_3rem] truncate">{owner}</span>}
        {card.teamId && <Users role="img" aria-label="A team’s task" className="size-3.5" />}
        {state !== card.status && <StateBadge state={state} />}
      </span>
    </button>
  );
}

interface ColumnProps {
  status: Task['status'];
  /** Given while the card that is being dragged may be dropped here. */
  onDrop: (() => void) | undefined;
  children: ReactNode[];
}

export function Column({ status, onDrop, children: tiles }: ColumnProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? tiles : tiles.slice(0, SHOWN_AT_FIRST);
  return (
    <section
      aria-label={labelOf(status)}
      onDragOver={(event) => onDrop && event.preventDefault()}
      onDrop={onDrop}
      className={classes(
        'min-w-0 space-y-2 rounded-lg p-2 @4xl:flex-1 @4xl:overflow-y-auto',
        onDrop ? 'bg-accent/10' : 'bg-panel',
      )}
    >
      <h2 className="flex items-center gap-2 p-1 font-medium">
        <StateIcon state={status} isSilent /> {labelOf(status)} <span className="text-muted">{tiles.length}</span>
      </h2>
      <div className="grid gap-2 empty:hidden @md:@max-4xl:grid-cols-2">{shown}</div>
      {shown.length < tiles.length && <Button onClick={() => setShowsAll(true)}>Show all</Button>}
    </section>
  );
}
