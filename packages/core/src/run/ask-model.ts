import { codeOf, type Reply } from '@cadre/protocol';
import type { ModelAnswer } from '@cadre/providers';
import { type ActiveRun, record } from './active-run.ts';
import { compact, isNearlyFull, NO_SUMMARY } from './compaction.ts';
import { describeMode } from './context.ts';
import { historyOf } from './history.ts';
import { readInbox } from './inbox.ts';
import { checkProgress } from './loop-guards.ts';
import { charge, Outdated, whileSending } from './sending.ts';

const MAX_COMPACTIONS = 3;
const GO_ON = 'Your reply was cut off before its end. Go on from exactly where it stopped.';

/** Reasoning is bound to the prompt and to the history's start, which compaction moves. */
function prefixOf({ prompt, transcript }: ActiveRun): string {
  return `${prompt.fingerprint}:${transcript.steps[0]?.seq}`;
}

function call(run: ActiveRun): Promise<ModelAnswer> {
  const { services, conversation, prompt, signal } = run;
  return services.modelsAt(conversation).complete({
    ...whileSending(run),
    model: run.model,
    effort: run.effort.used,
    system: prompt.system,
    tools: prompt.tools,
    history: historyOf(run.transcript.steps, prefixOf(run)),
    conversationId: conversation.id,
    cacheKey: prompt.fingerprint,
    signal,
  });
}

async function callWithinWindow(run: ActiveRun): Promise<ModelAnswer> {
  if (isNearlyFull(run) && !run.notes.has(NO_SUMMARY)) await compact(run, 'if-summarised');
  for (let compactions = 0; ; ) {
    try {
      return await call(run);
    } catch (error) {
      if (error instanceof Outdated) await readInbox(run);
      else if (
        codeOf(error) !== 'context-overflow' ||
        compactions++ === MAX_COMPACTIONS ||
        !(await compact(run, compactions < MAX_COMPACTIONS ? 'at-any-cost' : 'all'))
      )
        throw error;
    }
  }
}

/** Tells the model what it must know before it goes on: that it was cut off, or that its mode has changed. */
async function bringUpToDate(run: ActiveRun): Promise<void> {
  const last = run.transcript.openReply(run.id)?.reply;
  if (!last) return;
  if (last.calls.length === 0) return record(run, async () => [{ kind: 'message', source: 'notice', text: GO_ON }]);
  const told = run.transcript.steps.findLast(({ message }) => message?.context?.mode)?.message?.context?.mode;
  const mode = describeMode(run.conversation);
  if (!told || told === mode) return;
  await record(run, async () => [
    { kind: 'message', source: 'notice', text: 'The mode has changed.', context: { mode } },
  ]);
}

/** One model call, stored with its cost. */
export async function askModel(run: ActiveRun): Promise<void> {
  const { services, model, effort } = run;
  checkProgress(run);
  await bringUpToDate(run);
  const { notes = [], ...answer } = await callWithinWindow(run);
  for (const note of notes) run.notes.add(note);
  const reply: Reply = {
    kind: 'reply',
    ...answer,
    provider: model.provider,
    model: model.id,
    effort,
    prefix: prefixOf(run),
  };
  await record(run, async (tx) => {
    await charge(tx, run, reply.usage);
    services.streams.end(run.conversation.id);
    return [reply];
  });
}
