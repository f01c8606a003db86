import { type Attempts, CadreError, type Contest, type Conversation, type Run } from '@cadre/protocol';
import { newId, type Records, steadyNow } from '@cadre/store';
import { Transcript } from '../agent/transcript.ts';
import { headline } from '../base/text.ts';
import { shelveAllBut } from '../changes/contest.ts';
import { addChild } from '../requests/conversations.ts';
import { requireAtRest } from '../requests/history.ts';
import { type Letter, leaveNote, post, queueJob } from '../requests/mail.ts';
import { untilAll } from '../requests/under-way.ts';
import type { Kit } from '../tools/tool.ts';
import { judge } from './judge.ts';
import { outcomeOf, type RunOutcome } from './outcome.ts';

const HISTORY_ROOM = 12_000;

type Umpire = Pick<Kit, 'actor' | 'background' | 'workspace'>;

interface Assignment {
  agentId: string;
  letter: Letter;
  /** One for each attempt. Null leaves it to the agent and what it inherits. */
  models: (string | null)[];
  fields: Partial<Conversation>;
}

/** Starts the attempts, each in a conversation of its own below `parent`. */
export async function beginContest(
  tx: Records,
  parent: Conversation,
  requestId: string,
  { agentId, letter, models, fields }: Assignment,
): Promise<Contest> {
  const attempts: string[] = [];
  for (const model of models) {
    const essentials = { kind: 'attempt', agentId, title: headline(letter.text), delegate: false } as const;
    const { id } = await addChild(tx, parent, requestId, {
      ...essentials,
      ...fields,
      ...(model && { pickedModel: model }),
    });
    await post(tx, { conversationId: id, requestId }, letter);
    attempts.push(id);
  }
  return tx.contests.add({
    ...{ id: newId(), conversationId: parent.id, requestId, task: letter.text, attempts, createdAt: steadyNow() },
    ...{ green: {}, isDecided: false, chosen: null, reason: '' },
  });
}

async function decide({ actor, background, workspace }: Umpire, id: string): Promise<void> {
  const { store, signal, requestId } = actor;
  const { attempts, task, isDecided } = await store.read.contests.get(id);
  if (isDecided) return;
  await untilAll(actor, attempts, async (records) =>
    (await records.changes.all({ contestId: id, awaits: 'rivals' })).map(({ conversationId }) => conversationId),
  );
  // One that the user has stopped meanwhile is held, and out of the running.
  const waiting = await store.read.changes.all({ contestId: id, status: 'verifying' });
  const runs = await store.read.runs.all({ conversationId: attempts, requestId });
  const failure = runs.at(-1)?.error;
  if (failure && runs.every(({ error }) => error))
    throw new CadreError('provider-error', `Every attempt failed. ${failure.message}`);
  const entrants = await Promise.all(
    waiting.map(async ({ conversationId, work }) => ({ conversationId, diff: work ? await workspace.diff(work) : '' })),
  );
  const verdict = await judge(background, task, entrants);
  signal.throwIfAborted();
  await store.write(async (tx) => {
    // The user may have chosen meanwhile.
    const [decided] = await tx.contests.updateAll({ id, isDecided: false }, { ...verdict, isDecided: true });
    if (decided?.chosen) await shelveAllBut(tx, id, decided.chosen);
  });
}

/** The attempt that speaks for the contest: the chosen one, else the first with held work, else the first that completed. */
export async function leadingRuns(records: Records, { id, attempts, chosen, requestId }: Contest): Promise<Run[]> {
  const leader =
    chosen ??
    (await records.changes.all({ contestId: id, status: 'held' }))[0]?.conversationId ??
    (await records.runs.all({ conversationId: attempts, requestId, status: 'completed' }))[0]?.conversationId;
  return records.runs.all({ conversationId: leader ?? attempts.slice(0, 1), requestId });
}

/** Waits for the attempts, has the green ones judged, and waits for the chosen one to land. Any step may be repeated. */
export async function seeContestThrough(umpire: Umpire, id: string): Promise<RunOutcome> {
  const { store } = umpire.actor;
  await decide(umpire, id);
  await untilAll(umpire.actor, (await store.read.contests.get(id)).attempts);
  return store.write(async (tx) => {
    const contest = await tx.contests.get(id);
    const runs = await leadingRuns(tx, contest);
    await shelveAllBut(tx, id, runs[0]?.conversationId);
    const { text, succeeded } = await outcomeOf(tx, runs);
    const verdict = contest.chosen ? `The one on ${runs.at(-1)?.model} was chosen. ${contest.reason}` : contest.reason;
    return { succeeded, text: `${contest.attempts.length} attempts were made. ${verdict}\n\n${text}` };
  });
}

/** For a user's message to a colleague, whose attempts are copies of it that have heard what was said before. */
export async function attemptMessage(
  tx: Records,
  conversation: Conversation,
  requestId: string,
  letter: Letter,
  attempts: Attempts,
): Promise<void> {
  await requireAtRest(tx, conversation, 'start attempts in');
  const { id, agentId, pickedModel, pickedEffort, storedModel } = conversation;
  const { steps } = await Transcript.load(tx, id);
  const said = steps.flatMap(({ message, reply }) => {
    if (reply) return reply.calls.length === 0 ? `[you] ${reply.text}` : [];
    return ['user', 'summary', 'result'].includes(message.source) ? `[${message.source}] ${message.text}` : [];
  });
  const context = said.length > 0 && { context: { earlier: said.join('\n\n').slice(-HISTORY_ROOM).toWellFormed() } };
  const address = { conversationId: id, requestId };
  await leaveNote(tx, address, letter);
  const contest = await beginContest(tx, conversation, requestId, {
    agentId,
    letter: { ...letter, ...context },
    models: typeof attempts === 'number' ? Array(attempts).fill(null) : attempts,
    fields: { pickedModel, pickedEffort, storedModel, title: (await tx.requests.get(requestId)).title },
  });
  await queueJob(tx, address, { kind: 'attempts', contestId: contest.id });
}
