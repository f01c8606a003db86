import type { Overview } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useAgents, useNames } from '../api/workplace.ts';
import { TaskDialog } from '../board/task-dialog.tsx';
import { ChangeCard } from '../changes/change-card.tsx';
import { isWorthShowing } from '../changes/change-state.ts';
import { dotted, moment, sentence } from '../lib/format.ts';
import { Body, Section } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';
import { stateOfTask } from '../work/states.ts';
import { TaskGraph } from '../work/task-graph.tsx';
import { Holdups } from './holdups.tsx';
import { MemberCard } from './member-card.tsx';
import { sharedRequests, within } from './scope.ts';
import { Timeline } from './timeline.tsx';

const NOTE_TONES = { finding: 'accent', decision: 'good', blocker: 'bad' } as const;

function Tasks({ overview }: { overview: Overview }): ReactNode {
  const { tasks, teams } = overview;
  const nameOf = useNames(tasks[0]?.project);
  const [openId, setOpenId] = useState<string>();
  const open = tasks.find(({ id }) => id === openId);
  const team = teams.at(-1);
  if (tasks.length === 0) return null;
  const progress = dotted(
    `${tasks.filter(({ status }) => status === 'completed').length} of ${tasks.length} done`,
    team?.status === 'running'
      ? team.phases.length > 1 && `Phase ${team.phase + 1} of ${team.phases.length}: ${team.phases[team.phase]}`
      : team && sentence(team.status),
  );
  const graph = tasks.map((task) => ({
    ...task,
    state: stateOfTask(task, overview),
    detail: task.member ?? (task.agentId ? nameOf(task.agentId) : 'Whoever is idle'),
  }));
  return (
    <Section title="Tasks" hint={progress}>
      <TaskGraph tasks={graph} onOpen={setOpenId} />
      {open && <TaskDialog task={open} onClose={() => setOpenId(undefined)} />}
    </Section>
  );
}

function Feed({
  title,
  none,
  posts,
}: {
  title: string;
  none: string;
  posts: { key: string; head: ReactNode; text: string }[];
}): ReactNode {
  return (
    <Section title={title}>
      <ul className="card divide-y">
        {posts.length === 0 && <li className="p-3 text-muted">{none}</li>}
        {posts.map(({ key, head, text }) => (
          <li key={key} className="space-y-1 p-3 wrap-break-word">
            <p className="flex flex-wrap items-center gap-x-2 text-xs text-muted">{head}</p>
            <p className="whitespace-pre-wrap">{text}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Feeds({ overview: { conversations, notes, mail } }: { overview: Overview }): ReactNode {
  const nameOf = useNames(conversations[0]?.project);
  const agents = useAgents(conversations[0]?.project);
  const noted = notes.map(({ category, key, value, author }) => ({
    key: `${category} ${key}`,
    text: value,
    head: (
      <>
        <Badge tone={NOTE_TONES[category]}>{sentence(category)}</Badge>{' '}
        {dotted(key, agents?.find(({ id }) => id === author)?.name ?? author)}
      </>
    ),
  }));
  const mailed = mail
    .slice(-100)
    .reverse()
    .map(({ seq, at, from, toId, text, isRead }) => {
      const to = conversations.find(({ id }) => id === toId);
      return {
        key: String(seq),
        text,
        head: dotted(`${from} → ${to ? nameOf(to) : 'a member'}`, moment(at), !isRead && 'Not read yet'),
      };
    });
  return (
    <div className="grid gap-8 lg:grid-cols-2 lg:gap-3">
      <Feed title="Findings, decisions and blockers" none="Nobody has noted anything." posts={noted} />
      <Feed title="Mail" none="No mail has been sent." posts={mailed} />
    </div>
  );
}

export function Dashboard({ overview: whole }: { overview: Overview }): ReactNode {
  const requests = sharedRequests(whole);
  const [chosen, setChosen] = useState<string>();
  const current = (requests.find(({ id }) => id === chosen) ?? requests[0])?.id;
  const overview = within(whole, current);
  const picker = requests.length > 1 && (
    <select
      aria-label="Request"
      className="control w-auto max-w-sm truncate"
      value={current}
      onChange={(event) => setChosen(event.target.value)}
    >
      {requests.map(({ id, title, createdAt }) => (
        <option key={id} value={id}>
          {dotted(title, moment(createdAt))}
        </option>
      ))}
    </select>
  );
  return (
    <Body isWide>
      <Holdups overview={overview} />
      <Section title="Members" action={picker}>
        <div className="grid gap-3 sm:grid-cols-2 xl:grid-cols-3">
          {overview.conversations.map((worker) => (
            <MemberCard key={worker.id} overview={overview} worker={worker} />
          ))}
        </div>
      </Section>
      <Tasks overview={overview} />
      <Section title="Timeline">
        <Timeline overview={overview} />
      </Section>
      {overview.changes.some(isWorthShowing) && (
        <Section title="Changes">
          <div>
            {overview.changes.filter(isWorthShowing).map((change) => (
              <ChangeCard key={change.id} change={change} />
            ))}
          </div>
        </Section>
      )}
      <Feeds overview={overview} />
    </Body>
  );
}
