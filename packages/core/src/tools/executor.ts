import { CadreError, codeOf, type HookEvent, messageOf, type ToolCall, type ToolResult } from '@cadre/protocol';
import * as z from 'zod';
import { clip } from '../clip.ts';
import { type ActiveRun, addressOf, record, requireRunning } from '../run/active-run.ts';
import { charsIn } from '../run/compaction.ts';
import { post } from '../run/mail.ts';
import type { ReplyStep } from '../run/transcript.ts';
import type { HookVerdict } from '../safety/hooks.ts';
import { permit } from '../safety/permission.ts';
import { type HookedCall, toolHooks } from '../safety/tool-hooks.ts';
import { Stopped } from '../site/actor.ts';
import { requireApprovedPlan } from '../team/plan-approval.ts';
import { canWrite, isWithheld, toolNameOf } from './offer.ts';
import type { Call, Outcome, Result, Tool } from './tool.ts';

const MAX_RESULT_CHARS = 100_000;

const BROKEN: Record<NonNullable<ToolCall['broken']>, string> = {
  truncated: 'This call was cut off by the output limit and did not run. Make it again, in smaller parts.',
  malformed: 'The arguments were not a valid JSON object, so the call did not run. Make it again.',
};

function toolFor(run: ActiveRun, toolCall: ToolCall): Tool {
  const tool = run.tools.get(toolNameOf(toolCall));
  if (!tool) {
    throw new CadreError(
      'invalid-input',
      `You have no tool ${toolCall.name}. Use one of: ${[...run.tools.keys()].join(', ')}.`,
    );
  }
  if (toolCall.broken) throw new CadreError('invalid-input', BROKEN[toolCall.broken]);
  return tool;
}

function parse(tool: Tool, args: ToolCall['args']): never {
  // Models often send null for an argument that they mean to leave out.
  const given = tool.name.startsWith('mcp__')
    ? args
    : Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const { data, error } = tool.schema.safeParse({ ...tool.blanks, ...given });
  if (error) throw new CadreError('invalid-input', `Bad arguments for ${tool.name}:\n${z.prettifyError(error)}`);
  return data as never;
}

/** Ends the run if a hook says so, and otherwise passes on what it has to tell the model. */
async function heed(run: ActiveRun, event: HookEvent, { halted, blocked, context }: HookVerdict): Promise<void> {
  if (halted) throw new CadreError('hook-blocked', `A ${event} hook stopped the agent: ${halted}`);
  const text = blocked ?? context;
  if (text) await run.services.store.write((tx) => post(tx, addressOf(run), { source: 'hook', from: event, text }));
}

/** Everything that stands between a call and its running: the mode, the plan, hooks, rules and the user. */
async function clear(tool: Tool, toolCall: ToolCall, call: Call): Promise<HookedCall> {
  const { run } = call;
  if (isWithheld(tool.name, run.conversation)) {
    throw new CadreError('invalid-input', `The user has changed the mode, which now rules out ${tool.name}.`);
  }
  if (tool.writes) await requireApprovedPlan(run);
  let args = parse(tool, toolCall.args);
  let risk = (await tool.assess?.(args, call)) ?? {};
  const hooks = await toolHooks(run, 'PreToolUse', { id: call.id, name: tool.name, args, subject: risk.subject });
  if (hooks.blocked && !hooks.halted)
    throw new CadreError('invalid-input', `A hook blocked this call: ${hooks.blocked}`);
  await heed(run, 'PreToolUse', hooks);
  if (hooks.updatedInput) {
    args = parse(tool, hooks.updatedInput);
    risk = (await tool.assess?.(args, call)) ?? {};
  }
  const why = risk.why ?? (hooks.asksUser ? 'A hook wants you to decide.' : undefined);
  await permit(run, tool.name, call.key, { detail: risk.subject ?? JSON.stringify(args, null, 2), ...risk, why });
  return { id: call.id, name: tool.name, args, subject: risk.subject };
}

