import { isDeepStrictEqual } from 'node:util';
import type { Check, Pull } from '@cadre/forges';
import type { Branch, PullRequest } from '@cadre/protocol';
import type { Records, Store } from '@cadre/store';
import type { Repository } from '@cadre/workspace';
import { listed } from '../base/text.ts';
import { giveUp } from '../requests/stop.ts';
import type { Connection } from './connect.ts';
import { describeNews, type News } from './news.ts';
import { standingOf } from './standing.ts';
import { queueBranchTask } from './tasks.ts';

const MOST_REPAIRS = 3;

export interface Onlooker extends Connection {
  store: Store;
  repository: Repository;
}

/** What a look found. `keys` name all that there is to hear of, new or not. */
interface Sight {
  pull: Pull;
  standing: PullRequest;
  news: News;
  keys: string[];
}

const checkKey = (head: string, { name }: Check): string => `check ${head} ${name}`;

/** The forges' own word on this is missing or wrong for a while after each push, so git is asked, once for each pair of commits. */
async function conflicts({ remote, repository }: Onlooker, { head, base }: Pull): Promise<boolean> {
  const [ours, theirs] = [await remote.fetch(head.branch), await remote.fetch(base)];
  return ours !== undefined && theirs !== undefined && repository.branches.wouldConflict(ours, theirs);
}

async function see(onlooker: Onlooker, { heard, pullRequest }: Branch, pull: Pull): Promise<Sight> {
  const { forge } = onlooker;
  const { commit: head } = pull.head;
  const [checks, { remarks, review }, base] = [
    await forge.checks(head),
    await forge.feedback(pull.number),
    await forge.headOf(pull.base),
  ];
  const pair = (verdict: 'conflict' | 'clean'): string => `${verdict} ${head} ${base}`;
  const hasConflict =
    heard.includes(pair('conflict')) || (!heard.includes(pair('clean')) && (await conflicts(onlooker, pull)));
  const failed = checks.filter(({ state }) => state === 'failed');
  const fresh = failed.filter((check) => !heard.includes(checkKey(head, check)));
  const onBase = fresh.length > 0 && base ? await forge.checks(base) : [];
  const failsOnBase = ({ name }: Check): boolean =>
    onBase.some((check) => check.name === name && check.state === 'failed');
  return {
    pull,
    standing: {
      ...standingOf(pull, pullRequest),
      review,
      hasConflict,
      checks: checks.map(({ name, state, url }) => ({ name, state, url })),
    },
    news: {
      remarks: remarks.filter(({ id }) => !heard.includes(`remark ${id}`)),
      failures: fresh.map((check) => ({ ...check, failsOnBase: failsOnBase(check) })),
      hasConflict: hasConflict && !heard.includes(pair('conflict')),
    },
    keys: [
      ...remarks.map(({ id }) => `remark ${id}`),
      ...failed.map((check) => checkKey(head, check)),
      pair(hasConflict ? 'conflict' : 'clean'),
    ],
  };
}

/** Why the user is asked before another repair, if they are. */
function doubtAbout(
  { name, repairs }: Branch,
  { pull, news: { remarks, failures, hasConflict } }: Sight,
): string | undefined {
  if (remarks.length > 0) return undefined;
  const names = listed(failures.map((check) => check.name));
  const subject = `Pull request #${pull.number} (${name})`;
  if (repairs >= MOST_REPAIRS)
    return `${subject} has been repaired ${repairs} times, and now ${hasConflict ? 'has a conflict' : `fails ${names}`}. Repair it again?`;
  const isInherited = !hasConflict && failures.every((check) => check.failsOnBase);
  return isInherited
    ? `${subject} fails ${names}, and so does its base, ${pull.base}. Try to repair it all the same?`
    : undefined;
}

function titleFor({ pull, news }: Sight): string {
  const what =
    news.remarks.length > 0
      ? 'Answer the comments on'
      : news.hasConflict
        ? 'Resolve the conflict in'
        : 'Repair the checks of';
  return `${what} #${pull.number}`;
}

/** A question about a repair is overtaken by a person's word, a push or the pull request's end. */
async function withdrawDoubts(tx: Records, { conversationId }: Branch): Promise<string[]> {
  const waiting = await tx.approvals.all({ conversationId, status: 'pending' });
  const ids = waiting.flatMap(({ question, requestId }) =>
    question.kind === 'forge' && question.act === 'repair' ? requestId : [],
  );
  for (const id of ids) await giveUp(tx, id);
  return ids;
}

async function amendBranch(tx: Records, branch: Branch, fields: Partial<Branch>): Promise<void> {
  if (!isDeepStrictEqual(branch, { ...branch, ...fields })) await tx.branches.update(branch.id, fields);
}

/** The request that news has set off, or none yet: a busy conversation hears at a later look. */
interface Tidings {
  requestId?: string;
}

/** Looks at a branch's open pull request. Undefined if it has no news. */
export async function look(onlooker: Onlooker, branch: Branch, number: number): Promise<Tidings | undefined> {
  const { store, forge } = onlooker;
  const pull = await forge.pull(number);
  const sight = pull.state === 'open' ? await see(onlooker, branch, pull) : undefined;
  const text = sight && (await describeNews(forge, pull, sight.news));
  return store.write(async (tx) => {
    const now = await tx.branches.find(branch.id);
    // Another look, or a push, has come between.
    if (!now || !isDeepStrictEqual([now.heard, now.pullRequest], [branch.heard, branch.pullRequest])) return undefined;
    await amendBranch(tx, now, {
      pullRequest: sight?.standing ?? standingOf(pull, now.pullRequest),
      base: pull.base,
      problem: null,
    });
    const isOvertaken = !sight || sight.news.remarks.length > 0 || pull.head.commit !== now.pullRequest?.head;
    const withdrawn = isOvertaken ? await withdrawDoubts(tx, now) : [];
    if (!sight) return undefined;
    const { remarks, hasConflict } = sight.news;
    const open = await tx.requests.all({ conversationId: now.conversationId, settled: false });
    const isNews = Boolean(text) || hasConflict;
    if (isNews && open.some(({ id }) => !withdrawn.includes(id))) return {};
    const stillTrue = now.heard.filter(
      (key) => key.startsWith('remark ') || key.startsWith(`check ${pull.head.commit}`),
    );
    const repairs = !isNews ? now.repairs : remarks.length > 0 ? 0 : now.repairs + 1;
    await amendBranch(tx, now, { heard: [...new Set([...stillTrue, ...sight.keys])].sort(), repairs });
    if (!isNews) return undefined;
    const task = { kind: 'follow-up', text: text ?? '', hasConflict, question: doubtAbout(now, sight) } as const;
    return queueBranchTask(tx, now, titleFor(sight), task);
  });
}
