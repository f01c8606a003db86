import { codeOf, messageOf } from '@cadre/protocol';
import { loop } from '../agent/loop.ts';
import type { ActiveRun, RunActor } from '../agent/run.ts';
import { loadRun } from '../agent/run.ts';
import { unsettled } from '../changes/change.ts';
import { Workspace } from '../changes/workspace.ts';
import type { Actor } from '../requests/actor.ts';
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
    await (kit?.workspace.abandon(stopped ? STOPPED : `Its writer failed: ${failure.message}`) ??
      abandonUnequipped(host, actor));
    await store.write(async (tx) => {
      // Mail that it failed before reading would start the same run again, and again.
      if (!run?.told.length) await tx.inbox.updateAll({ ...addressOf(actor) }, { state: 'quiet' });
      if (kit && run && !stopped && failure.code !== 'budget-exceeded')
        await queueCapture(tx, actor, kit.settings, run.told);
      await finish(tx, actor, {
        ...(stopped ? { status: 'interrupted', error: null } : { status: 'failed', error: failure }),
        text: run ? resultOf(conversation, run) : '',
        notes: [...notes],
      });
    });
  } finally {
    services.streams.end(conversation.id);
    services.modelsAt(conversation).release(conversation.id);
  }
  await targets.release(conversation.id);
}

const STOPPED = 'Its writer was stopped.';

/** A run that was resumed may fail before it has a workspace, and have work in its worktree all the same. */
async function abandonUnequipped({ targets }: Host, actor: Actor): Promise<void> {
  const changes = await unsettled(actor.store.read, actor.conversation.id);
  if (changes.some(({ status }) => status !== 'held'))
    await new Workspace(actor, targets, actor.settings()).abandon(STOPPED);
}
