import { CadreError, codeOf, messageOf } from '@cadre/protocol';
import { queueCapture } from '../jobs/capture.ts';
import { Workbench } from '../landing/workbench.ts';
import { stopHooks, teammateIdleHooks } from '../safety/ending-hooks.ts';
import { Stopped } from '../site/actor.ts';
import { unblockIfBackAtWork } from '../team/blocking.ts';
import { executeCalls } from '../tools/executor.ts';
import { type ActiveRun, addressOf, type RunHandle, requireRunning } from './active-run.ts';
import { askModel } from './ask-model.ts';
import { equip } from './equip.ts';
import { readInbox } from './inbox.ts';
import { type Ending, endRun } from './lifecycle.ts';

/** The next step follows from the transcript's last entry, so starting, resuming and going on are the same. */
async function work(run: ActiveRun): Promise<void> {
  for (;;) {
    await executeCalls(run);
    run.signal.throwIfAborted();
    if (run.hasMail) await readInbox(run);
    const reply = run.transcript.openReply(run.id)?.reply;
    if (!reply || reply.calls.length > 0 || reply.stop === 'unfinished') await askModel(run);
    else if (reply.stop === 'refused')
      throw new CadreError('provider-error', `The model declined to answer. ${reply.text}`);
    else if (await conclude(run)) return;
  }
}

function resultOf({ answers, conversation }: ActiveRun): string {
  return conversation.parentId ? answers.all : answers.last;
}

/** A hook or the gate that is not satisfied says so by mail, like everyone else, and the run goes on. */
async function conclude(run: ActiveRun): Promise<boolean> {
  await unblockIfBackAtWork(run);
  if (await stopHooks(run)) return false;
  await run.workbench.deliver();
  if (!run.hasMail && (await teammateIdleHooks(run))) return false;
  return run.services.store.write(async (tx) => {
    const { id, conversation, requestId } = run;
    await requireRunning(tx, run);
    run.hasMail = (await tx.inbox.count({ conversationId: conversation.id, requestId, state: 'waking' })) > 0;
    if (run.hasMail) return false;
    await queueCapture(tx, run);
    const text = resultOf(run);
    await endRun(tx, conversation, id, { status: 'completed', text, notes: [...run.notes], error: null });
    return true;
  });
}

/** Takes a run to its end. Whatever goes wrong, its work is kept and the failure is stored. */
export function perform(handle: RunHandle): Promise<void> {
  const { services, conversation, signal } = handle;
  const workbench = new Workbench(handle);
  return handle.presence.work(async () => {
    let run: ActiveRun | undefined;
    try {
      run = await equip(handle, workbench);
      await work(run);
    } catch (error) {
      const stopped = signal.aborted || error instanceof Stopped;
      const failure = { code: codeOf(error), message: messageOf(error) };
      if (failure.code === 'internal' && !stopped) services.logError(`running ${conversation.agentId}`, error);
      await workbench.abandon(stopped ? undefined : failure.message);
      const ending: Ending = {
        ...(stopped ? { status: 'interrupted', error: null } : { status: 'failed', error: failure }),
        text: run ? resultOf(run) : '',
        notes: [...(run?.notes ?? [])],
      };
      await services.store.write(async (tx) => {
        // Mail that it failed before reading would start the same run again, and again.
        if (!run?.told.length) await tx.inbox.updateAll({ ...addressOf(handle) }, { state: 'quiet' });
        if (run && !stopped && failure.code !== 'budget-exceeded') await queueCapture(tx, run);
        await endRun(tx, conversation, handle.id, ending);
      });
    } finally {
      workbench.letGo();
      services.streams.end(conversation.id);
      services.modelsAt(conversation).release(conversation.id);
    }
  });
}
