import { codeOf, type Message } from '@cadre/protocol';
import { compact, isNearlyFull } from './compaction.ts';
import { historyOf } from './history.ts';
import { readInbox } from './inbox.ts';
import { checkProgress } from './loop-guards.ts';
import type { Model } from './parts.ts';
import { type ActiveRun, record } from './run.ts';

const MAX_COMPACTIONS = 3;
const GO_ON: Message = {
  kind: 'message',
  source: 'notice',
  text: 'Your reply was cut off before its end. Go on from exactly where it stopped.',
};

/** Mail came while a call was queued or waited to be retried. The call is made again with that mail in it. */
class Outdated extends Error {}

/** Reasoning is bound to the prompt and to the history's start, which compaction moves. */
function prefixOf({ model, transcript }: ActiveRun): string {
  return `${model.prompt.fingerprint}:${transcript.steps[0]?.seq}`;
}

async function callWithinWindow(run: ActiveRun): ReturnType<Model['answer']> {
  const requireNoMail = (): void => {
    if (run.actor.hasMail) throw new Outdated();
  };
  if (isNearlyFull(run)) await compact(run, 'if-summarised');
  for (let compactions = 0; ; ) {
    try {
      return await run.model.answer(historyOf(run.transcript.steps, prefixOf(run)), requireNoMail);
    } catch (error) {
      if (error instanceof Outdated) await readInbox(run);
      else if (
        codeOf(error) !== 'context-overflow' ||
        compactions++ === MAX_COMPACTIONS ||
        !((compactions < MAX_COMPACTIONS && (await compact(run, 'at-any-cost'))) || (await compact(run, 'all')))
      )
        throw error;
    }
  }
}

/** One model call, stored with its cost. */
export async function askModel(run: ActiveRun): Promise<void> {
  const warning = checkProgress(run);
  run.turns += 1;
  const last = run.transcript.openReply(run.actor.id)?.reply;
  const news = last && (last.calls.length === 0 ? GO_ON : ((await run.role.news(run)) ?? warning));
  if (news) await record(run, async () => [news]);

  const { notes = [], ...answer } = await callWithinWindow(run);
  for (const note of notes) run.notes.add(note);
  await record(run, async (tx) => {
    await run.model.charge(tx, answer.usage);
    return [{ ...answer, prefix: prefixOf(run) }];
  });
}
