import type { BranchSummary, PullRequest } from '@cadre/protocol';
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleX,
  GitBranch,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { iconOf, labelOf, type State, TONES, type Tone, toneOf } from '../ui/status.tsx';

/** One fact about a branch, as every screen words and draws it. */
export type Signal = readonly [label: string, tone: Tone, icon: LucideIcon];

function signalOf(state: State): Signal {
  return [labelOf(state), toneOf(state), iconOf(state)];
}

const GATES: Record<BranchSummary['gate'], Signal | undefined> = {
  none: undefined,
  running: signalOf('verifying'),
  green: signalOf('green'),
  unchecked: ['Not gated', 'warn', CircleAlert],
  held: signalOf('held'),
};

export const REVIEWS: Record<PullRequest['review'], Signal | undefined> = {
  none: undefined,
  approved: ['Approved', 'good', CircleCheck],
  'changes-requested': ['Changes requested', 'warn', CircleAlert],
};

export const CHECKS: Record<PullRequest['checks'][number]['state'], Signal> = {
  failed: ['failed', 'bad', CircleX],
  pending: ['running', 'accent', CircleDashed],
  passed: ['passed', 'good', CircleCheck],
};

export const WORST_FIRST = ['failed', 'pending', 'passed'] as const;

function ciOf({ checks }: PullRequest): Signal | undefined {
  const worst = WORST_FIRST.find((each) => checks.some(({ state }) => state === each));
  if (!worst) return undefined;
  const [word, tone, icon] = CHECKS[worst];
  return [`CI ${word}`, tone, icon];
}

export function standingOf(pullRequest: PullRequest | null): Signal {
  if (!pullRequest) return ['No pull request', 'neutral', GitBranch];
  if (pullRequest.state === 'merged') return ['Merged', 'accent', GitMerge];
  if (pullRequest.state === 'closed') return ['Closed', 'neutral', GitPullRequestClosed];
  return pullRequest.isDraft ? ['Draft', 'neutral', GitPullRequestDraft] : ['Open', 'good', GitPullRequest];
}

export function isWatched({ pullRequest }: BranchSummary): boolean {
  return pullRequest?.state === 'open';
}

export function hasEnded({ pullRequest }: BranchSummary): boolean {
  return pullRequest !== null && pullRequest.state !== 'open';
}

function signalsOf(branch: BranchSummary): Signal[] {
  const { state, gate, pullRequest, problem } = branch;
  const open = isWatched(branch) ? pullRequest : null;
  const signals: (Signal | false | null | undefined)[] = [
    state !== 'idle' && !(state === 'running' && gate === 'running') && signalOf(state),
    (!hasEnded(branch) || gate !== 'green') && GATES[gate],
    open && ciOf(open),
    open && REVIEWS[open.review],
    open?.hasConflict && ['Conflicts', 'bad', CircleX],
    hasEnded(branch) && standingOf(pullRequest),
    problem !== null && ['Has a problem', 'warn', CircleAlert],
  ];
  return signals.flatMap((signal) => (signal ? [signal] : []));
}

/** Only what is amiss has coloured words, so that a list of healthy branches stays quiet. */
export function Shown({ signal: [label, tone, Icon] }: { signal: Signal }): ReactNode {
  const words = tone === 'bad' || tone === 'warn' ? TONES[tone].text : 'text-muted';
  return (
    <span className={`inline-flex items-center gap-1 text-xs whitespace-nowrap ${words}`}>
      <Icon className={`size-3.5 ${TONES[tone].text}`} />
      {label}
    </span>
  );
}

/** What is at work on a branch, and its gate, CI and review. */
export function Signals({ branch }: { branch: BranchSummary }): ReactNode {
  return signalsOf(branch).map((signal) => <Shown key={signal[0]} signal={signal} />);
}
