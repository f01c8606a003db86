import { CadreError, type Change, type Conversation, type Message, type Task } from '@cadre/protocol';
import type { EventOf, Records } from '@cadre/store';
import { headline, listed } from '../base/text.ts';
import { addConversation } from './conversations.ts';
import { RECENT_REQUESTS, troubled } from './halts.ts';
import { busyWith } from './mail.ts';
import { LIVE_TEAM } from './states.ts';
import { giveUp } from './stop.ts';

// What the user does to a conversation's past: clear it, rewind it, fork it or delete it.

/** While they are at work, it has no run of its own. */
export async function awaitsAttempts(records: Records, conversationId: string): Promise<boolean> {
  return (await records.jobs.count({ conversationId, kind: 'attempts', status: 'queued' })) > 0;
}

/** `deed` is what the user is about to do, as in "before you clear it". */
export async function requireAtRest(records: Records, { id, parentId }: Conversation, deed: string): Promise<void> {
  if (parentId) throw new CadreError('invalid-input', `You can ${deed} only a colleague’s conversation.`);
  if ((await busyWith(records, [id])).size === 0 && !(await awaitsAttempts(records, id))) {
    const teams = await records.teams.all({ leadId: id, status: LIVE_TEAM });
    if (!(await records.requests.count({ id: teams.map(({ requestId }) => requestId), halted: null }))) return;
  }
  throw new CadreError('conflict', `This conversation is at work. Stop it, or let it finish, before you ${deed} it.`);
}

/** What has halted from this request on cannot be resumed in a conversation that no longer knows of it. */
async function giveUpHalts(tx: Records, conversationId: string, fromRequest = ''): Promise<void> {
  const requests = await tx.requests.all({ conversationId, isCard: false, halted: 'budget' });
  requests.push(...(await tx.requests.latest({ conversationId, isCard: false, halted: null }, RECENT_REQUESTS)));
  for (const { id } of await troubled(tx, requests)) if (id >= fromRequest) await giveUp(tx, id);
}

export async function clear(tx: Records, conversation: Conversation): Promise<void> {
  const { id } = conversation;
  await requireAtRest(tx, conversation, 'clear');
  await giveUpHalts(tx, id);
  await tx.inbox.remove({ conversationId: id });
  await tx.notes.remove({ rootId: id });
  await tx.jobs.remove({ conversationId: id, kind: 'capture', status: ['done', 'failed'] });
  await tx.journal.append('entry', { conversationId: id }, { kind: 'cleared' });
  await tx.conversations.update(id, { storedModel: null, requestId: null, updatedAt: Date.now() });
}

/** One of the user's messages, as a point to go back to. */
export type Point = EventOf<'entry'> & { data: Message };

export async function pointAt(records: Records, conversationId: string, seq: number): Promise<Point> {
  const [event] = await records.journal.after(seq - 1, 1);
  const isOwn = event?.seq === seq && event.conversationId === conversationId && event.type === 'entry';
  if (isOwn && event.data.kind === 'message' && event.data.source === 'user') return { ...event, data: event.data };
  throw new CadreError(
    'not-found',
    'That is none of your messages in this conversation. It may have been rewound already.',
  );
}

