import type { Halt, Task } from '@cadre/protocol';
import type { clientOf } from '../client.ts';

export type Client = ReturnType<typeof clientOf>;
export type Screens = Awaited<ReturnType<typeof look>>;

/** All that a user can see. */
export async function look({ api, overview, report }: Client, cwd: string) {
  const { conversations: roots } = await api('GET /conversations', { query: { limit: 500 } });
  const overviews = await Promise.all(roots.map(({ id }) => overview(id)));
  const reports = await Promise.all(roots.map(({ id }) => report(id)));
  const [{ tasks }, { approvals }, { changes }, inbox] = await Promise.all([
    api('GET /tasks', { query: { cwd } }),
    api('GET /approvals'),
    api('GET /changes', { query: { limit: 1000 } }),
    api('GET /halts'),
  ]);
  const conversations = overviews.flatMap((each) => each.conversations);
  const halts: Halt[] = [
    ...inbox.halts,
    ...[...conversations, ...tasks].flatMap(({ halt }) => halt ?? []),
    ...overviews.flatMap((each) => each.halts),
  ];
  return {
    roots,
    reports,
    conversations,
    tasks,
    approvals,
    changes,
    halts,
    inbox: inbox.halts,
    requests: overviews.flatMap((each) => each.requests),
    runs: overviews.flatMap((each) => each.runs),
    teams: overviews.flatMap((each) => each.teams),
  };
}

export const isOpen = ({ status }: Task) => status === 'pending' || status === 'in_progress';

/** Whether the board shows the user something to do about a task, or about one that it waits for. */
function offersAction(task: Screens['tasks'][number], screens: Screens): boolean {
  if (task.halt || !isOpen(task)) return task.status !== 'completed';
  if (task.status === 'in_progress' || task.teamId) return false;
  const awaited = screens.tasks.filter(({ id }) => task.dependsOn.includes(id));
  return !task.agentId || awaited.some((other) => offersAction(other, screens));
}

/** What is neither finished nor offers a way on, now that nothing is at work. */
export function stuckIn(screens: Screens): object[] {
  const { conversations, reports, tasks, runs, teams, changes, halts, inbox } = screens;
  const isFrozen = (id: string) =>
    inbox.some(({ requestId, error }) => requestId === id && error.code === 'budget-exceeded');
  const isOffered = (id: string | null) => halts.some(({ requestId }) => requestId === id);
  const found = {
    'seems to be at work': conversations.filter(({ state, wait }) => state !== 'idle' || wait),
    'has failed, and offers nothing': reports.filter(
      ({ status, requestId }) => status === 'failed' && !isOffered(requestId),
    ),
    'has not ended, or met a fault of Cadre’s': runs.filter(
      ({ endedAt, error }) => !endedAt || error?.code === 'internal',
    ),
    'is open, and offers nothing': tasks.filter((task) => isOpen(task) && !offersAction(task, screens)),
    'lives on': teams.filter(({ status, requestId }) => status !== 'ended' && !isFrozen(requestId)),
    'is neither in nor held': changes.filter(
      ({ status, order, requestId }) =>
        order || (['open', 'reopened', 'verifying', 'review'].includes(status) && !isFrozen(requestId)),
    ),
  };
  return Object.entries(found).flatMap(([fault, records]) => records.map((record) => ({ fault, ...record })));
}

/** What is left once every way on has been taken. */
export async function leftOver({ api }: Client, { conversations, tasks }: Screens): Promise<object[]> {
  const transcripts = await Promise.all(
    conversations.map(({ id }) => api('GET /conversations/:id/transcript', { id })),
  );
  return [
    ...tasks.filter(({ status }) => status !== 'completed'),
    ...transcripts.flatMap(({ inbox }) => inbox).filter(({ state }) => state !== 'quiet'),
  ];
}
