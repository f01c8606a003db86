export interface Dependent {
  id: string;
  phase: number;
  dependsOn: string[];
}

export interface Cell {
  column: number;
  row: number;
}

/** Puts each task to the right of its dependencies and of all earlier phases. A cycle is cut where it closes. */
export function layOut(tasks: Dependent[]): Map<string, Cell> {
  const cells = new Map<string, Cell>();
  const unplaced = new Map(tasks.map((task) => [task.id, task]));
  const heights: number[] = [];

  function place(id: string, earliest: number): number {
    const task = unplaced.get(id);
    if (!task) return cells.get(id)?.column ?? -1;
    unplaced.delete(id);
    const column = Math.max(earliest, ...task.dependsOn.map((other) => place(other, earliest) + 1));
    const row = heights[column] ?? 0;
    heights[column] = row + 1;
    cells.set(id, { column, row });
    return column;
  }

  for (const current of [...new Set(tasks.map(({ phase }) => phase))].sort((a, b) => a - b)) {
    const earliest = heights.length;
    for (const { id, phase } of tasks) if (phase === current) place(id, earliest);
  }
  return cells;
}
