import { codeOf, messageOf } from '@cadre/protocol';
import { loop } from '../agent/loop.ts';
import { type ActiveRun, loadRun, type RunActor } from '../agent/run.ts';
import { Writing } from '../changes/writing.ts';
import { addressOf, Stopped } from '../requests/actor.ts';
import type { Kit } from '../tools/tool.ts';
import { queueCapture } from './capture.ts';
import { equip } from './equip.ts';
import { finish, resultOf } from './role.ts';
import type { Host } from './services.ts';

/** Takes a run to its end. Whatever goes wrong, its work is kept and the failure is stored. */
export async function perform(host: Host, actor: RunActor): Promise<void> {
  const { services, targets } = host;
  const { conversation, store, signal } = actor;
  const notes = new Set<string>();
  let kit: Kit | undefined;
  let run: ActiveRun | undefined;
  try {
    const equipped = await equip(host, actor, notes);
    kit = equipped.kit;
    run = await loadRun(actor, equipped.equipment);
    await loop(run);
  } catch (error) {
    const stopped = signal.aborted || error instanceof Stopped;
    const failure = { code: codeOf(error), message: messageOf(error) };
    if (failure.code === 'internal' && !stopped) services.logError(`running ${conversation.agentId}`, error);
    const shown = stopped && services.streams.partial(conversation.id)?.text;
    // A resumed run may fail before it is equipped, and have work in its worktree all the same.
    const writing = kit?.workspace.writing ?? new Writing(actor, targets, async () => false);
    await writing.abandon(
      stopped
        ? 'Its writer was stopped.'
        : failure.code === 'budget-exceeded'
          ? 'A budget stopped its writer.'
          : `Its writer failed: ${failure.message}`,
    );
    await store.write(async (tx) => {
      if (shown)
        await tx.journal.append('entry', { ...addressOf(actor), runId: actor.id }, { kind: 'fragment', text: shown });
      // Mail that it failed before reading would start the same run again, and again.
      if (!run?.told.length) await tx.inbox.updateAll({ ...addressOf(actor) }, { state: 'quiet' });
      if (kit && run && !stopped && failure.code !== 'budget-exceeded')
        await queueCapture(tx, actor, kit.settings, run.told);
      await finish(tx, actor, {
        ...(stopped ? { status: 'interrupted', error: null } : { status: 'failed', error: failure }),
        text: shown ? shown : run ? resultOf(conversation, run) : '',
        notes: [...notes],
      });
    });
  } finally {
    services.streams.end(conversation.id);
    services.modelsAt(conversation).release(conversation.id);
  }
  await targets.release(conversation.id);
}
