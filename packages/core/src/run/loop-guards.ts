import { CadreError } from '@cadre/protocol';
import type { ActiveRun } from './active-run.ts';
import type { Step } from './transcript.ts';

const MAX_IDENTICAL_FAILURES = 5;

/** Compaction takes replies out of the transcript, so they are counted here. */
const turnsTaken = new WeakMap<ActiveRun, number>();

/** The calls of a reply, if every one of them failed. */
function failedCalls(step: Step): string | undefined {
  if (!step.reply?.calls.length || step.reply.calls.some(({ id }) => !step.results.get(id)?.isError)) return undefined;
  return JSON.stringify(step.reply.calls.map(({ name, args }) => [name, args]));
}

/** Before each model call: ends a run that has used up its turns or is going round in circles. */
export function checkProgress(run: ActiveRun): void {
  const { agent, transcript } = run;
  const turns = turnsTaken.get(run) ?? transcript.steps.filter(({ runId, reply }) => reply && runId === run.id).length;
  turnsTaken.set(run, turns + 1);
  if (turns >= agent.maxTurns) {
    throw new CadreError(
      'max-turns',
      `${agent.name} stopped after ${agent.maxTurns} model calls in one run. Tell it to go on, or raise maxTurns in its file.`,
    );
  }

  const last = transcript.openReply(run.id);
  const failure = last && failedCalls(last);
  const recent = transcript.steps.slice(-MAX_IDENTICAL_FAILURES);
  if (!failure || recent.length < MAX_IDENTICAL_FAILURES || recent.some((step) => failedCalls(step) !== failure))
    return;
  const [result] = last.results.values();
  throw new CadreError(
    'repeated-failure',
    `${agent.name} was stopped: it repeated the same failing ${last.reply.calls[0]?.name} call ${MAX_IDENTICAL_FAILURES} times. \
The last result: ${result?.text.slice(0, 500)}`,
  );
}
