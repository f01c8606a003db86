import type { Forges } from '@cadre/forges';
import { type Branch, CadreError, type Change, type Work } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Remote } from '@cadre/workspace';
import { headline } from '../base/text.ts';
import { amend, move, openChange } from '../changes/change.ts';
import { refusalIn, submitForUser } from '../changes/orders/submit.ts';
import type { Targets } from '../changes/targets.ts';
import { gateOutput, whereNoMarkersGo } from '../changes/wording.ts';
import { type Actor, addressOf, type Commit } from '../requests/actor.ts';
import { post } from '../requests/mail.ts';

const MOST_NAMED = 20;

/** A job for a branch. */
export interface BranchJob extends Actor {
  branch: Branch;
  targets: Targets;
  forges: Forges;
}

/** A merge that only the branch's conversation can finish. It is given the merge in the transaction that tells it so. */
export type Unfinished = (tx: Records) => Promise<string>;

/** The same change after a crash, since the job then runs again. */
async function changeFor(
  job: BranchJob,
  target: string | null,
  merges: string,
  work: Work,
  title: string,
): Promise<Change> {
  const { id: runId, requestId, conversation, targets } = job;
  const files = await targets.repository.changedFiles(work);
  const head = target ? '' : await targets.repository.position();
  return job.store.write(async (tx) => {
    const begun = await tx.changes.last({ runId, merges, status: ['verifying', 'landed'] });
    if (begun) return begun;
    const { id: conversationId, agentId: agent, project } = conversation;
    const { id } = await openChange(
      tx,
      { requestId, conversationId, runId, taskId: null, agent, title, project, head, branch: target },
      null,
    );
    return move(tx, id, 'submit', { work, files, merges, order: 'land' });
  });
}

/**
 * A merge that was held gives way to a new try. It stays pinned for a time, as all discarded work does.
 * The request that failed at it tries again only when it is resumed, or it would do so until its budget is spent.
 */
async function dropEarlier(job: BranchJob, title: string): Promise<void> {
  const { store, targets, branch } = job;
  const { project, name } = branch;
  const held = await store.read.changes.all({ project, branch: name, title, status: 'held', order: null });
  for (const { id, work, merges, progress } of held) {
    if (!work || !merges || progress) continue;
    const pinned = await targets.repository.pin('landed', id, work);
    await store.write((tx) =>
      move(tx, id, 'discard', { work: pinned.work, ref: null, reason: 'The merge is to be begun anew.' }),
    );
  }
  const own = held.find(({ requestId }) => requestId === job.requestId);
  if (own)
    throw new CadreError(
      'conflict',
      `"${title}" was not finished. ${own.reason} Resume to have it tried again, or merge with git yourself.`,
    );
}

/**
 * Brings a commit into the branch, through the gate. `source` is what the user calls it. `squashed` is a commit of the
 * branch whose work it holds without its history.
 */
async function merge(
  job: BranchJob,
  commit: string,
  source: string,
  squashed?: string,
): Promise<Unfinished | undefined> {
  const { targets, branch } = job;
  const { branches } = targets.repository;
  const { id: tip } = await targets.branch(branch.name).tip();
  if (await branches.contains(tip, commit)) return undefined;
  const title = `Merge ${source} into ${branch.name}`;
  await dropEarlier(job, title);
  const change = await changeFor(
    job,
    branch.name,
    commit,
    squashed ? await branches.between(squashed, commit) : await branches.incoming(commit, [tip]),
    title,
  );
  const verdict = await submitForUser(job, targets, change);
  if (verdict.kind === 'landed' || verdict.kind === 'green') return undefined;
  const { reason, gate } = refusalIn(verdict);
  if (verdict.kind === 'blocked') throw new CadreError('conflict', `${source} could not be merged. ${reason}`);
  const incoming = (await branches.commitsSince(commit, [tip])).map(
    ({ id, subject }) => `${id.slice(0, 10)} ${headline(subject)}`,
  );
  const trouble =
    verdict.kind === 'conflict'
      ? `${reason} Between the markers, ${branch.name}'s side comes first. Keep the intent of both sides, and leave no marker.${whereNoMarkersGo(verdict.merged, `${source}'s`)}`
      : `${reason} Mend what the merge has broken.\n\n${gateOutput(verdict.gate)}`;
  return async (tx) => {
    await move(tx, change.id, 'reopen', { reason, gate });
    return `Your workspace holds an unfinished merge of ${source} into ${branch.name}. Finish it, or have a specialist do so, and end your reply; \
Cadre then checks and commits it. It brings these commits:\n${incoming.slice(0, MOST_NAMED).join('\n')}\n\n${trouble}`;
  };
}

