import {
  argument,
  type Change,
  type Conversation,
  type GateResult,
  type Halt,
  hasFailed,
  type Mail,
  type Message,
  type Overview,
  type Reply,
  type Run,
  type Standings,
  type StoredEntry,
  type ToolCall,
  type ToolResult,
} from '@cadre/protocol';
import type { ThreadState } from '../api/thread.ts';
import { isWorthShowing } from '../changes/change-state.ts';
import { isRoot, isUsersCard } from '../work/family.ts';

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

export type Item = { key: string; at: number; seq?: number } & (
  | ReplyItem
  | { kind: 'message'; message: Message; seq: number }
  | { kind: 'fragment'; text: string; opensTurn: boolean }
  | { kind: 'cleared' | 'rewound' }
  | { kind: 'halt'; halt: Halt; isTitled: boolean }
  | { kind: 'ended' | 'notes'; run: Run }
  | { kind: 'gate'; result: GateResult; changes: Change[] }
  | { kind: 'change'; change: Change }
  | { kind: 'contest'; contest: Standings }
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

function entryItems(entries: StoredEntry[], inbox: Mail[], hasEarlier: boolean): Item[] {
  const items: Item[] = [];
  const outcomes = outcomesOf(entries, inbox);
  let turn: ReplyItem['turn'] = { costUsd: 0, isWhole: !hasEarlier, recalled: [] };
  for (const { seq, at, runId, entry } of entries) {
    const place = { key: `entry ${seq}`, at, seq };
    const opensTurn = items.at(-1)?.kind !== 'reply';
    if (entry.kind === 'cleared') items.push({ ...place, kind: 'cleared' });
    if (entry.kind === 'rewound' && (items.length > 0 || hasEarlier)) items.push({ ...place, kind: 'rewound' });
    if (entry.kind === 'fragment') items.push({ ...place, kind: 'fragment', text: entry.text, opensTurn });
    if (entry.kind === 'message') {
      turn.recalled.push(...(entry.recalled ?? []));
      if (isShown(entry, outcomes)) items.push({ ...place, kind: 'message', message: entry });
    }
    if (entry.kind === 'reply') {
      turn.costUsd += entry.usage.costUsd;
      items.push({ ...place, kind: 'reply', reply: entry, runId, outcomes, turn, opensTurn });
      if (entry.calls.length === 0) turn = { costUsd: 0, isWhole: true, recalled: [] };
    }
  }
  return items;
}

/** An attempt's work shows only beside its rivals', until it is the one that counts. */
function isOneOfSeveral({ contestId, status }: Change, contests: Standings[]): boolean {
  const contest = contests.find(({ id }) => id === contestId);
  return contest !== undefined && (!contest.isDecided || status === 'alternative' || status === 'discarded');
}

/** What happened around a transcript. A root conversation shows the changes and questions of all below it. */
function workItems(conversation: Conversation, overview: Overview): Item[] {
  const { conversations, changes, gates, questions } = overview;
  const isHere = ({ conversationId }: Change | Standings): boolean =>
    isRoot(conversation) || conversationId === conversation.id;
  const contests = overview.contests.filter(isHere);
  const shown = changes.filter(
    (change) => isWorthShowing(change) && isHere(change) && !isOneOfSeveral(change, contests),
  );
  const items: Item[] = shown.map((change) => ({ key: change.id, at: change.updatedAt, kind: 'change', change }));
  for (const contest of contests) items.push({ key: contest.id, at: contest.createdAt, kind: 'contest', contest });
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
  return items;
}

const endOf = ({ startedAt, endedAt }: Run): number => endedAt ?? startedAt;

/** How its runs were cut short. A request that can go on says so in their place, or at the very end if it is the present one. */
function endingItems({ id, parentId }: Conversation, overview: Overview): Item[] {
  const closing = overview.conversations.find((one) => one.id === id)?.halt;
  const own = overview.runs.filter(({ conversationId }) => conversationId === id);
  const lastRunOf = ({ requestId }: Halt | Run): Run | undefined => own.findLast((run) => run.requestId === requestId);
  const earlier = overview.halts.filter((halt) => halt.conversationId === id && halt.requestId !== closing?.requestId);
  const halted = earlier.map((halt): Item => {
    const run = lastRunOf(halt);
    const next = overview.requests.find((request) => request.id > halt.requestId);
    const at = run ? endOf(run) : (next?.createdAt ?? Number.MAX_SAFE_INTEGER) - 1;
    return { key: halt.requestId, at, kind: 'halt', halt, isTitled: isUsersCard(overview, halt.requestId) };
  });
  const explained = (closing ? [...earlier, closing] : earlier).map(lastRunOf);
  // One that was taken up again by a later run was not stopped.
  const isStopped = (run: Run): boolean =>
    run.status === 'interrupted' && (parentId !== null || lastRunOf(run) === run);
  const ended = own.filter((run) => isStopped(run) || (run.status === 'failed' && !explained.includes(run)));
  return [...ended.map((run): Item => ({ key: run.id, at: endOf(run), kind: 'ended', run })), ...halted];
}

/** A run's notes stand under its final reply. These are for the runs that ended without one. */
function noteItems({ id }: Conversation, { runs }: Overview, said: Item[]): Item[] {
  const answered = new Set(said.map((item) => item.kind === 'reply' && item.reply.calls.length === 0 && item.runId));
  return runs
    .filter((run) => run.conversationId === id && run.endedAt && run.notes.length > 0 && !answered.has(run.id))
    .map((run) => ({ key: `notes ${run.id}`, at: endOf(run), kind: 'notes', run }));
}

/** Leaves out what happened among entries that were taken out. Work that is there to be seen stays. */
function outlivesRewinding(entries: StoredEntry[]): (item: Item) => boolean {
  const cuts = entries.flatMap(({ at, entry }, index) =>
    entry.kind === 'rewound' ? { after: entries[index - 1]?.at, until: at, isAll: entry.from === 0 } : [],
  );
  return (item) =>
    !cuts.some(
      ({ after = 0, until, isAll }) => item.at <= until && (isAll || (item.kind !== 'change' && item.at > after)),
    );
}

/** Every row of a transcript, in order. */
export function itemsOf(
  conversation: Conversation,
  { entries, inbox, hasEarlier }: Pick<ThreadState, 'entries' | 'inbox' | 'hasEarlier'>,
  overview: Overview | undefined,
): Item[] {
  const said = entryItems(entries, inbox, hasEarlier);
  if (!overview) return said;
  const since = hasEarlier ? (entries[0]?.at ?? 0) : 0;
  const around = [
    ...workItems(conversation, overview),
    ...noteItems(conversation, overview, said),
    ...endingItems(conversation, overview),
  ];
  return [...said, ...around.filter(({ at }) => at >= since).filter(outlivesRewinding(entries))].sort(
    (a, b) => a.at - b.at,
  );
}
