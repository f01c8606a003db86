import { type Attempt, describeFinding, type Finding, type Review, type Standings } from '@cadre/protocol';
import { cost, inOneLine } from './output.ts';

const VERDICTS: Record<Review['verdict'], string> = {
  pending: 'is reading it',
  approved: 'approved it',
  rejected: 'asked for changes',
  failed: 'gave no verdict',
};

export function describeVerdict({ agent, verdict }: Review): string {
  return `${agent} ${VERDICTS[verdict]}`;
}

export function findingLines(findings: (Finding & { agent: string })[] = []): string[] {
  return findings.map((finding) => `${finding.agent} found: ${describeFinding(finding)}`);
}

function describeAttempt({ model, changeId, isGreen, isChosen, costUsd, startedAt, endedAt }: Attempt): string {
  const state = isGreen ? 'green' : !endedAt ? 'unfinished' : changeId ? 'not green' : 'no change';
  const time = startedAt && endedAt && `${Math.ceil((endedAt - startedAt) / 1000)} s`;
  const facts = inOneLine(isChosen && 'chosen', state, time, cost(costUsd));
  return `${model ?? 'not begun'}: ${facts}${changeId ? ` (${changeId})` : ''}`;
}

export function describeContest({ reason, attempts }: Pick<Standings, 'reason' | 'attempts'>): string {
  const canSwap = attempts.some(({ isChosen }) => isChosen) && attempts.filter(({ changeId }) => changeId).length > 1;
  return [
    `attempts: ${reason || 'None has been chosen.'}`,
    ...attempts.map(describeAttempt),
    ...(canSwap ? ['cadre changes show ID shows one, and cadre changes land ID swaps it in'] : []),
  ].join('\n  ');
}
