import {
  type Change,
  type CheckResult,
  describeFinding,
  type GateResult,
  latestReviews,
  type Review,
  type Work,
  warningsOn,
} from '@cadre/protocol';
import { companionsOf, conflictedFiles, isFailure, unmarkedFiles } from '@cadre/workspace';
import { clip, listed } from '../base/text.ts';

const MAX_OUTPUT = 12_000;
const MERGED = 'Your work has not landed. Your workspace now holds it merged with the latest state of the project.';

export function summariseGate({ status, checks }: GateResult): string {
  const failures = checks
    .filter(isFailure)
    .map(({ name, status }) => `\`${name}\` ${status === 'timed-out' ? 'timed out' : 'failed'}`);
  return `${status === 'setup-failed' ? 'Installing dependencies with' : 'The check'} ${failures.join(', and ')}.`;
}

export function gateOutput({ checks }: Pick<GateResult, 'checks'>, limit = MAX_OUTPUT): string {
  const failed = checks.filter(isFailure);
  const section = ({ name, output, hint }: CheckResult): string =>
    [`$ ${name}`, clip(output.trim(), limit / failed.length), hint].filter(Boolean).join('\n');
  return failed.map(section).join('\n\n');
}

/** The checkout is gated in the sandbox too, so a failure there may be the sandbox's doing. */
function withoutTheWork(baseline: GateResult | undefined): string {
  if (!baseline) return '';
  const hint = baseline.checks.find((check) => check.hint)?.hint;
  return hint
    ? `In the sandbox it fails without this work too. ${hint}`
    : 'The checks were failing before this work began.';
}

export function redReason(gate: GateResult, baseline: GateResult | undefined): string {
  return `${summariseGate(gate)} ${withoutTheWork(baseline)}`.trim();
}

function withoutIgnored(behind: string[]): string {
  if (behind.length === 0) return '';
  return ` The checks ran without what your commands wrote to files that git ignores (${listed(behind, 5)}). Old output \
can hide a real fault, so delete those and run the check again. If it needs a step that the checks lack, such as a build, change nothing and say so.`;
}

/** `behind` are the ignored files that the writer's commands wrote. */
export function redFeedback(gate: GateResult, baseline: GateResult | undefined, behind: string[]): string {
  const advice = baseline
    ? 'Fix what your work is to blame for, and report the rest.'
    : 'Fix the cause, then end your reply.';
  return `${redReason(gate, baseline)} ${MERGED} ${advice}${withoutIgnored(behind)}\n\n${gateOutput(gate)}`;
}

export const WORKTREE_LOST =
  'Your workspace was deleted from outside, with your unsubmitted edits, and has been made anew. Make them again.';

export const BUILT_MEANWHILE =
  'The user built the project while this ran, and you share their build folder. If this tested your edits, run it once more.';

export function emptiedByRestart(files: string[]): string {
  return `The machine has restarted, which can empty files. These of yours are empty: ${listed(files)}. Write again any that should not be.`;
}

export function conflictReason(merged: Work): string {
  return `It has conflicts in ${listed(conflictedFiles(merged))}.`;
}

export function conflictFeedback(merged: Work): string {
  return `Your work has not landed: it has conflicts in ${listed(conflictedFiles(merged))}. Your workspace now holds it merged with the latest \
state of the project. Make each of these files keep the intent of both sides and leave no \
conflict markers, then end your reply.${whereNoMarkersGo(merged, 'your')}`;
}

const CHOICE = 'Git could not combine these with other work, and left it to the writer what stays:';

/** For the user, since one side of such a conflict is often dropped. */
export function choiceNotes(merged: Work): string[] {
  const files = unmarkedFiles(merged);
  return files.length > 0 ? [`${CHOICE} ${listed(files)}.`] : [];
}

export function isChoiceNote(note: string): boolean {
  return note.startsWith(CHOICE);
}

