import { CadreError } from '@cadre/protocol';
import type { Remote } from '@cadre/workspace';
import { headline, listed } from '../base/text.ts';
import { askUser, withReason } from '../requests/approvals.ts';
import type { BranchJob } from './merge.ts';

/** CI runs these with the repository's secrets as soon as they are pushed. */
const CI_FILE =
  /^\.(github|gitea|forgejo)\/(workflows|actions)\/|^\.(circleci|woodpecker|buildkite)\/|^\.(gitlab-ci|drone|woodpecker|travis|cirrus)\.ya?ml$|^(Jenkinsfile|azure-pipelines\.ya?ml)$|(^|\/)action\.ya?ml$/i;

/** The user's own commits on the base, which would go public with the branch. */
async function unpushedBase({ branch, targets, signal }: BranchJob, remote: Remote, tip: string): Promise<string[]> {
  const { branches } = targets.repository;
  const [base] = await branches.tipsOf(branch.base);
  const start = base && (await branches.forkPoint(tip, base));
  if (!start || (await remote.lacks(start)).length === 0) return [];
  await remote.fetch(branch.base, signal);
  return (await remote.lacks(start)).map(({ subject }) => `"${headline(subject)}"`);
}

/** Asks before a push that does more than publish the branch's work, or that `isOffer`: another program's wish. `--yes` never covers CI's files. */
export async function permitPush(job: BranchJob, remote: Remote, tip: string, isOffer: boolean): Promise<void> {
  const { id: branchId, name, base } = job.branch;
  const commits = await unpushedBase(job, remote, tip);
  const files = (await remote.filesNewIn(tip)).filter((path) => CI_FILE.test(path));
  const effects = [
    isOffer && 'opens the pull request that an MCP client asked for',
    commits.length > 0 && `publishes commits of ${base} that you have not pushed: ${listed(commits)}`,
    files.length > 0 && `changes what CI runs: ${listed(files)}. CI runs these with the repository's secrets`,
  ].filter(Boolean);
  if (effects.length === 0) return;
  const effect = effects.join('. It also ');
  const key = `${job.id}:${tip}`;
  const isAccepted = files.length === 0 && (await job.store.read.requests.get(job.requestId)).approveAll;
  const detail = `Push ${name}, which ${effect}.`;
  const answer = await askUser(job, key, { kind: 'forge', act: 'push', branchId, detail }, isAccepted);
  if (answer.decision !== 'deny') return;
  await job.store.write((tx) => tx.approvals.updateAll({ key }, { key: job.id }));
  throw new CadreError('conflict', withReason(`You declined the push of ${name}, which ${effect}.`, answer));
}
