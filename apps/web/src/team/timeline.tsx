import type { Change, Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useNames } from '../api/workplace.ts';
import { useClock } from '../lib/clock.ts';
import { dotted, duration, moment } from '../lib/format.ts';
import { labelOf, type State, StateIcon, TONES, toneOf } from '../ui/status.tsx';
import { stateOfRun } from '../work/states.ts';

interface Span {
  id: string;
  state: State;
  startedAt: number;
  endedAt: number | null;
}

interface Lane {
  id: string;
  name: string;
  spans: Span[];
  landings: Change[];
}

function useLanes(overview: Overview): Lane[] {
  const { conversations, runs, changes, gates } = overview;
  const nameOf = useNames(conversations[0]?.project);
  const lanes = conversations.map(
    (worker): Lane => ({
      id: worker.id,
      name: nameOf(worker),
      spans: runs
        .filter(({ conversationId }) => conversationId === worker.id)
        .map((run) => ({ ...run, state: stateOfRun(overview, run) })),
      landings: changes.filter(({ conversationId, status }) => conversationId === worker.id && status === 'landed'),
    }),
  );
  const spans = gates.map((gate): Span => ({ ...gate, state: gate.result?.status ?? 'verifying' }));
  return spans.length > 0 ? [...lanes, { id: 'gate', name: 'Gate', spans, landings: [] }] : lanes;
}

export function Timeline({ overview }: { overview: Overview }): ReactNode {
  const lanes = useLanes(overview);
  const all = lanes.flatMap(({ spans }) => spans);
  const now = useClock(all.some(({ endedAt }) => endedAt === null));
  const start = Math.min(now, ...all.map(({ startedAt }) => startedAt));
  const end = Math.max(
    start + 1,
    ...all.map(({ endedAt }) => endedAt ?? now),
    ...lanes.flatMap(({ landings }) => landings.map(({ updatedAt }) => updatedAt)),
  );
  const share = (ms: number): string => `${(100 * ms) / (end - start)}%`;
  return (
    <div className="card grid grid-cols-[minmax(0,max-content)_minmax(60%,1fr)] items-center gap-x-4 gap-y-1.5 p-3 pr-5">
      {lanes.map(({ id, name, spans, landings }) => (
        <div key={id} className="contents">
          <span className="truncate">{name}</span>
          <div className="relative h-3 rounded-sm bg-wash/60">
            {spans.map(({ id, state, startedAt, endedAt }) => {
              const length = (endedAt ?? now) - startedAt;
              const label = dotted(labelOf(state), duration(length));
              const style = { left: share(startedAt - start), width: share(length) };
              return (
                <span
                  key={id}
                  role="img"
                  aria-label={label}
                  title={label}
                  style={style}
                  className={`absolute h-full min-w-1 rounded-sm bg-current opacity-65 ${TONES[toneOf(state)].text}`}
                />
              );
            })}
            {landings.map((change) => (
              <span
                key={change.id}
                title={`${labelOf(change.status)}: ${change.title}`}
                style={{ left: share(change.updatedAt - start) }}
                className="absolute -top-1 -ml-2.5 grid size-5 place-items-center rounded-full border bg-card"
              >
                <StateIcon state={change.status} />
              </span>
            ))}
          </div>
        </div>
      ))}
      <p className="col-start-2 flex justify-between text-xs text-muted">
        <span>{moment(start)}</span>
        <span>{duration(end - start)}</span>
      </p>
    </div>
  );
}
