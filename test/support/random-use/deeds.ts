import type { RouteName } from '@cadre/protocol';
import { JOBS, ORDERS, WORKERS } from './erratic-model.ts';
import { type Client, isOpen, type Screens } from './screens.ts';

/** A call to the API. */
export type Deed = [route: RouteName, input: { id?: string; query?: Record<string, string>; body?: object }];

export interface Occasion {
  client: Client;
  cwd: string;
  screens: Screens;
  pick<Item>(items: Item[]): Item | undefined;
}

const on = (target: { id: string } | undefined, route: RouteName, body?: object): Deed | undefined =>
  target && [route, { id: target.id, body }];

const message = (to: { id: string } | undefined, text: string) => on(to, 'POST /conversations/:id/messages', { text });
const children = ({ conversations }: Screens) => conversations.filter(({ parentId }) => parentId).slice(-6);
const someJob = ({ pick }: Occasion) => pick(Object.keys(JOBS));
const someCards = ({ pick, screens }: Occasion) => [pick(screens.tasks)?.id ?? []].flat().slice(pick([0, 1]));

function haltDeed(route: RouteName, part: 'body' | 'query') {
  return ({ pick, screens }: Occasion): Deed | undefined => {
    const halt = pick(screens.halts);
    return halt && [route, { id: halt.conversationId, [part]: { requestId: halt.requestId } }];
  };
}

async function rewind({ client, pick, screens }: Occasion): Promise<Deed | undefined> {
  const root = pick(screens.roots);
  const { entries } = await client.api('GET /conversations/:id/transcript', { id: root?.id });
  const point = pick(entries.filter(({ entry }) => entry.kind === 'message' && entry.source === 'user'));
  const body = { seq: point?.seq, fork: pick([true, false]), undo: pick([true, false, false]) };
  return point && on(root, 'POST /conversations/:id/rewind', body);
}

/** All that a user may do at any moment, each with how often. */
export const DEEDS: [number, (occasion: Occasion) => Deed | undefined | Promise<Deed | undefined>][] = [
  [12, (at) => message(at.pick(at.screens.roots), `#${at.pick(Object.keys(ORDERS))} ${someJob(at)}`)],
  [3, (at) => message(at.pick(at.screens.roots), `/team All ${someJob(at)} together.`)],
  [2, (at) => message(at.pick(at.screens.roots), at.pick(['Hello.', '/compact', '/clear']))],
  [3, (at) => message(at.pick(children(at.screens)), `@${someJob(at)}`)],
  [1, ({ cwd }) => ['POST /conversations', { body: { agentId: 'lead', cwd } }]],
  [3, ({ pick, screens }) => on(pick(screens.roots), 'POST /conversations/:id/interrupt')],
  [3, ({ pick, screens }) => on(pick(children(screens)), 'POST /conversations/:id/interrupt')],
  [5, haltDeed('POST /conversations/:id/resume', 'body')],
  [1, haltDeed('POST /conversations/:id/interrupt', 'query')],
  [3, rewind],
  [1, ({ pick, screens }) => on(pick(screens.roots), 'DELETE /conversations/:id')],
  [
    12,
    ({ pick, screens }) =>
      on(pick(screens.approvals), 'POST /approvals/:id', { decision: pick(['once', 'once', 'once', 'deny']) }),
  ],
  [
    5,
    (at) => {
      const card = { title: 'A card', brief: `@${someJob(at)}`, dependsOn: someCards(at) };
      return ['POST /tasks', { body: { cwd: at.cwd, ...card, agentId: at.pick([...WORKERS, undefined]) } }];
    },
  ],
  [
    5,
    (at) => {
      const edits = [
        { status: 'cancelled' },
        { status: 'pending' },
        { status: 'pending', agentId: null },
        { agentId: at.pick(WORKERS) },
        { brief: `@${someJob(at)}` },
        { dependsOn: someCards(at) },
      ];
      return on(at.pick(at.screens.tasks), 'PATCH /tasks/:id', at.pick(edits));
    },
  ],
  [1, ({ pick, screens }) => on(pick(screens.tasks), 'DELETE /tasks/:id')],
  [
    4,
    ({ pick, screens }) => {
      const change = pick(screens.changes.filter(({ status }) => ['held', 'review', 'landed'].includes(status)));
      const action = change?.status === 'landed' ? 'undo' : pick(['land', 'retry', 'discard']);
      return on(change, 'POST /changes/:id', { action });
    },
  ],
];

/** The next thing that the screens offer to a user who wants everything done. `tried` holds what has had its chance. */
export function wayOn(
  { approvals, halts, changes, tasks, conversations }: Screens,
  tried: Set<string>,
): Deed | undefined {
  if (approvals[0]) return on(approvals[0], 'POST /approvals/:id', { decision: 'once' });
  if (halts[0])
    return ['POST /conversations/:id/resume', { id: halts[0].conversationId, body: { requestId: halts[0].requestId } }];
  const held = changes.find(({ status }) => status === 'held');
  const canRetry = held && !tried.has(held.id) && conversations.some(({ id }) => id === held.conversationId);
  if (held) return on(held, 'POST /changes/:id', { action: canRetry ? 'retry' : 'discard' });
  const undone = tasks.filter(({ status }) => status !== 'completed');
  const card = undone.find((task) => !task.teamId && !(isOpen(task) && task.agentId));
  if (card) return on(card, 'PATCH /tasks/:id', { status: 'pending', brief: '@write', agentId: card.agentId ?? 'a' });
  return on(
    undone.find(({ teamId }) => teamId),
    'DELETE /tasks/:id',
  );
}
