import type { Overview } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useNames } from '../api/workplace.ts';
import { Chat } from '../chat/chat.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Cost } from '../ui/cost.tsx';
import { StateBadge, StateIcon } from '../ui/status.tsx';
import { isRoot } from '../work/family.ts';
import { stateOf } from '../work/states.ts';
import { sharedRequests, within } from './scope.ts';

const PANES_AT_FIRST = 3;

export function SplitView({ overview }: { overview: Overview }): ReactNode {
  const workers = within(overview, sharedRequests(overview)[0]?.id).conversations;
  const nameOf = useNames(workers[0]?.project);
  const [chosen, setChosen] = useState<string[]>();
  const shown =
    chosen ??
    workers
      .filter((worker) => !isRoot(worker))
      .slice(0, PANES_AT_FIRST)
      .map(({ id }) => id);
  const toggle = (id: string): void =>
    setChosen(shown.includes(id) ? shown.filter((other) => other !== id) : [...shown, id]);
  return (
    <>
      <fieldset
        aria-label="Transcripts to show"
        className="flex min-w-0 shrink-0 gap-1.5 overflow-x-auto border-b px-3 py-2"
      >
        {workers.map((worker) => (
          <button
            key={worker.id}
            type="button"
            aria-pressed={shown.includes(worker.id)}
            onClick={() => toggle(worker.id)}
            className="flex h-7 shrink-0 items-center gap-1.5 rounded-full border px-2.5 text-muted aria-pressed:border-accent/50 aria-pressed:bg-accent/10 aria-pressed:text-ink"
          >
            <StateIcon state={stateOf(overview, worker)} isSilent />
            {nameOf(worker)}
          </button>
        ))}
      </fieldset>
      <div className="flex min-h-0 flex-1 snap-x divide-x overflow-x-auto">
        {shown.length === 0 && <p className="m-auto text-muted">Choose whose transcripts to show.</p>}
        {overview.conversations
          .filter(({ id }) => shown.includes(id))
          .map((worker) => (
            <section
              key={worker.id}
              aria-label={nameOf(worker)}
              className="flex min-w-88 flex-1 snap-start flex-col [content-visibility:auto]"
            >
              <div className="flex h-10 shrink-0 items-center gap-2 border-b bg-panel px-3">
                <Avatar name={nameOf(worker)} />
                <Link href={`/c/${worker.id}`} className="flex-1 truncate font-medium hover:underline">
                  {nameOf(worker)}
                </Link>
                <Cost usd={worker.usage.costUsd} />
                <StateBadge state={stateOf(overview, worker)} />
              </div>
              <Chat conversation={worker} isPane />
            </section>
          ))}
      </div>
    </>
  );
}