/** What has landed for a conversation since a point, latest first. */
export async function landedSince(records: Records, { conversationId: rootId, at }: Point): Promise<Change[]> {
  const family = await records.conversations.all({ rootId });
  const landed = await records.changes.all({ conversationId: family.map(({ id }) => id), status: 'landed' });
  const cards = await records.requests.all({ conversationId: rootId, isCard: true });
  return landed
    .filter(({ updatedAt, requestId }) => updatedAt >= at && !cards.some(({ id }) => id === requestId))
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

/** The model no longer sees that it made these edits. */
async function tellOfKeptWork(tx: Records, conversationId: string, point: Point): Promise<void> {
  const files = [...new Set((await landedSince(tx, point)).flatMap((change) => change.files))];
  if (files.length === 0) return;
  const text = `The user went back to this point. The files keep the edits made after it: ${listed(files)}.`;
  await tx.journal.append('entry', { conversationId }, { kind: 'message', source: 'notice', text });
}

async function cutFrom(tx: Records, conversationId: string, from: number): Promise<void> {
  // The journal's last number must never be free again, so the mark goes in first.
  const { seq } = await tx.journal.append('entry', { conversationId }, { kind: 'rewound', from });
  await tx.transcripts.forget(conversationId, from);
  await tx.journal.erase([conversationId], { from, before: seq }, 'entry');
  await tx.inbox.remove({ conversationId });
  await tx.conversations.update(conversationId, { requestId: null, updatedAt: Date.now() });
}

export async function rewind(tx: Records, conversation: Conversation, point: Point): Promise<Conversation> {
  await requireAtRest(tx, conversation, 'rewind');
  await giveUpHalts(tx, conversation.id, point.requestId ?? '');
  await cutFrom(tx, conversation.id, point.seq);
  await tellOfKeptWork(tx, conversation.id, point);
  return conversation;
}

/** A new conversation that holds what was said before the point. */
export async function fork(tx: Records, original: Conversation, point: Point): Promise<Conversation> {
  const { agentId, branch, mode, delegate, pickedModel, pickedEffort, storedModel } = original;
  const copy = await addConversation(tx, original, {
    ...{ agentId, branch, mode, delegate, pickedModel, pickedEffort, storedModel },
    kind: 'chat',
    title: headline(`Fork of ${original.title}`),
  });
  const copies: [original: number, copy: number][] = [];
  for (const { seq, entry } of await tx.journal.entries(original.id, Number.MAX_SAFE_INTEGER, point.seq)) {
    if (entry.kind === 'rewound') continue;
    const { keepsFrom } = entry.kind === 'message' ? entry : {};
    const renumbered = keepsFrom !== undefined && {
      keepsFrom: copies.find(([was]) => was >= keepsFrom)?.[1] ?? (await tx.journal.lastSeq()) + 1,
    };
    copies.push([
      seq,
      (await tx.journal.append('entry', { conversationId: copy.id }, { ...entry, ...renumbered })).seq,
    ]);
  }
  await tellOfKeptWork(tx, copy.id, point);
  return copy;
}

/** A root conversation and those below it, less the user's own cards, which outlast it. */
export async function ownFamily(records: Records, rootId: string): Promise<string[]> {
  const cards = (await records.requests.all({ conversationId: rootId, isCard: true })).map(({ id }) => id);
  const family = await records.conversations.all({ rootId });
  return family.flatMap(({ id, requestId }) => (id === rootId || !cards.includes(requestId ?? '') ? id : []));
}

/** Deletes all that was said in and below a conversation, and remembered from it. A home thread stays, empty. */
export async function erase(tx: Records, conversation: Conversation): Promise<void> {
  const { id: rootId, kind } = conversation;
  await requireAtRest(tx, conversation, 'delete');
  const ids = await ownFamily(tx, rootId);
  const before = (await tx.journal.lastSeq()) + 1;
  await giveUpHalts(tx, rootId);
  const requests = await tx.requests.updateAll({ conversationId: ids, isCard: false }, { title: '' });
  const requestIds = requests.map(({ id }) => id);
  await tx.runs.updateAll({ conversationId: ids }, { text: '' });
  await tx.conversations.updateAll(
    { id: ids.filter((id) => kind !== 'home' || id !== rootId) },
    { isDeleted: true, title: '' },
  );
  await cutFrom(tx, rootId, 0);
  for (const id of ids) await tx.transcripts.forget(id);
  await tx.journal.erase(ids, { from: 0, before });
  await tx.facts.forgetFrom(ids);
  for (const task of await tx.tasks.all({ assignerId: ids, requestId: requestIds })) await removeTask(tx, task);
  await tx.teams.remove({ leadId: ids });
  await tx.notes.remove({ rootId });
  for (const table of [tx.members, tx.inbox, tx.approvals, tx.jobs, tx.contests])
    await table.remove({ conversationId: ids });
}

/** Cards that waited for it go back to the backlog: nobody has said that they can run without it. */
export async function removeTask(tx: Records, { id, project, status }: Task): Promise<void> {
  await tx.tasks.remove({ id });
  for (const other of await tx.tasks.all({ project, teamId: null })) {
    if (!other.dependsOn.includes(id)) continue;
    const isStranded = status !== 'completed' && other.status === 'pending';
    await tx.tasks.update(other.id, {
      dependsOn: other.dependsOn.filter((each) => each !== id),
      ...(isStranded && { agentId: null, conversationId: null }),
    });
  }
}