/** `whose` says from which side the merged work came. */
export function whereNoMarkersGo(merged: Work, whose: string): string {
  const [companions, known] = [companionsOf(merged), conflictedFiles(merged)];
  const displaced = Object.keys(merged.conflicts ?? {}).filter((path) => !known.includes(path));
  return [
    companions.length > 0 &&
      ` Binary, deleted and moved files take no markers, and have these beside them: ${listed(companions)}. Each holds ${whose} \
version of a binary file, or a note. Make the file itself what it should be, and delete the one beside it.`,
    displaced.length > 0 &&
      ` These were renamed to make way for a folder or a link, and may be someone else's work: ${listed(displaced)}. Move each, or delete it if nothing in it is needed.`,
  ]
    .filter(Boolean)
    .join('');
}

export function reviewFeedback(findings: string): string {
  return `Your work passed the checks, and has not landed: a reviewer asks for changes. Make them, then end your reply. \
Where a finding is wrong, add a comment or a test that shows it: unchanged work gets the same verdict.\n\n${findings}`;
}

export function describeFindings({ agent, findings }: Review): string {
  return [`${agent}:`, ...findings.map((finding) => `- ${describeFinding(finding)}`)].join('\n');
}

/** Empty unless the version that was last reviewed was rejected. */
function objectionsIn(reviews: Review[]): string {
  const rejected = latestReviews(reviews).filter(({ verdict }) => verdict === 'rejected');
  return rejected.map(describeFindings).join('\n\n');
}

export function retryFeedback({ reason, gate, reviews }: Change, comment: string | undefined): string {
  const lines = [
    reason ? `Your work was held: ${reason}` : 'Your work was undone.',
    'The user wants you to try again. Your workspace holds that work on the latest state of the project, with markers, or a ~conflict file, wherever they conflict.',
    comment && `They say: ${comment}`,
    gate && gateOutput(gate),
    objectionsIn(reviews),
  ];
  return lines.filter(Boolean).join('\n\n');
}

/** For a writer whose held work is there for it to go on with. */
export function describeHeld({ files, reason }: Change): string {
  return `Your earlier work on ${listed(files)} has not landed. ${reason} It is still in your workspace, with markers, or a ~conflict file, wherever it \
conflicts with later edits. If you change anything or run a command, all of it is checked again when you finish, so take back what is no longer wanted.`;
}

/** For one whose specialist was stopped, and so never reported. */
export function describeCutShort({ agent, title, files, work, ref }: Change, hasGit: boolean): string {
  const apply =
    hasGit && ref && work
      ? ` To build on it, run \`cd "$(git rev-parse --show-toplevel)" && git diff-tree -p --binary ${work.base} ${work.tree} | git apply\`, or have a specialist do so.`
      : '';
  return `${agent} was stopped during "${title}". Its work on ${listed(files)} is held for the user: it is not in the project, nor in your workspace.${apply}`;
}

/** Cadre's own account of a change, for whoever waited for it. */
export function describeChange({
  id,
  status,
  files,
  ref,
  reason,
  gate,
  notes,
  discards,
  branch,
  reviews,
}: Change): string {
  const names = listed(files);
  const output = gate && gate.status !== 'green' ? `\n${gateOutput(gate, 2000)}` : '';
  const accounts: Partial<Record<Change['status'], string>> = {
    merged: `Changed in your workspace: ${names}.`,
    alternative: 'It was not chosen.',
    discarded: 'It took its edits back, so nothing changed.',
    landed: `${branch ? `Committed on ${branch}` : 'Landed in the project, uncommitted'}: ${names}. ${reason ?? (gate ? 'The checks passed.' : 'No checks ran.')}`,
  };
  const held = `NOT landed: its work on ${names} is held${ref ? ` at ${ref}` : ''}. ${reason} \
The user can land, retry or discard it (cadre changes show ${id}).`;
  const account = [accounts[status] ?? held, ...warningsOn({ notes, discards })].join(' ') + output;
  return [account, status === 'held' && clip(objectionsIn(reviews), 2000)].filter(Boolean).join('\n');
}
