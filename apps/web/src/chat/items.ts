import {
  argument,
  type Change,
  type Conversation,
  type GateResult,
  hasFailed,
  type Mail,
  type Message,
  type Overview,
  type Reply,
  type Run,
  type StoredEntry,
  type ToolCall,
  type ToolResult,
} from '@cadre/protocol';
import { isWorthShowing } from '../changes/change-state.ts';
import { isRoot } from './work.ts';

/** What became of a transcript's calls. */
export interface Outcomes {
  /** By call. */
  results: Map<string, ToolResult & { seq: number }>;
  /** By the id of a background command: its line, and the notice of its end. */
  commands: Map<string, { line: string | undefined; end?: Message }>;
}

export interface ReplyItem {
  kind: 'reply';
  reply: Reply;
  runId: string | null;
  outcomes: Outcomes;
  /** Whether it follows someone else's message, and so bears its author's name. */
  opensTurn: boolean;
  /** All that led to it since the last final reply. */
  turn: { costUsd: number; isWhole: boolean; recalled: { id: string; text: string }[] };
}

export type Item = { key: string; at: number } & (
  | ReplyItem
  | { kind: 'message'; message: Message; seq: number }
  | { kind: 'cleared' }
  | { kind: 'ended'; run: Run }
  | { kind: 'gate'; result: GateResult; changes: Change[] }
  | { kind: 'change'; change: Change }
  | { kind: 'question'; asked: Overview['questions'][number]; asker: Conversation | undefined }
);

/** A command's end counts as soon as it is in the inbox, since its agent may be waiting for the user. */
function outcomesOf(entries: StoredEntry[], inbox: Mail[]): Outcomes {
  const { results, commands }: Outcomes = { results: new Map(), commands: new Map() };
  let calls: ToolCall[] = [];
  for (const { seq, entry } of entries) {
    if (entry.kind === 'reply') calls = entry.calls;
    if (entry.kind !== 'result') continue;
    results.set(entry.callId, { ...entry, seq });
    const args = calls.find(({ id }) => id === entry.callId)?.args ?? {};
    if (entry.commandId) commands.set(entry.commandId, { line: argument(args, 'command') });
  }
  for (const told of [...entries.map(({ entry }) => entry), ...inbox.map(({ message }) => message)]) {
    if (told.kind !== 'message') continue;
    const command = commands.get(told.command?.id ?? '');
    if (command) command.end ??= told;
  }
  return { results, commands };
}

/** The end of a command shows on its own row, and again in its place in time only if it failed. */
function isShown(message: Message, { commands }: Outcomes): boolean {
  if (message.command && commands.has(message.command.id)) return hasFailed(message.command);
  return Boolean(message.text || message.attachments?.length);
}

export function entryItems(entries: StoredEntry[], inbox: Mail[], hasEarlier: boolean): Item[] {
  const items: Item[] = [];
  const outcomes = outcomesOf(entries, inbox);
  let turn: ReplyItem['turn'] = { costUsd: 0, isWhole: !hasEarlier, recalled: [] };
  for (const { seq, at, runId, entry } of entries) {
    const place = { key: `entry ${seq}`, at };
    if (entry.kind === 'cleared') items.push({ ...place, kind: 'cleared' });
    if (entry.kind === 'message') {
      turn.recalled.push(...(entry.recalled ?? []));
      if (isShown(entry, outcomes)) items.push({ ...place, kind: 'message', message: entry, seq });
    }
    if (entry.kind === 'reply') {
      turn.costUsd += entry.usage.costUsd;
      items.push({
        ...place,
        kind: 'reply',
        reply: entry,
        runId,
        outcomes,
        turn,
        opensTurn: items.at(-1)?.kind !== 'reply',
      });
      if (entry.calls.length === 0) turn = { costUsd: 0, isWhole: true, recalled: [] };
    }
  }
  return items;
}

/** What happened around a transcript. A root conversation shows the changes and questions of all below it. */
export function workItems(
  conversation: Conversation,
  { conversations, runs, changes, gates, questions }: Overview,
): Item[] {
  const shown = changes
    .filter(isWorthShowing)
    .filter((change) => isRoot(conversation) || change.conversationId === conversation.id);
  const items: Item[] = shown.map((change) => ({ key: change.id, at: change.updatedAt, kind: 'change', change }));
  const failed = gates.flatMap(({ result, ...gate }) =>
    result && result.status !== 'green' ? { ...gate, result } : [],
  );
  const failedAlone = new Set(failed.flatMap(({ changeIds }) => (changeIds.length === 1 ? changeIds : [])));
  for (const gate of failed) {
    // A batch's failure says nothing more once its culprit is known.
    if (gate.changeIds.length > 1 && gate.changeIds.some((id) => failedAlone.has(id))) continue;
    const judged = changes.filter(({ id }) => gate.changeIds.includes(id));
    const at = gate.endedAt ?? gate.startedAt;
    if (judged.some((change) => shown.includes(change)))
      items.push({ key: gate.id, at, kind: 'gate', result: gate.result, changes: judged });
  }
  for (const asked of isRoot(conversation) ? questions : []) {
    const asker = conversations.find(({ id }) => id === asked.conversationId);
    items.push({ key: asked.id, at: asked.createdAt, kind: 'question', asked, asker });
  }
  for (const run of runs) {
    const isCutShort = run.status === 'failed' || run.status === 'interrupted';
    if (isCutShort && run.conversationId === conversation.id)
      items.push({ key: run.id, at: run.endedAt ?? run.startedAt, kind: 'ended', run });
  }
  return items;
}
