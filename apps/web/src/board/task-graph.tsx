import type { ReactNode } from 'react';
import { type State, StateIcon } from '../ui/status.tsx';
import { type Cell, type Dependent, layOut } from './graph-layout.ts';

export interface GraphTask extends Dependent {
  title: string;
  detail: string;
  state: State;
}

const [WIDTH, HEIGHT, COLUMN, ROW] = [188, 50, 224, 60];

function edge(from: Cell, to: Cell): string {
  const [x1, y1] = [from.column * COLUMN + WIDTH, from.row * ROW + HEIGHT / 2];
  const [x2, y2] = [to.column * COLUMN, to.row * ROW + HEIGHT / 2];
  return `M${x1} ${y1}C${x1 + 22} ${y1} ${x2 - 22} ${y2} ${x2} ${y2}m-5 -3.5l5 3.5l-5 3.5`;
}

export function TaskGraph({ tasks, onOpen }: { tasks: GraphTask[]; onOpen(id: string): void }): ReactNode {
  const cells = layOut(tasks);
  const cellOf = (id: string): Cell => cells.get(id) ?? { column: 0, row: 0 };
  const width = Math.max(0, ...tasks.map(({ id }) => cellOf(id).column)) * COLUMN + WIDTH;
  const height = Math.max(0, ...tasks.map(({ id }) => cellOf(id).row)) * ROW + HEIGHT;
  const edges = tasks.flatMap(({ id, dependsOn }) =>
    dependsOn.filter((other) => cells.has(other)).map((other) => edge(cellOf(other), cellOf(id))),
  );
  return (
    <div className="max-h-112 overflow-auto rounded-lg border bg-panel p-3">
      <div className="relative" style={{ width, height }}>
        <svg aria-hidden="true" width={width} height={height} className="fill-none stroke-muted/70">
          <path d={edges.join('')} />
        </svg>
        {tasks.map(({ id, title, detail, state }) => (
          <button
            key={id}
            type="button"
            title={title}
            onClick={() => onOpen(id)}
            className="card absolute flex items-center gap-2 px-2.5 text-left hover:bg-wash"
            style={{ width: WIDTH, height: HEIGHT, left: cellOf(id).column * COLUMN, top: cellOf(id).row * ROW }}
          >
            <StateIcon state={state} />
            <span className="min-w-0">
              <span className="block truncate font-medium">{title}</span>
              <span className="block truncate text-xs text-muted">{detail}</span>
            </span>
          </button>
        ))}
      </div>
    </div>
  );
}
