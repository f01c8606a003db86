import type { Task } from '@cadre/protocol';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction, useApi } from '../api/queries.ts';
import { useCwd } from '../api/workplace.ts';
import { createPreference, useStore } from '../lib/store.ts';
import { NoProject } from '../navigation/no-project.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { Header } from '../ui/page.tsx';
import { isOpen } from '../work/states.ts';
import { NewCardDialog } from './card-form.tsx';
import { CardTile, Column } from './column.tsx';
import { MOVES, moveTo } from './moves.ts';
import type { Card } from './standing.ts';
import { TaskDialog } from './task-dialog.tsx';

const COLUMNS: Task['status'][] = ['pending', 'in_progress', 'completed', 'failed', 'cancelled'];

const FILTERS = {
  Everything: () => true,
  'Cards only': ({ teamId }: Task) => teamId === null,
  'Teams’ tasks only': ({ teamId }: Task) => teamId !== null,
};
type Filter = keyof typeof FILTERS;

const chosenFilter = createPreference<Filter>('board filter', 'Everything');

/** What is open is in the order in which it came; what has ended, the latest first. */
function inColumn(status: Task['status'], cards: Card[]): Card[] {
  const found = cards.filter((card) => card.status === status);
  return found.every(isOpen) ? found : found.reverse();
}

function Board({ cards }: { cards: Card[] }): ReactNode {
  const patch = useAction('PATCH /tasks/:id');
  const [dragged, setDragged] = useState<Card>();
  const [openId, setOpenId] = useState<string>();
  const open = cards.find(({ id }) => id === openId);
  const shown = cards.filter(FILTERS[useStore(chosenFilter)]);

  function dropOn(column: Task['status']): (() => void) | undefined {
    const move = dragged && moveTo(column, dragged);
    const isToBeStarted = dragged?.status === 'pending' && column === 'in_progress';
    if (!dragged || !(move || isToBeStarted)) return undefined;
    return () => {
      setDragged(undefined);
      if (move) patch.mutate({ id: dragged.id, body: MOVES[move].body });
      else setOpenId(dragged.id);
    };
  }

  return (
    <div className="@container flex min-h-0 flex-1">
      <div tabIndex={0} className="flex min-w-0 flex-1 gap-2 overflow-auto p-3 @max-4xl:flex-col">
        {COLUMNS.map((status) => (
          <Column key={status} status={status} onDrop={dropOn(status)}>
            {inColumn(status, shown).map((card) => (
              <CardTile
                key={card.id}
                card={card}
                cards={cards}
                onClick={() => setOpenId(card.id)}
                onDragStart={() => setDragged(card)}
                onDragEnd={() => setDragged(undefined)}
              />
            ))}
          </Column>
        ))}
      </div>
      {open && <TaskDialog task={open} onClose={() => setOpenId(undefined)} />}
    </div>
  );
}

function FilterPicker(): ReactNode {
  return (
    <select
      aria-label="Show"
      className="control w-auto"
      value={useStore(chosenFilter)}
      onChange={({ target }) => chosenFilter.set(target.value as Filter)}
    >
      {Object.keys(FILTERS).map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function BoardScreen(): ReactNode {
  const cwd = useCwd();
  const query = useApi('GET /tasks', cwd ? { query: { cwd } } : null);
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Header title="Board">
        <FilterPicker />
        <Button icon={Plus} disabled={!cwd} onClick={() => setAdding(true)}>
          New card
        </Button>
      </Header>
      {cwd ? <Loaded query={query}>{({ tasks }) => <Board cards={tasks} />}</Loaded> : <NoProject />}
      {cwd && isAdding && <NewCardDialog cwd={cwd} cards={query.data?.tasks ?? []} onClose={() => setAdding(false)} />}
    </>
  );
}
