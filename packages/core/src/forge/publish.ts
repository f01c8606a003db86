import type { Forge, Pull } from '@cadre/forges';
import { CadreError, type PullRequestText, type Request } from '@cadre/protocol';
import type { BranchTask, Records } from '@cadre/store';
import type { Survey } from '@cadre/workspace';
import { clip } from '../base/text.ts';
import { addressOf, type Commit } from '../requests/actor.ts';

import { branchOf } from '../requests/branches.ts';
import { leaveNote, queueJob } from '../requests/mail.ts';
import { connect, refuseDefaultBranch } from './connect.ts';
import { describePullRequest } from './description.ts';
import { type BranchJob, catchUp, handOverMerge, mergeBase } from './merge.ts';
import { permitPush } from './permit-push.ts';
import { standingOf } from './standing.ts';

type Publishing = Extract<BranchTask, { kind: 'publish' }>;

/** For a request whose work has ended. True if its branch is now to be pushed, which keeps it open. */
export async function queuePublishing(tx: Records, request: Request): Promise<boolean> {
  const { id: requestId, conversationId, publishes, halted, error } = request;
  if (!publishes || halted === 'budget') return false;
  // Nobody is told of half the work. Once it is resumed and has ended, it comes here again.
  if (publishes !== 'commits' && (error || (await tx.runs.last({ conversationId, requestId }))?.error)) return false;
  await tx.requests.update(requestId, { publishes: null });
  const branch = await branchOf(tx, await tx.conversations.get(conversationId));
  if (!branch) return false;
  const asks = publishes === 'offer';
  const task: Publishing = {
    kind: 'publish',
    opens: asks || publishes === 'pull-request',
    answers: publishes === 'answer',
    asks,
  };
  await queueJob(tx, { conversationId, requestId }, { kind: 'branch', branchId: branch.id, task });
  return true;
}

/** Its pull request, if that is still open. Commits that were pushed to one that has ended would go unseen. */
async function stillOpen({ store, branch }: BranchJob, forge: Forge, opens: boolean): Promise<Pull | undefined> {
  if (branch.pullRequest?.state !== 'open') return undefined;
  const pull = await forge.pull(branch.pullRequest.number);
  if (pull.state === 'open') return pull;
  await store.write((tx) =>
    tx.branches.updateAll({ id: branch.id }, { pullRequest: standingOf(pull, branch.pullRequest) }),
  );
  if (opens) return undefined;
  throw new CadreError(
    'conflict',
    `Pull request #${pull.number} has been ${pull.state}, so the new commits on ${branch.name} were not pushed. Open another for them.`,
  );
}

async function open(job: BranchJob, forge: Forge, { commits }: Survey, given: PullRequestText): Promise<Pull> {
  const { branch, store, targets } = job;
  const { mask } = targets.around.shell.secrets;
  const { title, body } = await describePullRequest(store.read, branch, commits, given);
  const base = (await forge.headOf(branch.base)) ? branch.base : await forge.defaultBranch();
  return forge.openPull({ head: branch.name, base, title: mask(title), body: mask(body), draft: given.draft ?? false });
}

async function answer(
  { store, requestId, conversation, targets }: BranchJob,
  forge: Forge,
  pull: Pull,
  pushed: string | undefined,
): Promise<void> {
  const said = (await store.read.runs.last({ conversationId: conversation.id, requestId }))?.text;
  const held = await store.read.changes.count({ requestId, status: 'held' });
  const facts = [
    pushed ? `Pushed ${pushed}.` : 'Nothing was pushed.',
    held > 0 && 'Some of the work did not pass the checks, and is held.',
  ];
  const text = [said && clip(said, 6000), facts.filter(Boolean).join(' ')].filter(Boolean).join('\n\n');
  await forge.comment(pull.number, requestId, targets.around.shell.secrets.mask(text));
}

/** Pushes the branch, and opens or answers its pull request. Each step can be repeated, so a crash duplicates nothing. */
export async function publish(job: BranchJob, task: Publishing): Promise<string | Commit> {
  const { branch, store, targets, signal, requestId } = job;
  const { name } = branch;
  const { branches } = targets.repository;
  const { remote, forge } = await connect(job.forges, targets.repository);
  const known = await stillOpen(job, forge, task.opens);
  if (!known && !task.opens) return `${name} has no open pull request, so nothing was pushed.`;
  if (!known) await refuseDefaultBranch(forge, name);

  const { pushed, unfinished: diverged } = await catchUp(job, remote);
  // After a merged pull request, the next one shows only what is new.
  const ended = known ? undefined : await store.read.branches.find(branch.id);
  const unfinished =
    diverged ?? (ended?.pullRequest?.state === 'merged' ? await mergeBase({ ...job, branch: ended }) : undefined);
  if (unfinished) {
    return async (tx) => {
      await tx.requests.update(requestId, {
        publishes: task.asks ? 'offer' : task.opens ? 'pull-request' : task.answers ? 'answer' : 'commits',
      });
      return handOverMerge(job, unfinished)(tx);
    };
  }
  const { id: tip } = await targets.branch(name).tip();
  const survey = await branches.survey(name, branch.base);
  if (!survey || (!known && survey.work.base === survey.work.tree))
    return tell(job, `${name} changes nothing, so no pull request was opened.`);
  const isOffer = task.asks === true && !known;
  if (tip !== pushed || isOffer) await permitPush(job, remote, tip, isOffer);
  if (tip !== pushed) await remote.push(name, tip, signal);
  const pull = known ?? (await open(job, forge, survey, task.text ?? {}));
  if (task.answers) await answer(job, forge, pull, tip === branch.pullRequest?.head ? undefined : tip);
  const news = known
    ? `${name} is pushed to pull request #${pull.number}: ${pull.url}`
    : `Pull request #${pull.number} is open: ${pull.url}`;
  return async (tx) => {
    const now = await tx.branches.find(branch.id);
    const pullRequest = standingOf(pull, now?.pullRequest ?? null, tip);
    await tx.branches.updateAll(
      { id: branch.id },
      { pullRequest, base: pull.base, problem: null, updatedAt: Date.now() },
    );
    await tx.requests.update(requestId, { error: null });
    if (now?.pullRequest?.number !== pull.number)
      await tx.journal.append('pull-request', addressOf(job), {
        project: branch.project,
        number: pull.number,
        title: pull.title,
        url: pull.url,
      });
    return task.text ? news : tell(job, news)(tx);
  };
}

function tell(job: BranchJob, text: string): Commit {
  return async (tx) => {
    await leaveNote(tx, addressOf(job), { source: 'notice', text });
    return text;
  };
}
