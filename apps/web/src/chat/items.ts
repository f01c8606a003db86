import type {
  Change,
  Conversation,
  GateResult,
  Message,
  Overview,
  Reply,
  Run,
  StoredEntry,
  ToolResult,
} from '@cadre/protocol';
import { isWorthShowing } from '../changes/change-state.ts';
import { isRoot } from './work.ts';

export interface ReplyItem {
  kind: 'reply';
  reply: Reply;
  runId: string | null;
  results: Map<string, ToolResult>;
  /** Whether it follows someone else's message, and so bears its author's name. */
  opensTurn: boolean;
  /** All that led to it since the last final reply. */
  turn: { costUsd: number; isWhole: boolean; recalled: { id: string; text: string }[] };
}

export type Item = { key: string; at: number } & (
  | ReplyItem
  | { kind: 'message'; message: Message }
  | { kind: 'cleared' }
  | { kind: 'ended'; run: Run }
  | { kind: 'gate'; result: GateResult; changes: Change[] }
  | { kind: 'change'; change: Change }
);

export function entryItems(entries: StoredEntry[], hasEarlier: boolean): Item[] {
  const items: Item[] = [];
  const results = new Map<string, ToolResult>();
  let turn: ReplyItem['turn'] = { costUsd: 0, isWhole: !hasEarlier, recalled: [] };
  for (const { seq, at, runId, entry } of entries) {
    const place = { key: `entry ${seq}`, at };
    if (entry.kind === 'result') results.set(entry.callId, entry);
    if (entry.kind === 'cleared') items.push({ ...place, kind: 'cleared' });
    if (entry.kind === 'message') {
      turn.recalled.push(...(entry.recalled ?? []));
      if (entry.text || entry.attachments?.length) items.push({ ...place, kind: 'message', message: entry });
    }
    if (entry.kind === 'reply') {
      turn.costUsd += entry.usage.costUsd;
      items.push({
        ...place,
        kind: 'reply',
        reply: entry,
        runId,
        results,
        turn,
        opensTurn: items.at(-1)?.kind !== 'reply',
      });
      if (entry.calls.length === 0) turn = { costUsd: 0, isWhole: true, recalled: [] };
    }
  }
  return items;
}

/** What happened around a transcript. A root conversation shows the changes of all below it. */
export function workItems(conversation: Conversation, { runs, changes, gates }: Overview): Item[] {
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
  for (const run of runs) {
    const isCutShort = run.status === 'failed' || run.status === 'interrupted';
    if (isCutShort && run.conversationId === conversation.id)
      items.push({ key: run.id, at: run.endedAt ?? run.startedAt, kind: 'ended', run });
  }
  return items;
}
