import type { ToolCall } from '@cadre/protocol';
import type { Turn } from '@cadre/providers';

interface Line {
  text: string;
  calls?: [name: string, args: ToolCall['args']][];
}

export const TOUR_REQUEST = 'Add a tip to the bill splitter, and print the shares as a proper receipt.';

export const TOUR_BRANCH = 'tip-and-receipt';

const TIP_TASK = 'Add an optional tip percentage to split() in split.mjs.';
const RECEIPT_TASK = 'Make receipt() in receipt.mjs print one line per person, in dollars.';

/** What each part must be asked, for its lines to be true. */
const CUES: Record<string, string> = { assistant: TOUR_REQUEST, backend: TIP_TASK, frontend: RECEIPT_TASK };

const OUT_OF_SCRIPT: Line = {
  text: 'The tour’s script has no line for this, and no model is behind it. Add a provider and pick one of your own projects to do real work.',
};

const CARELESS_SPLIT = `/** Each person's share, in cents, with the tip. */
export function split(cents, people, tipPercent = 0) {
  const total = Math.round(cents * (1 + tipPercent / 100));
  return Array.from({ length: people }, () => Math.round(total / people));
}
`;

/** Each agent's replies, in order. Only these are scripted: the tools, worktrees, gate and landing are real. */
export const SCRIPT: Record<string, Line[]> = {
  assistant: [
    {
      text: '**This is a scripted tour:** no model is called, but the worktrees, the checks and the commits are real.\n\nThis task has a branch of its own. Its two parts are independent, so I am starting two specialists at once, each in its own worktree.',
      calls: [
        ['run_specialist', { agentId: 'backend', task: TIP_TASK }],
        ['run_specialist', { agentId: 'frontend', task: RECEIPT_TASK }],
      ],
    },
    {
      text: 'Both specialists have reported; Cadre’s own account of what landed is in their results above.\n\nThe tip’s first version lost a cent, so the gate kept it off the branch and sent it back to its writer, who repaired it.\n\n**The branch now has two commits, and each has passed the gate.** The checkout was never touched. From here you can apply the branch to the checkout, or, in a project of your own, open a pull request, which Cadre then keeps green.',
    },
  ],
  backend: [
    { text: 'I will read the function first.', calls: [['read_file', { path: 'split.mjs' }]] },
    { text: 'Adding the tip.', calls: [['write_file', { path: 'split.mjs', content: CARELESS_SPLIT }]] },
    { text: 'split() now takes a tip percentage.' },
    {
      text: 'The gate is right: rounding each share loses a cent. I will hand out the remainder instead.',
      calls: [
        [
          'edit_file',
          {
            path: 'split.mjs',
            oldString: '() => Math.round(total / people)',
            newString: '(_, n) => Math.floor(total / people) + (n < total % people ? 1 : 0)',
          },
        ],
      ],
    },
    { text: 'split() takes a tip percentage, and the shares add up to the total.' },
  ],
  frontend: [
    {
      text: 'One line per person, in dollars.',
      calls: [
        [
          'edit_file',
          {
            path: 'receipt.mjs',
            oldString: "shares.join(', ')",
            newString: "shares.map((cents, n) => 'Person ' + (n + 1) + ': $' + (cents / 100).toFixed(2)).join('\\n')",
          },
        ],
      ],
    },
    { text: 'receipt() prints a line such as `Person 1: $3.34` for each share.' },
  ],
};

/** The script holds only on the tour's branch, while its cue is all that was asked, and each call and each part has gone as written. */
export function nextLine(part: string, history: readonly Turn[]): Line {
  const [asked, another] = history.filter((turn) => turn.kind === 'message' && turn.source !== 'gate');
  const isCued = asked?.text.includes(TOUR_BRANCH) && asked.text.endsWith(`${CUES[part]}`) && !another;
  const hasStrayed = history.some(
    (turn) => turn.kind === 'result' && (turn.isError || turn.text.includes(OUT_OF_SCRIPT.text)),
  );
  const step = history.filter(({ kind }) => kind === 'reply').length;
  return (isCued && !hasStrayed && SCRIPT[part]?.[step]) || OUT_OF_SCRIPT;
}
