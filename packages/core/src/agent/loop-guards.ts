import { isDeepStrictEqual } from 'node:util';
import { CadreError, type Message } from '@cadre/protocol';
import type { ActiveRun } from './run.ts';
import type { Step } from './transcript.ts';

const MAX_IDENTICAL_FAILURES = 5;
/** Results that differ may show progress, as when it waits for a server to come up. */
const MAX_REPEATED_CALLS = 12;

const POINTED_OUT_AT = 2;
const MAX_IDLE_STEPS = 7;
const LONGEST_CIRCLE = 3;

const IN_CIRCLES: Message = {
  kind: 'message',
  source: 'notice',
  text: 'You are repeating the same calls and getting the same results. Try something else, or end your reply and say what is in the way.',
};

function isAgents({ message }: Step): boolean {
  return message?.source !== 'hook' && message?.text !== IN_CIRCLES.text;
}

/** The middle of a long output names its log, which is another each time. */
function endsOf(text = ''): string {
  return text.length > 3000 ? text.slice(0, 1000) + text.slice(-2000) : text;
}

function isSame(one: Step | undefined, other: Step | undefined): boolean {
  if (!one?.reply?.calls.length || !other?.reply || one.runId !== other.runId) return false;
  const [told, toldAgain] = [one, other].map(({ reply, results }) =>
    reply.calls.map(({ id, name, args }) => [name, args, endsOf(results.get(id)?.text), results.get(id)?.attachments]),
  );
  return isDeepStrictEqual(told, toldAgain);
}

/** How many of the last steps only repeat one shortly before them. Mail other than its own notice is something new. */
function idleSteps(all: readonly Step[]): number {
  const steps = all.slice(-4 * MAX_IDLE_STEPS).filter(isAgents);
  const isNew = (step: Step, at: number): boolean =>
    !steps.slice(Math.max(0, at - LONGEST_CIRCLE), at).some((earlier) => isSame(earlier, step));
  return steps.length - 1 - steps.findLastIndex(isNew);
}

/** The calls of a reply, if every one of them failed. */
function failedCalls(step: Step): string | undefined {
  if (!step.reply?.calls.length || step.reply.calls.some(({ id }) => !step.results.get(id)?.isError)) return undefined;
  return JSON.stringify(step.reply.calls.map(({ name, args }) => [name, args]));
}

function resultsOf(step: Step): string {
  return JSON.stringify(step.reply?.calls.map(({ id }) => endsOf(step.results.get(id)?.text)));
}

/** Before each model call: ends a run that has used up its turns or is going round in circles, after a warning. */
export function checkProgress(run: ActiveRun): Message | undefined {
  const { actor, agent, transcript, turns } = run;
  if (turns >= agent.maxTurns) {
    throw new CadreError(
      'max-turns',
      `${agent.name} stopped after ${agent.maxTurns} model calls in one run. Tell it to go on, or raise maxTurns in its file.`,
    );
  }

  requireNoRepeatedFailure(run);
  const idle = idleSteps(transcript.steps);
  if (idle >= MAX_IDLE_STEPS)
    throw new CadreError(
      'repeated-failure',
      `${agent.name} was stopped: its last ${idle} turns repeated earlier calls, with the same results.`,
    );
  return idle === POINTED_OUT_AT && transcript.openReply(actor.id) ? IN_CIRCLES : undefined;
}

function requireNoRepeatedFailure({ actor, agent, transcript }: ActiveRun): void {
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
