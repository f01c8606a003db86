import { headline } from '@cadre/core';
import type { Change, Entry, Message, Overview, Run, ToolResult } from '@cadre/protocol';
import { explainNote } from '@cadre/protocol';
import { describeCall, nameOf } from '../terminal/activities.ts';
import { heldLine, landingLine } from '../terminal/changes.ts';
import type { Style } from '../terminal/output.ts';
import type { Snapshot } from './snapshot.ts';

/** Of what agents and the gate tell each other, this much is shown. */
const MAX_TOLD = 1500;

export type Passage = [text: string, style?: Style];

const GAP: Passage = [''];

function message({ source, from, text }: Message): Passage {
  if (source === 'user') return [`> ${text}`, 'bold'];
  return [`${from ?? source}: ${text.length > MAX_TOLD ? `${text.slice(0, MAX_TOLD)}…` : text}`, 'dim'];
}

function resultPassages({ isError, text, conversationId }: ToolResult, { conversations }: Overview): Passage[] {
  if (isError) return [[`  ${headline(text)}`, 'red']];
  const isElsewhere = conversationId && !conversations.some(({ id }) => id === conversationId);
  return isElsewhere ? [[`  It goes on in another thread: cadre attach ${conversationId}`, 'yellow']] : [];
}

function entryPassages(entry: Entry, overview: Overview): Passage[] {
  switch (entry.kind) {
    case 'message':
      return [GAP, message(entry)];
    case 'reply': {
      const said: Passage[] = entry.text.trim() ? [GAP, [entry.text.trim()]] : [];
      return [...said, ...entry.calls.map((call): Passage => [`· ${describeCall(call)}`, 'dim'])];
    }
    case 'result':
      return resultPassages(entry, overview);
    case 'cleared':
      return [GAP, ['Cleared: nothing above is sent to the model again.', 'yellow']];
    case 'started':
      return [];
  }
}

function runPassages({ status, error, notes }: Run): Passage[] {
  const noted = notes.map((note): Passage => [`note: ${explainNote(note)}`, 'yellow']);
  if (error) return [...noted, [error.message, 'red']];
  return status === 'interrupted' ? [['Interrupted.', 'yellow']] : noted;
}

function changePassages(change: Change): Passage[] {
  if (change.order === 'land') return [[`${change.agent}: landing ${headline(change.files.join(', '))}…`, 'dim']];
  if (change.status === 'landed') return [landingLine(change)];
  return change.status === 'held' ? [heldLine({ ...change, ref: null })] : [];
}

/** The shown conversation from top to bottom: what is stored, what is being streamed, what waits, and the question. */
export function passagesOf({ transcript, overview, question }: Snapshot): Passage[] {
  const { conversation, entries, hasEarlier, inbox, streaming } = transcript;
  const isOwn = ({ conversationId }: Run | Change): boolean => conversationId === conversation.id;
  const changes = overview.changes.filter((change) => isOwn(change) || !conversation.parentId);
  const timeline = [
    ...entries.map(({ at, entry }) => ({ at, passages: entryPassages(entry, overview) })),
    ...changes.map((change) => ({ at: change.updatedAt, passages: changePassages(change) })),
    ...overview.runs.filter(isOwn).map((run) => ({ at: run.endedAt ?? run.startedAt, passages: runPassages(run) })),
  ].filter(({ at }) => !hasEarlier || at >= (entries[0]?.at ?? 0));

  const passages = timeline.sort((a, b) => a.at - b.at).flatMap((moment) => moment.passages);
  if (streaming?.text) passages.push(GAP, [streaming.text.trim()]);
  else if (streaming?.reasoning) passages.push(GAP, [streaming.reasoning.slice(-MAX_TOLD).trim(), 'dim']);
  for (const mail of inbox) passages.push(GAP, message(mail.message), ['  (not read yet)', 'dim']);
  if (question) passages.push(GAP, [question.text, 'yellow']);
  if (question?.approval.question.kind === 'landing')
    passages.push([`Any other message to ${question.approval.agent} sends the work back with it.`, 'dim']);
  const welcome: Passage = [
    `Write to ${nameOf(conversation)}. /team GOAL proposes a team; /clear starts afresh.`,
    'dim',
  ];
  return passages.length > 0 ? passages : [welcome];
}
