import { CadreError } from '@cadre/protocol';
import { addressOf } from '../requests/actor.ts';
import { requireRunning } from '../requests/runs.ts';
import { askModel } from './ask-model.ts';
import { compact } from './compaction.ts';
import { executeCalls } from './executor.ts';
import { readInbox } from './inbox.ts';
import type { ActiveRun } from './run.ts';

/** The next step follows from the transcript's last entry, so starting, resuming and going on are the same. */
export async function loop(run: ActiveRun): Promise<void> {
  const { actor, transcript } = run;
  if (await compactAsAsked(run)) return;
  for (;;) {
    await executeCalls(run);
    actor.signal.throwIfAborted();
    if (actor.hasMail) await readInbox(run);
    const reply = transcript.openReply(actor.id)?.reply;
    if (!reply || reply.calls.length > 0 || reply.stop === 'unfinished') await askModel(run);
    else if (reply.stop === 'refused')
      throw new CadreError('provider-error', `The model declined to answer. ${reply.text}`);
    else if (await conclude(run)) return;
  }
}

/** `/compact` is a run of its own, so that nothing else is said while the summary is made. */
async function compactAsAsked(run: ActiveRun): Promise<boolean> {
  const { actor, role } = run;
  const [mail] = await actor.store.read.inbox.all(addressOf(actor));
  if (!mail?.message.isCommand) return false;
  if (!(await compact(run, 'asked'))) run.notes.add('There was nothing to summarise.');
  await actor.store.write(async (tx) => {
    await tx.inbox.remove({ id: mail.id });
    await role.complete(tx, run);
  });
  return true;
}

/** A run ends only in a transaction that finds its inbox empty, so no wake-up is lost. */
async function conclude(run: ActiveRun): Promise<boolean> {
  const { actor, role } = run;
  const conclusion = await role.conclude(run);
  return actor.store.write(async (tx) => {
    await requireRunning(tx, actor.id);
    const waiting = conclusion === 'must-end' ? 0 : await tx.inbox.count({ ...addressOf(actor), state: 'waking' });
    actor.hasMail = conclusion === 'go-on' || waiting > 0;
    if (!actor.hasMail) await role.complete(tx, run);
    return !actor.hasMail;
  });
}
