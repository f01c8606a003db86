import type { Cadre } from '@cadre/core';
import type { Approval, Overview, ResponseOf, Task } from '@cadre/protocol';
import { describeApproval } from '../terminal/questions.ts';

export type Participant = Overview['conversations'][number];

/** All that the chat shows, as it was stored at one moment. */
export interface Snapshot {
  /** The conversation that the chat was opened on. */
  self: Participant;
  /** Itself, its team, and whoever else below it is at work. */
  participants: Participant[];
  overview: Overview;
  tasks: Task[];
  transcript: ResponseOf<'GET /conversations/:id/transcript'>;
  /** The oldest waiting approval. */
  question: { approval: Approval; text: string } | undefined;
}

export interface Focus {
  id: string;
  pickedId: string;
  shownId: string;
  entries: number;
}

/** The overview lists parents before their children. */
function familyOf({ conversations }: Overview, id: string): Participant[] {
  const ids = new Set([id]);
  return conversations.filter((other) => other.id === id || (ids.has(other.parentId ?? '') && ids.add(other.id)));
}

async function questionFor(cadre: Cadre, self: Participant, family: Participant[]): Promise<Snapshot['question']> {
  // A colleague that took a handoff asks in its own thread, but for this one's request.
  const approval = (await cadre.approvals.waiting()).find(
    ({ conversationId, requestId }) =>
      family.some(({ id }) => id === conversationId) || (!self.parentId && requestId === self.requestId),
  );
  return approval && { approval, text: await describeApproval(cadre, approval) };
}

export async function takeSnapshot(cadre: Cadre, { id, pickedId, shownId, entries }: Focus): Promise<Snapshot> {
  const overview = await cadre.views.overview(id);
  const family = familyOf(overview, id);
  const self = family[0] as Participant;
  const team = overview.teams.at(-1);
  const members = overview.members.filter(({ teamId }) => teamId === team?.id && team.status !== 'ended');
  const listed = [id, pickedId, shownId, ...members.map(({ conversationId }) => conversationId)];
  return {
    self,
    participants: family.filter((other) => listed.includes(other.id) || other.state !== 'idle'),
    overview,
    tasks: overview.tasks.filter(({ teamId }) => teamId === null || teamId === team?.id),
    question: await questionFor(cadre, self, family),
    // Last, so that no delta is streamed between its being read and its being shown.
    transcript: await cadre.views.transcript(shownId, { limit: entries }),
  };
}
