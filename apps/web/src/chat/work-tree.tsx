import type { Conversation, Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useNames } from '../api/workplace.ts';
import { dotted } from '../lib/format.ts';
import { Cost } from '../ui/cost.tsx';
import { NavLink } from '../ui/page.tsx';
import { StateIcon } from '../ui/status.tsx';
import { isRoot, type Worker } from '../work/family.ts';
import { stateOf } from '../work/states.ts';

/** A home thread gathers children for ever; the older ones stay within reach from its transcript. */
const LATEST = 40;

/** Attempts share one title, so each is told by its place and its model. */
function captionOf({ contests }: Overview, { id, title }: Worker): string {
  const captions = contests.flatMap(({ attempts }) =>
    attempts.flatMap(({ conversationId, model }, at) =>
      conversationId === id ? dotted(`Attempt ${at + 1}`, model) : [],
    ),
  );
  return captions[0] ?? title;
}

function Branch({ overview, worker }: { overview: Overview; worker: Worker }): ReactNode {
  const name = useNames(worker.project)(worker);
  const children = overview.conversations.filter(({ parentId }) => parentId === worker.id).slice(-LATEST);
  return (
    <li>
      <NavLink href={`/c/${worker.id}`} className="row py-1.5">
        <StateIcon state={stateOf(overview, worker)} />
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">{name}</span>
          {!isRoot(worker) && worker.title !== name && (
            <span className="block truncate text-xs text-muted">{captionOf(overview, worker)}</span>
          )}
        </span>
        <Cost usd={worker.usage.costUsd} />
      </NavLink>
      <ul className="ml-3.5 border-l pl-1.5 empty:hidden">
        {children.map((child) => (
          <Branch key={child.id} overview={overview} worker={child} />
        ))}
      </ul>
    </li>
  );
}

export function WorkTree({ conversation, overview }: { conversation: Conversation; overview: Overview }): ReactNode {
  const root = overview.conversations.find(({ id }) => id === conversation.rootId);
  return (
    <nav aria-label="Who is working" className="w-72 shrink-0 overflow-y-auto border-l p-2 max-xl:hidden">
      <h2 className="p-2 text-xs font-medium text-muted">Who is working</h2>
      <ul>{root && <Branch overview={overview} worker={root} />}</ul>
    </nav>
  );
}
