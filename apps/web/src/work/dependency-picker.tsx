import type { ReactNode } from 'react';
import { Checkbox } from '../ui/form.tsx';

/** Adds the chosen ids to its form as `dependsOn`. */
export function DependencyPicker({
  tasks,
  chosen,
}: {
  tasks: { id: string; title: string }[];
  chosen: string[];
}): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Starts after</legend>
      <div className="max-h-40 overflow-y-auto">
        {tasks.map(({ id, title }) => (
          <Checkbox key={id} name="dependsOn" value={id} defaultChecked={chosen.includes(id)}>
            <span className="truncate">{title}</span>
          </Checkbox>
        ))}
      </div>
    </fieldset>
  );
}
