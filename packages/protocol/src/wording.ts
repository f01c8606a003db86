import type { Answer } from './approvals.ts';
import type { GateTrial } from './changes.ts';
import type { BudgetConfig } from './config.ts';
import type { McpState } from './mcp.ts';
import type { Finding, Review } from './opinions.ts';
import type { CommandEnd } from './transcript.ts';

// How records read to the user, on every screen. The web app loads this, so it imports no schema but as a type.

const MAX_NAMED = 20;

export const BUDGET_NAMES: Record<keyof BudgetConfig, string> = {
  requestUsd: 'request’s budget',
  requestRuns: 'request’s budget of runs',
  requestTokens: 'request’s budget of tokens',
  dailyUsd: 'daily budget',
  monthlyUsd: 'monthly budget',
};

export function describeTrial({ inWorktree, inCheckout }: GateTrial): string {
  if (inWorktree.status === 'green') return 'It works: every check passes in a worktree.';
  if (inWorktree.status !== 'red') return 'The worktree could not be set up. Mend agent.worktrees.setupCommands.';
  if (!inCheckout) return 'It fails in a worktree. It changes files, so it was not tried on yours.';
  return inCheckout.status === 'green'
    ? 'It passes in the checkout, so it needs something that a worktree lacks. Add that to .worktreeinclude or agent.worktrees.setupCommands.'
    : 'It fails in a worktree, and in the checkout too.';
}

export interface Reading {
  label: string;
  tone: 'good' | 'warn' | 'neutral';
  /** What the user wrote. */
  words?: string;
}

export function describeReply({ decision, text, reason, byMessage }: Answer): Reading {
  if (text?.trim()) return { label: 'You answered', tone: 'good', words: text.trim() };
  if (byMessage) return { label: 'You answered with a message', tone: 'good' };
  const label = decision === 'deny' ? 'You left it to the agent' : 'Left to the agent, as nobody was there';
  return { label, tone: 'neutral', words: reason };
}

export function editOf(plan: string, { decision, text }: Answer): string | undefined {
  return (decision !== 'deny' && text?.trim() !== plan.trim() && text?.trim()) || undefined;
}

export function describeVerdict(plan: string, answer: Answer): Reading {
  if (answer.decision === 'deny')
    return { label: 'Sent back', tone: 'warn', words: answer.byMessage ? undefined : answer.reason };
  return { label: editOf(plan, answer) ? 'Edited and approved' : 'Approved', tone: 'good' };
}

export function hasFailed({ ending, exitCode }: CommandEnd): boolean {
  return ending !== 'stopped' && exitCode !== 0;
}

export function describeEnding({ ending, exitCode }: CommandEnd): string {
  return { exited: `Ended with code ${exitCode}`, killed: 'Killed', stopped: 'Stopped', failed: 'Failed' }[ending];
}

/** All that the user should know of a change beside its diff. */
export function warningsOn({ discards = [], notes = [] }: { discards?: string[]; notes?: string[] }): string[] {
  if (discards.length === 0) return notes;
  const more = discards.length > MAX_NAMED ? ` and ${discards.length - MAX_NAMED} more` : '';
  return [`It throws away uncommitted edits to ${discards.slice(0, MAX_NAMED).join(', ')}${more}.`, ...notes];
}

/** Whether a typed `/word` begins a command's name, or the part of it after a colon. */
export function beginsCommand(word: string, name: string): boolean {
  const [typed, whole] = [word.toLowerCase(), name.toLowerCase()];
  return whole.startsWith(typed) || whole.includes(`:${typed.slice(1)}`);
}

/** Those of the version that was last reviewed. */
export function latestReviews(reviews: Review[]): Review[] {
  const ofLatest = reviews.filter(({ submitted }) => submitted === reviews.at(-1)?.submitted);
  return [...new Map(ofLatest.map((review) => [review.agent, review])).values()];
}

export function latestFindings(reviews: Review[]): (Finding & Pick<Review, 'agent'>)[] {
  return latestReviews(reviews).flatMap(({ agent, findings }) => findings.map((finding) => ({ ...finding, agent })));
}

export function describeFinding({ path, line, text }: Finding): string {
  return path ? `${path}${line ? `:${line}` : ''}: ${text}` : text;
}

export const MCP_STATE_NAMES: Record<McpState, string> = {
  'not-started': 'Not started',
  starting: 'Starting',
  ready: 'Ready',
  'needs-sign-in': 'Needs sign-in',
  'needs-trust': 'Needs trust',
  failed: 'Failed',
};

/** Markdown takes `__init__` for bold text, which would show another name than was written. */
export function isPythonName(written: string): boolean {
  return /^__[a-z][a-z\d_]*__$/.test(written);
}
