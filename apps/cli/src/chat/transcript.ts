import { headline } from '@cadre/core';
import {
  argument,
  type Change,
  describeReply,
  describeVerdict,
  editOf,
  explainNote,
  type Halt,
  type Message,
  type Overview,
  type Reading,
  type Run,
  type StoredEntry,
  type ToolCall,
  type ToolResult,
} from '@cadre/protocol';
import { describeCall, nameOf } from '../terminal/activities.ts';
import { heldLine, landingLine } from '../terminal/changes.ts';
import { describeResuming, describeWait } from '../terminal/halts.ts';
import { describeAttachment, describeEnd } from '../terminal/outcomes.ts';
import { GAP, type Passage } from './passage.ts';
import type { Snapshot } from './snapshot.ts';

/** Of what agents and the gate tell each other, this much is shown. */
const MAX_TOLD = 1500;

function message(told: Message): Passage[] {
  const { source, from, text, command, attachments = [] } = told;
  const attached = attachments.map((attachment): Passage => [`  ${describeAttachment(attachment)}`, 'dim']);
  if (source === 'user') return [GAP, [`> ${text}`, 'bold'], ...attached];
  if (source === 'summary')
    return [GAP, ['To make room, the model now has a summary of the earlier messages.', 'yellow']];
  if (command) return [[`  ${describeEnd(command)}`, 'dim']];
  if (!text) return [];
  return [GAP, [`${from ?? source}: ${text.length > MAX_TOLD ? `${text.slice(0, MAX_TOLD)}…` : text}`, 'dim']];
}

const indented = (text: string): string => text.replace(/^/gm, '  ');

function answerPassage({ label, words }: Reading): Passage {
  return [indented(words ? `${label}: ${words}` : `${label}.`), 'bold'];
}

/** A question or a plan in full, with its answer. While it waits, the approval shows it. */
function exchange({ name, args }: ToolCall, { text, answer }: ToolResult): Passage[] | undefined {
  const [question, plan] = [argument(args, 'question'), name === 'submit_plan' && argument(args, 'plan')];
  // A member's plan is judged by its lead, so it has no answer of the user's.
  if (plan && !answer) return [[indented(plan)], [indented(text), 'bold']];
  if (!answer) return undefined;
  if (plan) return [[indented(editOf(plan, answer) ?? plan)], answerPassage(describeVerdict(plan, answer))];
  const reply = answerPassage(describeReply(answer));
  return question && headline(question) !== question ? [[indented(question)], reply] : [reply];
}

function questionPassages(
  { conversationId, question, answer }: Overview['questions'][number],
  { conversations }: Overview,
): Passage[] {
  const asker = conversations.find(({ id }) => id === conversationId);
  const reply: Passage = answer ? answerPassage(describeReply(answer)) : ['  Not answered.', 'dim'];
  return [GAP, [`${asker ? nameOf(asker) : 'An agent'} asked: ${question}`], reply];
}

/** Nothing tells of a command that went with its request. */
function isRequestOver(runId: string | null, { runs, conversations: [root] }: Overview): boolean {
  const run = runs.find(({ id }) => id === runId);
  const isOpen =
    runs.some(({ requestId, endedAt }) => requestId === run?.requestId && !endedAt) ||
    (root?.state !== 'idle' && root?.requestId === run?.requestId);
  return !isOpen || run?.status === 'interrupted';
}

/** What the entries of one transcript need to know of each other. */
interface Setting {
  overview: Overview;
  calls: Map<string, ToolCall>;
  endedCommands: Set<string | undefined>;
}

function resultPassages(
  result: ToolResult,
  runId: string | null,
  { overview, calls, endedCommands }: Setting,
): Passage[] {
  const { isError, text, conversationId, commandId } = result;
  if (isError) return [[`  ${headline(text)}`, 'red']];
  const call = calls.get(result.callId);
  const exchanged = call && exchange(call, result);
  if (exchanged) return exchanged;
  if (commandId) {
    const state = isRequestOver(runId, overview) ? 'was stopped with its request' : 'is running';
    return [[`  Background command ${commandId} ${endedCommands.has(commandId) ? 'was started' : state}.`, 'dim']];
  }
  if (result.attachments?.length) return result.attachments.map((shown) => [`  ${describeAttachment(shown)}`, 'dim']);
  const isElsewhere = conversationId && !overview.conversations.some(({ id }) => id === conversationId);
  return isElsewhere ? [[`  It goes on in another thread: cadre attach ${conversationId}`, 'yellow']] : [];
}

function entryPassages({ entry, runId }: StoredEntry, setting: Setting): Passage[] {
  switch (entry.kind) {
    case 'message':
      return message(entry);
    case 'reply': {
      const said: Passage[] = entry.text.trim() ? [GAP, [entry.text.trim(), 'markdown']] : [];
      return [...said, ...entry.calls.map((call): Passage => [`· ${describeCall(call)}`, 'dim'])];
    }
    case 'result':
      return resultPassages(entry, runId, setting);
    case 'cleared':
      return [GAP, ['Cleared: nothing above is sent to the model again.', 'yellow']];
    case 'fragment':
      return [GAP, [`${entry.text.trim()} …`, 'markdown']];
    case 'rewound':
    case 'started':
      return [];
  }
}

