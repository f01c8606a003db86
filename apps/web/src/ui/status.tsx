import {
  Ban,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleX,
  Clock,
  Eye,
  GitMerge,
  type LucideIcon,
  RotateCcw,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { classes } from '../lib/format.ts';

export const TONES = {
  neutral: { text: 'text-muted', fill: 'bg-wash' },
  accent: { text: 'text-accent', fill: 'bg-accent/10' },
  good: { text: 'text-good', fill: 'bg-good/10' },
  warn: { text: 'text-warn', fill: 'bg-warn/10' },
  bad: { text: 'text-bad', fill: 'bg-bad/10' },
};
export type Tone = keyof typeof TONES;

/** How every state of a run, task, change, order, gate or check is worded and drawn. */
const STATES = {
  idle: ['Idle', 'neutral', Circle],
  running: ['Working', 'accent', CircleDot],
  waiting: ['Waiting', 'warn', Clock],
  'over-budget': ['Paused by a budget', 'warn', CirclePause],
  stopping: ['Stopping', 'neutral', CircleDot],
  needs_approval: ['Needs you', 'warn', CircleAlert],
  completed: ['Done', 'good', CircleCheck],
  failed: ['Failed', 'bad', CircleX],
  interrupted: ['Stopped', 'neutral', CirclePause],
  pending: ['To do', 'neutral', CircleDashed],
  in_progress: ['In progress', 'accent', CircleDot],
  blocked: ['Blocked', 'warn', CircleAlert],
  cancelled: ['Cancelled', 'neutral', Ban],
  open: ['Being written', 'accent', CircleDot],
  verifying: ['Verifying', 'accent', CircleDot],
  rivals: ['Waiting for its rivals', 'accent', Clock],
  reviewers: ['With its reviewers', 'accent', Eye],
  approved: ['Approved', 'good', CircleCheck],
  rejected: ['Asked for changes', 'warn', RotateCcw],
  reopened: ['Back with its writer', 'warn', RotateCcw],
  review: ['Ready to land', 'warn', Eye],
  landed: ['Landed', 'good', GitMerge],
  merged: ['Merged into its parent', 'neutral', GitMerge],
  held: ['Held', 'warn', CirclePause],
  discarded: ['Discarded', 'neutral', Ban],
  alternative: ['Alternative', 'neutral', CircleDashed],
  undone: ['Undone', 'neutral', Undo2],
  land: ['Landing…', 'accent', CircleDot],
  retry: ['Sending back…', 'accent', CircleDot],
  discard: ['Discarding…', 'accent', CircleDot],
  branch: ['Making a branch…', 'accent', CircleDot],
  commit: ['Committing…', 'accent', CircleDot],
  undo: ['Undoing…', 'accent', CircleDot],
  green: ['Gate passed', 'good', CircleCheck],
  red: ['Gate failed', 'bad', CircleX],
  denied: ['Stopped by the sandbox', 'bad', Ban],
  'setup-failed': ['Setup failed', 'bad', CircleX],
  stopped: ['Gate stopped', 'neutral', CirclePause],
  passed: ['Passed', 'good', CircleCheck],
  'timed-out': ['Timed out', 'bad', CircleX],
  skipped: ['Skipped', 'neutral', CircleDashed],
} as const satisfies Record<string, [label: string, tone: Tone, icon: LucideIcon]>;
export type State = keyof typeof STATES;

export function labelOf(state: State): string {
  return STATES[state][0];
}

export function toneOf(state: State): Tone {
  return STATES[state][1];
}

export function iconOf(state: State): LucideIcon {
  return STATES[state][2];
}

/** A silent one is left unspoken, because its label stands beside it. None moves: dozens that did would slow typing. */
export function StateIcon({ state, isSilent }: { state: State; isSilent?: boolean }): ReactNode {
  const [label, tone, Icon] = STATES[state];
  return <Icon className={`size-3.5 ${TONES[tone].text}`} {...(!isSilent && { role: 'img', 'aria-label': label })} />;
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  const shape = 'inline-flex h-5 shrink-0 items-center gap-1 rounded-full px-2 text-xs font-medium whitespace-nowrap';
  return <span className={classes(shape, TONES[tone].text, TONES[tone].fill)}>{children}</span>;
}

export function StateBadge({ state }: { state: State }): ReactNode {
  return (
    <Badge tone={toneOf(state)}>
      <StateIcon state={state} isSilent />
      {labelOf(state)}
    </Badge>
  );
}