function callFor(run: ActiveRun, step: ReplyStep, { id }: ToolCall): Call {
  return {
    run,
    id,
    key: `${step.seq}:${id}`,
    mark: step.marks.get(id),
    async begin(start: Parameters<Call['begin']>[0]): Promise<string> {
      await record(run, async (tx) => {
        await requireRunning(tx, run);
        return [{ kind: 'started', callId: id, mark: typeof start === 'string' ? start : await start(tx) }];
      });
      return step.marks.get(id) as string;
    },
  };
}

function entryFor({ model, services }: ActiveRun, callId: string, result: Result): ToolResult {
  const { text, isError = false, conversationId } = typeof result === 'string' ? { text: result } : result;
  const limit = Math.min(MAX_RESULT_CHARS, charsIn(model.contextWindow, 0.2));
  return {
    kind: 'result',
    callId,
    text: clip(services.shell.mask(text), limit) || '(no output)',
    isError,
    conversationId,
  };
}

async function attempt(run: ActiveRun, step: ReplyStep, toolCall: ToolCall): Promise<HookedCall | undefined> {
  const tool = toolFor(run, toolCall);
  const call = callFor(run, step, toolCall);
  // A call that has begun was cleared before it began.
  const cleared = call.mark === undefined ? await clear(tool, toolCall, call) : undefined;
  run.signal.throwIfAborted();
  const outcome: Outcome = await tool.run((cleared?.args as never) ?? parse(tool, toolCall.args), call);

  await record(run, async (tx) => {
    if (typeof outcome !== 'function') return [entryFor(run, call.id, outcome)];
    await requireRunning(tx, run);
    return [entryFor(run, call.id, await outcome(tx))];
  });
  return cleared;
}

/** A failure is the call's result, and the run goes on. A stop or a spent budget leaves the call open, to be resumed. */
async function execute(run: ActiveRun, step: ReplyStep, toolCall: ToolCall): Promise<void> {
  try {
    const made = await attempt(run, step, toolCall);
    if (made)
      await heed(run, 'PostToolUse', await toolHooks(run, 'PostToolUse', made, step.results.get(made.id)?.text));
  } catch (error) {
    if (run.signal.aborted || error instanceof Stopped || codeOf(error) === 'budget-exceeded') throw error;
    const isAnswered = step.results.has(toolCall.id);
    if (!isAnswered)
      await record(run, async () => [entryFor(run, toolCall.id, { text: messageOf(error), isError: true })]);
    if (codeOf(error) === 'hook-blocked') throw error;
    if (isAnswered) run.notes.add(`hook-failed: ${messageOf(error)}`);
  }
}

/**
 * Runs the last reply's unanswered calls side by side, except that each waits for the writing calls before it,
 * and those whose order shows keep it among themselves.
 */
export async function executeCalls(run: ActiveRun): Promise<void> {
  const step = run.transcript.openReply(run.id);
  const calls = step?.reply.calls.filter(({ id }) => !step.results.has(id)) ?? [];
  if (!step || calls.length === 0) return;
  let earlierWrites: Promise<unknown> = Promise.resolve();
  let isHalted = false;
  let earlierInOrder: Promise<unknown> = earlierWrites;
  const executions = calls.map((toolCall) => {
    const keepsOrder = run.tools.get(toolCall.name)?.keepsOrder;
    const turn = keepsOrder ? Promise.all([earlierWrites, earlierInOrder]) : earlierWrites;
    const execution = turn.then(() =>
      run.presence.work(() => (isHalted ? Promise.resolve() : execute(run, step, toolCall))),
    );
    execution.catch((error) => {
      isHalted ||= codeOf(error) === 'hook-blocked';
    });
    if (canWrite([toolCall.name])) earlierWrites = execution;
    if (keepsOrder) earlierInOrder = execution;
    return execution;
  });
  const failure = (await run.presence.wait(Promise.allSettled(executions))).find(
    (outcome) => outcome.status === 'rejected',
  );
  if (failure) throw failure.reason;
}