/** The error of a halt is shown last, with the way on. */
function runPassages({ status, error, notes, requestId }: Run, halt: Halt | null, { halts }: Overview): Passage[] {
  const noted = notes.map((note): Passage => [`note: ${explainNote(note)}`, 'yellow']);
  if (requestId === halt?.requestId && error?.message === halt.error.message) return noted;
  const isGivenUp = error?.code === 'budget-exceeded' && !halts.some((each) => each.requestId === requestId);
  if (isGivenUp) return [...noted, ['Stopped: the budget was spent.', 'yellow']];
  if (error) return [...noted, [error.message, 'red']];
  return status === 'interrupted' ? [['Interrupted.', 'yellow']] : noted;
}

function haltPassages(halt: Halt): Passage[] {
  return [
    GAP,
    [`“${halt.title}” has stopped. ${halt.error.message}`, 'red'],
    [`${describeResuming(halt, '/retry')} /dismiss gives it up.`, 'yellow'],
  ];
}

function changePassages(made: Change, { conversations }: Overview): Passage[] {
  const writer = conversations.find(({ id }) => id === made.conversationId);
  const change = writer ? { ...made, agent: nameOf(writer) } : made;
  if (change.order === 'land') return [[`${change.agent}: landing ${headline(change.files.join(', '))}…`, 'dim']];
  if (change.status === 'landed') return [landingLine(change)];
  if (change.status === 'undone') return [[`${change.agent}: ${headline(change.files.join(', '))} undone`, 'dim']];
  return change.status === 'held' ? [heldLine({ ...change, ref: null })] : [];
}

/** Whether what began at this time went with the entries that were rewound. */
function rewoundIn(entries: StoredEntry[]): (time: number) => boolean {
  const gaps = entries.flatMap(({ entry, at }, index) =>
    entry.kind === 'rewound' ? { from: entries[index - 1]?.at ?? 0, to: at } : [],
  );
  return (time) => gaps.some(({ from, to }) => time > from && time <= to);
}

/** The shown conversation from top to bottom: what is stored, what is being streamed, what waits, a command's output and the question. */
export function passagesOf({ self, transcript, overview, question }: Snapshot, output: Passage[]): Passage[] {
  const { halt } = self;
  const { conversation, entries, hasEarlier, inbox, streaming } = transcript;
  const isOwn = ({ conversationId }: Run | Change): boolean => conversationId === conversation.id;
  const isRewound = rewoundIn(entries);
  const changes = overview.changes
    .filter((change) => isOwn(change) || !conversation.parentId)
    .filter(({ status, createdAt }) => status === 'held' || !isRewound(createdAt));
  const questions = conversation.parentId ? [] : overview.questions.filter(({ createdAt }) => !isRewound(createdAt));
  const runs = overview.runs.filter((run) => isOwn(run) && !isRewound(run.startedAt));
  const all = [...entries.map(({ entry }) => entry), ...inbox.map((mail) => mail.message)];
  const setting: Setting = {
    overview,
    calls: new Map(all.flatMap((entry) => (entry.kind === 'reply' ? entry.calls : [])).map((call) => [call.id, call])),
    endedCommands: new Set(all.map((entry) => (entry.kind === 'message' ? entry.command?.id : undefined))),
  };
  const timeline = [
    ...entries.map((stored) => ({ at: stored.at, passages: entryPassages(stored, setting) })),
    ...changes.map((change) => ({ at: change.updatedAt, passages: changePassages(change, overview) })),
    ...questions.map((asked) => ({ at: asked.createdAt, passages: questionPassages(asked, overview) })),
    ...runs.map((run) => ({ at: run.endedAt ?? run.startedAt, passages: runPassages(run, halt, overview) })),
  ].filter(({ at }) => !hasEarlier || at >= (entries[0]?.at ?? 0));

  const passages = timeline.sort((a, b) => a.at - b.at).flatMap((moment) => moment.passages);
  if (streaming?.text) passages.push(GAP, [streaming.text.trim(), 'markdown']);
  else if (streaming?.reasoning) passages.push(GAP, [streaming.reasoning.slice(-MAX_TOLD).trim(), 'dim']);
  for (const mail of inbox) {
    passages.push(...message(mail.message));
    if (!mail.message.command) passages.push(['  (not read yet)', 'dim']);
  }
  if (conversation.wait) passages.push([describeWait(conversation.wait), 'yellow']);
  if (halt) passages.push(...haltPassages(halt));
  passages.push(...output);
  if (question) passages.push(GAP, [question.text, 'yellow']);
  if (question?.approval.question.kind === 'landing')
    passages.push([`Any other message to ${question.approval.agent} sends the work back with it.`, 'dim']);
  if (question?.approval.question.kind === 'plan')
    passages.push([`Any other message to ${question.approval.agent} sends the plan back with it.`, 'dim']);
  const welcome: Passage = [
    `Write to ${nameOf(conversation)}. @ completes a path, and /help lists the commands.`,
    'dim',
  ];
  return passages.length > 0 ? passages : [welcome];
}
