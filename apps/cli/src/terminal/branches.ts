import type { Cadre } from '@cadre/core';
import { type BranchSummary, CadreError, type PullRequest, type ResponseOf } from '@cadre/protocol';
import { shortCommit } from './changes.ts';

const GATES: Record<BranchSummary['gate'], string> = {
  none: 'no work yet',
  running: 'being checked',
  green: 'gate green',
  unchecked: 'not checked',
  held: 'work held',
};
const STATES: Record<BranchSummary['state'], string> = {
  idle: '',
  running: 'at work',
  needs_approval: 'waits for you',
};
const REVIEWS: Record<PullRequest['review'], string> = {
  none: '',
  approved: 'approved',
  'changes-requested': 'changes requested',
};

const commitCount = (count: number): string => `${count} commit${count === 1 ? '' : 's'}`;

/** With no name, the project's only one. */
export async function findBranch({ branches }: Cadre, cwd: string, name: string | undefined): Promise<BranchSummary> {
  const all = await branches.list({ cwd });
  const [only, another] = all.filter((branch) => name === undefined || branch.name === name);
  if (only && !another) return only;
  const names = all.map((branch) => branch.name).join(', ');
  if (another) throw new CadreError('invalid-input', `Say which branch: ${names}.`);
  throw new CadreError(
    'not-found',
    names
      ? `Cadre has not worked on a branch ${name}. It has on: ${names}.`
      : 'Cadre works on no branch of this project. Start one with `cadre run --branch NAME`.',
  );
}

function describeChecks(checks: PullRequest['checks']): string {
  if (checks.length === 0) return '';
  if (checks.some(({ state }) => state === 'failed')) return 'CI failed';
  return checks.some(({ state }) => state === 'pending') ? 'CI running' : 'CI passed';
}

export function describePullRequest({ number, state, isDraft, checks, review, hasConflict }: PullRequest): string {
  if (state !== 'open') return `#${number} ${state}`;
  const facts = [describeChecks(checks), REVIEWS[review], hasConflict && 'conflicts with its base'];
  return [`#${number} ${isDraft ? 'draft' : state}`, ...facts].filter(Boolean).join(', ');
}

export function describeState({ state, gate, problem }: BranchSummary): string {
  return [STATES[state], GATES[gate], problem && 'its last look failed'].filter(Boolean).join(', ');
}

/** All but its diff. */
export function describeBranch({ branch, commits, behind, unpushed }: ResponseOf<'GET /branches/:id'>): string {
  const { name, base, title, conversationId, pullRequest, problem } = branch;
  const lines = [
    `${name}, from ${base}: ${describeState(branch)}`,
    problem,
    `${title} (cadre attach ${conversationId})`,
    pullRequest && `Pull request ${describePullRequest(pullRequest)}: ${pullRequest.url}`,
    ...(pullRequest?.checks ?? []).map((check) => `  ${check.name}: ${check.state} ${check.url ?? ''}`.trimEnd()),
    behind > 0 && `It lacks ${commitCount(behind)} of ${base}: cadre branches update ${name}`,
    pullRequest && unpushed > 0 && `Its pull request lacks ${commitCount(unpushed)}: cadre branches pr ${name}`,
    ...commits.map(({ id, subject, author }) => `${shortCommit(id)} ${subject} (${author})`),
  ];
  return lines.filter(Boolean).join('\n');
}
