import type { ReactNode } from 'react';
import { type State, StateIcon } from '../ui/status.tsx';
import { type Cell, type Dependent, layOut } from './graph-layout.ts';

export interface GraphTask extends Dependent {
  title: string;
  detail: string;
  state: State;
}

const [WIDTH, COLUMN, ROW_GAP] = [216, 252, 10];
const [LETTERS_IN_LINE, MOST_LINES, LINE_HEIGHT, FRAME_HEIGHT] = [21, 4, 20, 30];

/** Every box is tall enough for the longest title. */
function boxHeightFor(tasks: GraphTask[]): number {
  const lines = Math.max(1, ...tasks.map(({ title }) => Math.ceil(title.length / LETTERS_IN_LINE)));
  return Math.min(lines, MOST_LINES) * LINE_HEIGHT + FRAME_HEIGHT;
}

function cornerOf({ column, row }: Cell, boxHeight: number): { left: number; top: number } {
  return { left: column * COLUMN, top: row * (boxHeight + ROW_GAP) };
}

function edge(from: Cell, to: Cell, boxHeight: number): string {
  const [start, end] = [cornerOf(from, boxHeight), cornerOf(to, boxHeight)];
  const [x1, y1] = [start.left + WIDTH, start.top + boxHeight / 2];
  const [x2, y2] = [end.left, end.top + boxHeight / 2];
  return `M${x1} ${y1}C${x1 + 22} ${y1} ${x2 - 22} ${y2} ${x2} ${y2}m-5 -3.5l5 3.5l-5 3.5`;
}

export function TaskGraph({ tasks, onOpen }: { tasks: GraphTask[]; onOpen(id: string): void }): ReactNode {
  const cells = layOut(tasks);
  const cellOf = (id: string): Cell => cells.get(id) ?? { column: 0, row: 0 };
  const boxHeight = boxHeightFor(tasks);
  const corners = tasks.map(({ id }) => cornerOf(cellOf(id), boxHeight));
  const width = Math.max(0, ...corners.map(({ left }) => left)) + WIDTH;
  const height = Math.max(0, ...corners.map(({ top }) => top)) + boxHeight;
  const edges = tasks.flatMap(({ id, dependsOn }) =>
    dependsOn.filter((other) => cells.has(other)).map((other) => edge(cellOf(other), cellOf(id), boxHeight)),
  );
  return (
    <div className="max-h-112 overflow-auto rounded-lg border bg-panel p-3">
      <div className="relative" style={{ width, height }}>
        <svg aria-hidden="true" width={width} height={height} className="fill-none stroke-muted/70">
          <path d={edges.join('')} />
        </svg>
        {tasks.map(({ id, title, detail, state }, index) => (
          <button
            key={id}
            type="button"
            title={title}
            onClick={() => onOpen(id)}
            className="card absolute flex overflow-hidden items-center gap-2 px-2.5 text-left hover:bg-wash"
            style={{ width: WIDTH, height: boxHeight, ...corners[index] }}
          >
            <StateIcon state={state} />
            <span className="min-w-0">
              <span className="line-clamp-4 font-medium wrap-anywhere">{title}</span>
              <span className="block truncate text-xs text-muted">{detail}</span>
            </span>
          </button>
        ))}
      </div>
    </div>
  );
}
