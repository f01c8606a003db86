import {
  CadreError,
  codeOf,
  messageOf,
  TOOL_ALIASES,
  type ToolCall,
  type ToolResult,
  type Trace,
} from '@cadre/protocol';
import { clip, listed } from '../base/text.ts';
import { Stopped } from '../requests/actor.ts';
import { requireRunning } from '../requests/runs.ts';
import { charsIn } from './compaction.ts';
import type { Call, Result, Tool } from './parts.ts';
import { type ActiveRun, record } from './run.ts';
import { type ReplyStep, tracesOf } from './transcript.ts';

const MAX_RESULT_CHARS = 100_000;
const SMALLEST_ROOM = 1000;

const BROKEN: Record<NonNullable<ToolCall['broken']>, string> = {
  truncated: 'This call was cut off by the output limit and did not run. Make it again, in smaller parts.',
  malformed: 'The arguments were not a valid JSON object, so the call did not run. Make it again.',
};

function toolFor({ tools }: ActiveRun, { name, broken }: ToolCall): Tool {
  const tool = tools.get(TOOL_ALIASES.get(name) ?? name);
  if (!tool)
    throw new CadreError('invalid-input', `You have no tool ${name}. Use one of: ${listed([...tools.keys()], 50)}.`);
  if (broken) throw new CadreError('invalid-input', BROKEN[broken]);
  return tool;
}

function roomIn({ model }: ActiveRun, share = 0.2): number {
  return Math.min(MAX_RESULT_CHARS, charsIn(model.window, share));
}

function tracesFor({ transcript, tools }: ActiveRun, step: ReplyStep, which?: 'known'): Trace[] {
  const unread = step.reply.calls.flatMap(({ id, name }) => (which && tools.get(name)?.order === 'reading' ? id : []));
  const results = new Map([...step.results].filter(([id]) => !unread.includes(id)));
  return tracesOf(transcript.steps.map((each) => (each === step ? { ...step, results } : each)));
}

function entryFor(run: ActiveRun, callId: string, result: Result): ToolResult {
  const { text, isError = false, ...rest } = typeof result === 'string' ? { text: result } : result;
  return { kind: 'result', callId, text: clip(run.mask(text), roomIn(run)) || '(no output)', isError, ...rest };
}

async function attempt(run: ActiveRun, step: ReplyStep, toolCall: ToolCall): Promise<void> {
  const { id, args } = toolCall;
  const followUps: Parameters<Call['afterwards']>[0][] = [];
  const outcome = await toolFor(run, toolCall).run(args, {
    id,
    key: `${step.seq}:${id}`,
    mark: step.marks.get(id),
    async begin(start) {
      await record(run, async (tx) => {
        await requireRunning(tx, run.actor.id);
        return [{ kind: 'started', callId: id, mark: typeof start === 'string' ? start : await start(tx) }];
      });
      return step.marks.get(id) as string;
    },
    async once(name, job) {
      const callId = `${id}/${name}`;
      const known = step.marks.get(callId);
      if (known) return JSON.parse(known);
      const value = await job();
      await record(run, async () => [{ kind: 'started', callId, mark: JSON.stringify(value) }]);
      return value;
    },
    // The results of one reply must fit the window together.
    room: Math.max(SMALLEST_ROOM, roomIn(run, Math.min(0.2, 0.5 / step.reply.calls.length))),
    earlier: (which) => tracesFor(run, step, which),
    afterwards: (job) => void followUps.push(job),
  });
  await record(run, async (tx) => {
    if (typeof outcome !== 'function') return [entryFor(run, id, outcome)];
    await requireRunning(tx, run.actor.id);
    return [entryFor(run, id, await outcome(tx))];
  });
  for (const job of followUps) await job(step.results.get(id)?.text ?? '');
}

/** A failure is the call's result, and the run goes on. A stop or a spent budget leaves the call open, to be resumed. */
async function execute(run: ActiveRun, step: ReplyStep, toolCall: ToolCall): Promise<void> {
  try {
    await attempt(run, step, toolCall);
  } catch (error) {
    if (run.actor.signal.aborted || error instanceof Stopped || codeOf(error) === 'budget-exceeded') throw error;
    const isAnswered = step.results.has(toolCall.id);
    if (!isAnswered)
      await record(run, async () => [entryFor(run, toolCall.id, { text: messageOf(error), isError: true })]);
    if (codeOf(error) === 'hook-blocked') throw error;
    if (isAnswered) run.notes.add(`hook-failed: ${messageOf(error)}`);
  }
}

/**
 * Runs the last reply's unanswered calls side by side, except where their `order` has one wait for another.
 */
export async function executeCalls(run: ActiveRun): Promise<void> {
  const { seat, id: runId } = run.actor;
  const step = run.transcript.openReply(runId);
  const calls = step?.reply.calls.filter(({ id }) => !step.results.has(id)) ?? [];
  if (!step || calls.length === 0) return;
  const earlier: Record<NonNullable<Tool['order']>, Promise<void>[]> = { writing: [], reading: [], ordered: [] };
  let isHalted = false;
  const executions = calls.map((toolCall) => {
    const order = run.tools.get(toolCall.name)?.order;
    const awaited = order === 'writing' ? earlier.reading : order === 'ordered' ? earlier.ordered : [];
    const turn = Promise.all([...earlier.writing, ...awaited]);
    const execution = turn.then(() => seat.work(async () => (isHalted ? undefined : execute(run, step, toolCall))));
    execution.catch((error) => {
      isHalted ||= codeOf(error) === 'hook-blocked';
    });
    if (order) earlier[order].push(execution);
    return execution;
  });
  const failure = (await seat.wait(Promise.allSettled(executions))).find((outcome) => outcome.status === 'rejected');
  if (failure) throw failure.reason;
}