/** Brings in what others have pushed to the branch. Gives where the remote has it. */
export async function catchUp(job: BranchJob, remote: Remote): Promise<{ pushed?: string; unfinished?: Unfinished }> {
  const { name, base, pullRequest } = job.branch;
  const { branches } = job.targets.repository;
  const target = job.targets.branch(name);
  // In this order, another request's push in between is not taken for one that was undone.
  const last = await remote.lastPushed(name);
  const pushed = await remote.fetch(name, job.signal);
  const { id: tip } = await target.tip();
  // Pushing would bring back what a person has taken out.
  if (pushed && last && !(await branches.contains(pushed, last)) && (await branches.contains(tip, last)))
    throw new CadreError(
      'conflict',
      `Someone has rewritten ${name} on ${remote.name}, and Cadre never forces a push or brings dropped commits back. Run \`git rebase --onto ${pushed.slice(0, 12)} ${last.slice(0, 12)} ${name}\`, and try again.`,
    );
  if (!pushed || (await branches.contains(tip, pushed))) return { pushed };
  const own = await branches.commitsSince(tip, await branches.tipsOf(base));
  const isOurs = pullRequest
    ? await branches.contains(pushed, pullRequest.head)
    : await branches.contains(pushed, own.at(-1)?.id ?? tip);
  if (await target.fastForward(pushed)) return { pushed };
  if (isOurs) return { pushed, unfinished: await merge(job, pushed, `${remote.name}/${name}`) };
  throw new CadreError(
    'conflict',
    `${name} on ${remote.name} has another history than here, and Cadre never forces a push. Rebase your ${name} onto ${pushed.slice(0, 12)} with git, and try again.`,
  );
}

/** The newest that is known of the base: the remote's, unless the user's own is ahead and there is no pull request yet. */
async function latestOfBase({ branch, targets, signal }: BranchJob): Promise<string> {
  const { branches } = targets.repository;
  const isPublic = branch.pullRequest !== null;
  const fetching = (await branches.remote())?.fetch(branch.base, signal);
  const fetched = await (isPublic ? fetching : fetching?.catch(() => undefined));
  const [own] = await branches.tipsOf(branch.base);
  const latest = fetched && (isPublic || !own || (await branches.contains(fetched, own))) ? fetched : own;
  if (latest) return latest;
  throw new CadreError('conflict', `Its base, ${branch.base}, no longer exists.`);
}

export async function mergeBase(job: BranchJob): Promise<Unfinished | undefined> {
  const { name, base, pullRequest } = job.branch;
  const { branches } = job.targets.repository;
  const [latest, { id: tip }] = [await latestOfBase(job), await job.targets.branch(name).tip()];
  // Until the base has been merged again, git would take the work of a squashed pull request for new.
  const head =
    pullRequest?.state === 'merged' && (await branches.contains(tip, pullRequest.head)) ? pullRequest.head : undefined;
  const isSquashed =
    head &&
    !(await branches.contains(latest, head)) &&
    (await branches.contains(head, (await branches.forkPoint(tip, latest)) ?? head));
  return merge(job, latest, base, isSquashed ? head : undefined);
}

/** Has the branch's conversation finish a merge. */
export function handOverMerge(job: BranchJob, unfinished: Unfinished): Commit {
  return async (tx) => {
    await post(tx, addressOf(job), { source: 'gate', text: await unfinished(tx) });
    return 'The merge has a conflict or fails the checks, so its conversation is finishing it.';
  };
}

export async function update(job: BranchJob): Promise<string | Commit> {
  const { base } = job.branch;
  const unfinished = await mergeBase(job);
  if (unfinished) return handOverMerge(job, unfinished);
  const hasMerged = await job.store.read.changes.count({ runId: job.id, status: 'landed' });
  return hasMerged ? `Merged ${base}.` : `It already has all of ${base}.`;
}

const UPDATE_FIRST =
  ' Stash your own edits to them and apply it again; or commit those, and update the branch, which has its writer resolve the conflict.';

/** Lands all of the branch's work in the checkout, as uncommitted changes. */
export async function apply(job: BranchJob): Promise<string> {
  const { targets, store } = job;
  const { name, base, project } = job.branch;
  const { repository } = targets;
  const { branches } = repository;
  const { id: tip } = await targets.branch(name).tip();
  const bases = await branches.tipsOf(base);
  const title = `Apply ${name}`;
  // After an earlier time, only what the branch has done since is new, and that includes what it has taken back.
  const last = await store.read.changes.last({ project, branch: null, status: 'landed', title });
  const applied = last?.work && (await repository.stillHas(last.work)) && last.merges;
  const work = await branches.incoming(tip, applied ? [applied] : bases.length > 0 ? bases : ['HEAD']);
  const merged = await repository.rebase(work, await repository.snapshot(await repository.changedFiles(work)));
  const isBegun = (await store.read.changes.count({ runId: job.id })) > 0;
  if (merged.tree === merged.base && !merged.conflicts && !isBegun) return 'The checkout has all of its work already.';
  const change = await changeFor(job, null, tip, work, title);
  const verdict = change.status === 'landed' ? undefined : await submitForUser(job, targets, change);
  if (!verdict || verdict.kind === 'landed' || verdict.kind === 'green')
    return 'Its work is in the checkout, uncommitted.';
  const { reason, gate } = refusalIn(verdict);
  await store.write((tx) => amend(tx, change.id, { reason, gate }));
  throw new CadreError(
    'conflict',
    `It was not applied to the checkout. ${reason}${verdict.kind === 'conflict' ? UPDATE_FIRST : ''}${gate ? `\n\n${gateOutput(gate, 2000)}` : ''}`,
  );
}
