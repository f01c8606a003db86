import { basename } from 'node:path';
import type { Task } from '@cadre/protocol';
import { nameOf } from '../terminal/activities.ts';
import { cost, spinner } from '../terminal/output.ts';
import type { Passage } from './passage.ts';
import type { Session } from './session.ts';
import type { Participant, Snapshot } from './snapshot.ts';

const TASK_MARKS: Record<Task['status'], Passage> = {
  pending: ['○'],
  in_progress: ['◐', 'cyan'],
  completed: ['●', 'green'],
  failed: ['✗', 'red'],
  cancelled: ['–', 'dim'],
};

/** At most `room` of the rows, around one of them. */
function around(rows: Passage[], index: number, room: number): Passage[] {
  if (rows.length <= room) return rows;
  const count = Math.max(1, room - 1);
  const first = Math.max(0, Math.min(index - Math.floor(count / 2), rows.length - count));
  return [...rows.slice(first, first + count), [`  and ${rows.length - count} more`, 'dim']];
}

export function title({ transcript: { conversation }, overview }: Snapshot): string {
  const { id, project, mode, delegate, pickedModel, parentId, kind, branch } = conversation;
  const model = pickedModel ?? overview.runs.findLast((run) => run.conversationId === id && run.model)?.model;
  const counted = overview.conversations.filter((other) => !parentId || other.id === id);
  const usd = counted.reduce((sum, { usage }) => sum + usage.costUsd, 0);
  const facts = [
    nameOf(conversation),
    delegate && 'delegate mode',
    mode !== 'auto' && mode,
    basename(project),
    branch,
    model,
    cost(usd),
    kind === 'chat' && conversation.title,
  ];
  return facts.filter(Boolean).join(' · ');
}

export function taskRows({ tasks }: Snapshot, room: number): Passage[] {
  if (tasks.length === 0) return [['There are no tasks.', 'dim']];
  const rows = tasks.map(({ title, status, member, agentId, blocked }): Passage => {
    const [mark, style] = TASK_MARKS[status];
    const facts = [member ?? agentId, status.replace('_', ' '), blocked].filter(Boolean).join(', ');
    return [`${mark} ${title} (${facts})`, style];
  });
  const open = tasks.findIndex(({ status }) => status === 'in_progress' || status === 'pending');
  return around(rows, open < 0 ? tasks.length : open, room);
}

export function participantRows(session: Session, room: number): Passage[] {
  const { snapshot, picked, activities } = session;
  const { participants, overview, question } = snapshot;
  const doing = ({ id, state, halt, wait }: Participant): string => {
    if (question?.approval.conversationId === id) return 'waits for you';
    if (state === 'idle') return halt ? 'stopped' : 'idle';
    const isRunning = overview.runs.some((run) => run.conversationId === id && run.endedAt === null);
    return isRunning ? `${spinner()} ${activities.of(id) ?? (wait ? 'waiting for its model' : 'at work')}` : 'waiting';
  };
  const width = Math.max(...participants.map((participant) => nameOf(participant).length));
  const rows = participants.map((participant): Passage => {
    const row = `${nameOf(participant).padEnd(width)}  ${doing(participant)}`;
    return participant === picked ? [`❯ ${row}`, 'cyan'] : [`  ${row}`, 'dim'];
  });
  return around(rows, participants.indexOf(picked), room);
}

export function keyHints({ participants, self }: Snapshot, hasOutput: boolean): string {
  const forTeam = participants.length > 1 ? ['shift+↑↓ pick', 'enter show'] : [];
  const forLead = self.parentId ? [] : ['shift+tab delegate'];
  return [
    '/help',
    ...forTeam,
    hasOutput ? 'esc close' : 'esc interrupt',
    'ctrl+t tasks',
    ...forLead,
    'ctrl+d leave',
  ].join(' · ');
}
