import { CadreError, type ToolCall } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import { headline } from '../clip.ts';
import type { ActiveRun } from '../run/active-run.ts';
import { busyWith, post } from '../run/mail.ts';
import { until } from '../site/until.ts';
import { awaitsOthers, outcomeOf } from '../team/outcome.ts';
import { canWrite, toolNameOf, usualToolNames } from '../tools/offer.ts';
import { type Call, defineTool, type Result, text } from '../tools/tool.ts';
import { addChild, inheritanceFrom, lineage, requireRoomBelow } from './conversations.ts';
import { findNamed, isColleague, nameOf, requireAgent } from './roster.ts';

/** Any value is let through, so that a wrong one is refused with the list of valid ids. */
export function agentId(): z.ZodType<unknown> {
  return z.unknown().meta({ type: 'string' });
}

/** Whether the reply starts more than one writer, so that they could overlap. */
function startsSeveralWriters(run: ActiveRun): boolean {
  const { agents } = run.services.settingsAt(run.conversation);
  const startsWriter = (call: ToolCall): boolean => {
    const agent = findNamed(agents, String(call.args.agentId), ({ id }) => id);
    return (
      toolNameOf(call) === 'run_specialist' &&
      !!agent?.enabled &&
      !isColleague(agent) &&
      canWrite(usualToolNames(agent))
    );
  };
  const calls = run.transcript.openReply(run.id)?.reply.calls ?? [];
  const first = calls.findIndex(startsWriter);
  return first >= 0 && calls.findLastIndex(startsWriter) > first;
}

const overlaps = new WeakMap<object, boolean>();

async function start(
  tx: Records,
  { run, id: callId }: Call,
  id: unknown,
  task: string,
  context: string | undefined,
): Promise<string> {
  const agent = requireAgent(run.services.settingsAt(run.conversation), id, 'specialist');
  const chain = await lineage(tx, run.conversation);
  requireRoomBelow(chain);
  if (chain.some((link) => link.agentId === agent.id)) {
    throw new CadreError(
      'invalid-input',
      `${agent.id} is already in this chain of delegation. Pick another specialist, or do it yourself.`,
    );
  }
  const step = run.transcript.openReply(run.id) ?? {};
  const isolated = overlaps.get(step) ?? startsSeveralWriters(run);
  overlaps.set(step, isolated);
  const fields = {
    kind: 'specialist',
    agentId: agent.id,
    title: headline(task),
    parentCallId: callId,
    isolated,
  } as const;
  const child = await addChild(tx, run.conversation, run.requestId, { ...fields, ...inheritanceFrom(run) });
  const brief = context ? `${task}\n\n${context}` : task;
  await post(
    tx,
    { conversationId: child.id, requestId: run.requestId },
    { source: 'brief', from: nameOf(run), text: brief },
  );
  return child.id;
}

async function wasCutShort(records: Records, conversationId: string): Promise<boolean> {
  return (await awaitsOthers(records, conversationId)) || (await records.inbox.count({ conversationId })) > 0;
}

async function join(run: ActiveRun, conversationId: string): Promise<Result> {
  await run.presence.wait(run.site.scheduler.wake(conversationId));
  run.signal.throwIfAborted();
  const { store } = run.services;
  const { read } = store;
  const isOver = (): Promise<boolean> =>
    store.write(async (tx) => {
      const isAtWork = (await busyWith(tx, [conversationId])).size > 0;
      return (
        !isAtWork &&
        (!(await awaitsOthers(tx, conversationId)) || (await tx.requests.get(run.requestId)).halted !== null)
      );
    });
  // Its own cards or team will wake it again, and only then has it finished.
  if (await read.conversations.count({ parentId: conversationId }))
    await run.presence.wait(until(store, ['run', 'task', 'request'], isOver, run.signal));
  const last = await read.runs.last({ conversationId, requestId: run.requestId });
  if (!last || last.error?.code === 'budget-exceeded' || (await wasCutShort(read, conversationId))) {
    const { error } = await read.requests.get(run.requestId);
    if (error?.code === 'budget-exceeded') throw new CadreError('budget-exceeded', error.message);
  }
  if (!last) return { text: 'It was stopped before it began.', isError: true, conversationId };
  const { text, succeeded } = await outcomeOf(read, last);
  return { text, isError: !succeeded, conversationId };
}

export const runSpecialist = defineTool({
  name: 'run_specialist',
  description: 'Give a specialist a task and wait for its result. Several calls in one reply run in parallel.',
  args: () => ({ agentId: agentId(), task: text(), context: z.string().optional() }),
  blanks: { agentId: '' },
  run: (args, call) =>
    call.run.workbench.whileAway(async () => {
      const child = call.mark ?? (await call.begin((tx) => start(tx, call, args.agentId, args.task, args.context)));
      return join(call.run, child);
    }),
});
