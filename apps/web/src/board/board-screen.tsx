import type { Task } from '@cadre/protocol';
import { Plus } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { useAction, useApi } from '../api/queries.ts';
import { useCwd, useNames } from '../api/workplace.ts';
import { classes } from '../lib/format.ts';
import { NoProject } from '../navigation/no-project.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { Header } from '../ui/page.tsx';
import { labelOf, StateBadge, StateIcon } from '../ui/status.tsx';
import { NewCardDialog } from './new-card-dialog.tsx';
import { Dependencies, TaskDialog } from './task-dialog.tsx';
import { canAssign, canReopen, isOpen, stateOfTask } from './task-state.ts';

/** Each column, and the cards that may be dropped on it. Only an agent's work completes or fails one. */
const COLUMNS: [status: Task['status'], accepts: (task: Task) => boolean][] = [
  ['pending', canReopen],
  ['in_progress', canAssign],
  ['completed', () => false],
  ['failed', () => false],
  ['cancelled', isOpen],
];

function Card({ task, tasks, ...rest }: { task: Task; tasks: Task[] } & ComponentProps<'button'>): ReactNode {
  const nameOf = useNames(task.project);
  const owner = task.member ?? (task.agentId && nameOf(task.agentId));
  return (
    <button
      type="button"
      draggable
      className="card block w-full space-y-2 p-2.5 text-left shadow-xs hover:border-muted/50"
      {...rest}
    >
      <span className="block font-medium wrap-break-word">{task.title}</span>
      <Dependencies task={task} tasks={tasks} />
      <span className="flex items-center gap-1.5 text-xs text-muted">
        {owner && <Avatar name={owner} />}
        <span className="flex-1 truncate">{owner ?? 'Unassigned'}</span>
        {stateOfTask(task) === 'blocked' && <StateBadge state="blocked" />}
      </span>
    </button>
  );
}

function Board({ tasks }: { tasks: Task[] }): ReactNode {
  const patch = useAction('PATCH /tasks/:id');
  const [dragged, setDragged] = useState<Task>();
  const [openId, setOpenId] = useState<string>();
  const open = tasks.find(({ id }) => id === openId);
  const drop = ({ id }: Task, status: Task['status']): void => {
    setDragged(undefined);
    if (status === 'pending' || status === 'cancelled') patch.mutate({ id, body: { status } });
    else setOpenId(id);
  };
  return (
    <div tabIndex={0} className="flex min-h-0 flex-1 gap-2 overflow-auto p-3 max-md:flex-col">
      {COLUMNS.map(([status, accepts]) => {
        const cards = tasks.filter((task) => task.status === status);
        const welcome = dragged && accepts(dragged) ? dragged : undefined;
        return (
          <section
            key={status}
            aria-label={labelOf(status)}
            onDragOver={(event) => welcome && event.preventDefault()}
            onDrop={() => welcome && drop(welcome, status)}
            className={classes(
              'space-y-2 rounded-lg p-2 md:min-w-52 md:flex-1 md:overflow-y-auto',
              welcome ? 'bg-accent/10' : 'bg-panel',
            )}
          >
            <h2 className="flex items-center gap-2 p-1 font-medium">
              <StateIcon state={status} isSilent /> {labelOf(status)} <span className="text-muted">{cards.length}</span>
            </h2>
            {cards.map((task) => (
              <Card
                key={task.id}
                task={task}
                tasks={tasks}
                onClick={() => setOpenId(task.id)}
                onDragStart={() => setDragged(task)}
                onDragEnd={() => setDragged(undefined)}
              />
            ))}
          </section>
        );
      })}
      {open && <TaskDialog task={open} tasks={tasks} onClose={() => setOpenId(undefined)} />}
    </div>
  );
}

export function BoardScreen(): ReactNode {
  const cwd = useCwd();
  const query = useApi('GET /tasks', cwd ? { query: { cwd } } : null);
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Header title="Board">
        <Button icon={Plus} disabled={!cwd} onClick={() => setAdding(true)}>
          New card
        </Button>
      </Header>
      {cwd ? <Loaded query={query}>{({ tasks }) => <Board tasks={tasks} />}</Loaded> : <NoProject />}
      {cwd && isAdding && <NewCardDialog cwd={cwd} tasks={query.data?.tasks ?? []} onClose={() => setAdding(false)} />}
    </>
  );
}
