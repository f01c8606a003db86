import { CadreError, type Change, type Work } from '@cadre/protocol';
import { laterEdits, type Verdict } from '@cadre/workspace';
import type { Actor, Commit } from '../../requests/actor.ts';
import { amend, move } from '../change.ts';
import { hasRivalAtWork, recordUsersChoice } from '../contest.ts';
import type { Targets } from '../targets.ts';
import { conflictReason } from '../wording.ts';
import { refusalIn, submitForUser, tellOthers, workOf } from './submit.ts';
import { takeBack } from './undo.ts';

async function requireGreen({ store }: Actor, { id }: Change, verdict: Verdict): Promise<void> {
  if (verdict.kind === 'landed' || verdict.kind === 'green') return;
  const { reason, gate, cure } = refusalIn(verdict);
  const { status } = await store.write((tx) => amend(tx, id, { gate, reason }));
  throw new CadreError(
    'conflict',
    status === 'alternative' ? `${reason} Nothing was swapped.` : `${reason} ${cure}`.trim(),
  );
}

/** The attempt that is in this one's place, or was until a swap that a crash cut short. */
async function rivalOf({ store: { read } }: Actor, change: Change): Promise<Change | undefined> {
  const { contestId, requestId, branch } = change;
  if (!contestId) return undefined;
  if (await hasRivalAtWork(read, change))
    throw new CadreError('conflict', 'Another attempt is still under way. Wait until it has landed, or stop it.');
  const { chosen, conversationId } = (await read.contests.find(contestId)) ?? {};
  const rivals = (await read.changes.all({ contestId })).filter(({ id }) => id !== change.id);
  const rival =
    rivals.find(({ status }) => status === 'landed' || status === 'merged') ??
    rivals.find((each) => each.conversationId === chosen && each.status === 'alternative');
  if (rival?.status !== 'merged') return rival;
  if (!branch && (await read.changes.count({ conversationId, requestId, status: 'landed' }))) return rival;
  const obstacle = branch ? 'and shares its commit' : 'which has not landed';
  throw new CadreError(
    'conflict',
    `The chosen attempt is part of its caller’s work, ${obstacle}. Ask for the swap in the chat.`,
  );
}

/** Gates the swap as a whole before anything is touched. Gives the taking out of the rival. */
async function rehearse(job: Actor, targets: Targets, change: Change, rival: Change, skipGate: boolean): Promise<Work> {
  const { repository } = targets;
  const { base, tree } = workOf(rival);
  const now = await targets.outermost(change.branch).snapshot([...rival.files, ...change.files]);
  const without = await repository.rebase({ base: tree, tree: base }, now);
  if (without.conflicts) throw laterEdits(Object.keys(without.conflicts));
  const swapped = await repository.rebase(workOf(change), without.tree);
  if (swapped.conflicts) throw new CadreError('conflict', `${conflictReason(swapped)} Nothing was swapped.`);
  const whole = { ...change, work: { base: now, tree: swapped.tree } };
  await requireGreen(job, change, await submitForUser(job, targets, whole, { skipGate, verifyOnly: true }));
  return without;
}

/** A swap that fails or is stopped leaves things as they were. */
async function swap(job: Actor, targets: Targets, change: Change, rival: Change, skipGate: boolean): Promise<void> {
  const { store } = job;
  try {
    if (rival.status !== 'alternative') {
      const without = await rehearse(job, targets, change, rival, skipGate);
      if (without.tree !== without.base) await takeBack(job, targets, rival, true);
      const pinned = await targets.repository.pin('held', rival.id, workOf(rival));
      const reason = 'Another attempt was swapped in.';
      await store.write((tx) => move(tx, rival.id, 'shelve', { ...pinned, commit: null, reason }));
    }
    await requireGreen(job, change, await submitForUser(job, targets, change, { skipGate }));
  } catch (error) {
    const displaced = await store.read.changes.last({ id: rival.id, status: 'alternative' });
    if (displaced) {
      await submitForUser({ ...job, signal: new AbortController().signal }, targets, displaced, { skipGate: true });
      await store.write((tx) => amend(tx, rival.id, { gate: rival.gate }));
    }
    throw error;
  }
}

export async function land(job: Actor, targets: Targets, change: Change, skipGate: boolean): Promise<Commit> {
  const rival = await rivalOf(job, change);
  // A process may have died between the landing and the end of this job.
  if (change.status !== 'landed') {
    if (rival) await swap(job, targets, change, rival, skipGate);
    else await requireGreen(job, change, await submitForUser(job, targets, change, { skipGate }));
  }
  return async (tx) => {
    await recordUsersChoice(tx, change);
    await tellOthers(tx, change, rival ? 'swapped in another attempt at' : 'landed');
    return rival ? 'Swapped in.' : 'Landed.';
  };
}
