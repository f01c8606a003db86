import { CadreError, type Change, type ChangeAction, type Work } from '@cadre/protocol';
import { headline } from '../../base/text.ts';
import type { Actor, Commit } from '../../requests/actor.ts';
import { branchNameFor } from '../../requests/branches.ts';
import { commitMessage } from '../commit-message.ts';
import type { Targets } from '../targets.ts';
import { workOf } from './submit.ts';

/** The change alone, or all of its request's that are as far along, in the order in which they got there. */
async function piecesOf({ store }: Actor, change: Change, wholeRequest = false): Promise<(Change & { work: Work })[]> {
  const { requestId, status, branch } = change;
  const all = wholeRequest ? await store.read.changes.all({ requestId, status, branch }) : [change];
  return all.sort((a, b) => a.updatedAt - b.updatedAt).map((each) => ({ ...each, work: workOf(each) }));
}

export async function commit(
  job: Actor,
  targets: Targets,
  change: Change,
  order: ChangeAction & { action: 'commit' },
): Promise<Commit> {
  const pieces = (await piecesOf(job, change, order.wholeRequest)).filter((piece) => !piece.commit);
  if (pieces.length === 0) throw new CadreError('conflict', 'This work has been committed already.');
  for (const [at, { work, title, files }] of pieces.entries()) {
    const isReworked = pieces.slice(at + 1).some((later) => later.files.some((path) => files.includes(path)));
    if (!isReworked && !(await targets.repository.stillHas(work)))
      throw new CadreError('conflict', `The work on "${title}" is no longer in your checkout.`);
  }
  const { branches } = targets.repository;
  const message = order.message?.trim() || (await commitMessage(job, targets, pieces));
  job.signal.throwIfAborted();
  const id = await branches.commitInCheckout(
    pieces.map(({ work }) => work),
    message,
  );
  return async (tx) => {
    await tx.changes.updateAll({ id: pieces.map((piece) => piece.id) }, { commit: id });
    return `Committed as ${id.slice(0, 7)}: ${headline(message)}`;
  };
}

export async function makeBranch(
  job: Actor,
  { repository }: Targets,
  change: Change,
  order: ChangeAction & { action: 'branch' },
): Promise<string> {
  const { branches } = repository;
  const name = order.name?.trim() || (await branches.freeName(branchNameFor(change.title)));
  const pieces = await piecesOf(job, change, order.wholeRequest);
  await branches.createWith(
    name,
    pieces.map(({ work, title }) => ({ work, message: title })),
    change.status === 'landed' ? null : change.branch,
  );
  return `It is on the branch ${name}.`;
}
