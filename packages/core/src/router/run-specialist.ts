import { CadreError, type ToolCall } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import { headline } from '../clip.ts';
import type { ActiveRun } from '../run/active-run.ts';
import { post } from '../run/mail.ts';
import { isUnderWay } from '../run/under-way.ts';
import { requireUnfrozen } from '../safety/budget.ts';
import { until } from '../site/until.ts';
import { outcomeOf } from '../team/outcome.ts';
import { canWrite, toolNameOf, usualToolNames } from '../tools/offer.ts';
import { type Call, defineTool, type Result, text } from '../tools/tool.ts';
import { addChild, inheritanceFrom, lineage, requireRoomBelow } from './conversations.ts';
import { agentId, findNamed, isColleague, nameOf, requireAgent } from './roster.ts';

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

/** Waits until the specialist has finished, with whatever cards or team it has set going. */
async function join(run: ActiveRun, conversationId: string): Promise<Result> {
  const {
    services: { store },
    requestId,
    presence,
    signal,
  } = run;
  const address = { conversationId, requestId };
  const hasEnded = (): Promise<boolean> =>
    store.write(async (tx) => {
      if (!(await isUnderWay(tx, address))) return true;
      await requireUnfrozen(tx, requestId);
      return false;
    });
  await presence.wait(run.site.scheduler.wake(conversationId));
  signal.throwIfAborted();
  if (!(await hasEnded())) await presence.wait(until(store, ['run', 'task', 'request'], hasEnded, signal));
  const { text, succeeded } = await outcomeOf(store.read, await store.read.runs.all(address));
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
