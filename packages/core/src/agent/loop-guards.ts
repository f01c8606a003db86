import { CadreError } from '@cadre/protocol';
import type { ActiveRun } from './run.ts';
import type { Step } from './transcript.ts';

const MAX_IDENTICAL_FAILURES = 5;
/** Results that differ may show progress, as when it waits for a server to come up. */
const MAX_REPEATED_CALLS = 12;

/** The calls of a reply, if every one of them failed. */
function failedCalls(step: Step): string | undefined {
  if (!step.reply?.calls.length || step.reply.calls.some(({ id }) => !step.results.get(id)?.isError)) return undefined;
  return JSON.stringify(step.reply.calls.map(({ name, args }) => [name, args]));
}

function resultsOf(step: Step): string {
  return JSON.stringify(step.reply?.calls.map(({ id }) => step.results.get(id)?.text));
}

/** Before each model call: ends a run that has used up its turns or is going round in circles. */
export function checkProgress(run: ActiveRun): void {
  const { actor, agent, transcript, turns } = run;
  if (turns >= agent.maxTurns) {
    throw new CadreError(
      'max-turns',
      `${agent.name} stopped after ${agent.maxTurns} model calls in one run. Tell it to go on, or raise maxTurns in its file.`,
    );
  }

  const isAgents = ({ message }: Step): boolean => message?.source !== 'hook';
  const last = transcript.steps.findLast(isAgents);
  const failure = last?.runId === actor.id && failedCalls(last);
  if (!failure || !last.reply) return;
  const steps = transcript.steps.filter(isAgents);
  const repeats = steps.slice(steps.findLastIndex((step) => failedCalls(step) !== failure) + 1);
  const isUnchanging = new Set(repeats.slice(-MAX_IDENTICAL_FAILURES).map(resultsOf)).size === 1;
  if (repeats.length < (isUnchanging ? MAX_IDENTICAL_FAILURES : MAX_REPEATED_CALLS)) return;
  const [result] = last.results.values();
  throw new CadreError(
    'repeated-failure',
    `${agent.name} was stopped: it repeated the same failing ${last.reply.calls[0]?.name} call ${repeats.length} times. \
The last result: ${result?.text.slice(0, 500)}`,
  );
}
